import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from opacus.accountants import PRVAccountant
from scipy.stats import norm

from support import ROOT, adult
from synthboard.common.errors import InputError
from synthboard.generators.model import Model
from synthboard.generators.private.budget import Budget
from synthboard.generators.private.domain import domain_of, histograms_needed
from synthboard.generators.private.dp_vae import DpVae
from synthboard.generators.private.network import DpTrainer, Vae
from synthboard.generators.references import Independent
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset
from synthboard.tabular.dataset import Dataset, Split, plain_frame
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.schema import Schema

pytestmark = pytest.mark.slow


def budget(epsilon=10, histograms=5, seed=0):
    return Budget(epsilon, 1e-5, histograms, 1, np.random.default_rng(seed))


def drawn(column, kind="numerical", public=None):
    """The column through its domain's codes and back."""
    schema = Schema({"x": kind}, public={"x": public} if public else {})
    column = pd.Series(column, name="x")
    domain = domain_of(column, schema, 16, budget(histograms=histograms_needed(schema)))
    return domain.decode(domain.encode(column), np.random.default_rng(0))


def test_beats_independent_on_adult_within_epsilon_10():
    public = yaml.safe_load((ROOT / "conf/dataset/adult.yaml").read_text())["public"]
    train = replace(adult(), schema=replace(adult().schema, public=public))
    parts = Split(Dataset.of(train), Dataset.of(adult("adult.test")))

    def auc(model):
        scored = score_dataset(parts, model.sample(5000, 0), [request("prediction")])
        return scored["prediction"][0].value

    private = Model(lambda: DpVae(epsilon=10, epochs=3), parts.train, 0)
    assert 9.8 < private.details["epsilon_spent"] <= private.details["epsilon"] == 10
    assert auc(private) > max(0.75, auc(Model(Independent, parts.train, 0)) + 0.15)
    curve = private.details["loss"]["loss"]
    assert len(curve) == 3
    assert curve[-1] < curve[0]


@pytest.mark.filterwarnings("ignore:Optimal order", "ignore:divide by zero")
@pytest.mark.parametrize("epsilon", [0.2, 3])
def test_another_accountant_agrees_that_the_budget_holds(epsilon):
    rng = np.random.default_rng(0)
    plan = Budget(epsilon, 1e-5, histograms=2, losses=2, rng=rng)
    for _ in range(2):
        plan.frequent_keys(pd.Series([1, 1, 2]))
    trainer = DpTrainer(Vae([np.zeros(2)], 4, 2, 1), plan, plan.count(3), 10, 2, 0.01)
    for _ in range(2):
        # With three rows, most batches are empty.
        trainer.epoch(torch.tensor([[0], [0], [1]]), rng)
    history = plan.accountant.history
    assert sum(steps for _, rate, steps in history if rate == 1) == 2 + 1 + 2
    assert sum(steps for _, rate, steps in history if rate == 0.1) == 20
    other = PRVAccountant()
    other.history = history
    assert 0.8 * epsilon < other.get_epsilon(5e-6, eps_error=epsilon / 50) < plan.spent <= epsilon
    with pytest.raises(RuntimeError, match="more histograms"):
        plan.frequent_keys(pd.Series([1]))


def test_histograms_carry_the_noise_that_they_are_charged_for():
    plan = budget(epsilon=1)
    noisy = plan.frequent_keys(pd.Series(np.arange(2000).repeat(500)))
    ((deviation, _, _),) = plan.accountant.history
    assert noisy.std() == pytest.approx(deviation, rel=0.05)
    # Over all five histograms, a key of two rows shows with a chance of half of delta.
    assert 5 * norm.sf(plan.threshold, 2, deviation) == pytest.approx(5e-6)


def test_a_step_is_the_sum_of_clipped_row_gradients_plus_noise():
    torch.manual_seed(0)
    network = Vae([np.linspace(-1, 1, 50), np.zeros(40)], 32, 2, 0.5)
    twin, batch = copy.deepcopy(network), torch.tensor([[0, 3], [49, -1], [7, 39]])
    plan = budget(epsilon=1)
    trainer = DpTrainer(network, plan, 3, 10, 1, 0.01)
    torch.manual_seed(1)
    trainer.step(batch)
    torch.manual_seed(1)
    expected = 0
    for loss in twin(batch):
        parts = torch.autograd.grad(loss, list(twin.parameters()), retain_graph=True)
        gradient = torch.cat([part.flatten() for part in parts])
        assert gradient.norm() > 1
        expected += gradient / gradient.norm()
    clipped = torch.cat([p.summed_grad.flatten() for p in network.parameters()])
    noisy = torch.cat([p.grad.flatten() for p in network.parameters()])
    assert torch.allclose(clipped, expected, atol=1e-5)
    assert float((noisy - clipped).std()) == pytest.approx(plan.accountant.history[0][0], rel=0.05)


def test_never_emits_an_unlisted_category_of_one_row():
    names = ["common"] * 300 + [f"only{i}" for i in range(300)]
    table = typed_table(pd.DataFrame({"name": names}), {"name": "categorical"})
    schema = replace(table.schema, public={"name": ["only0", "absent"]})
    # At these settings the threshold is barely above one row.
    generator = DpVae(epsilon=900, delta=0.09, epochs=1, learning_rate=1e-4)
    generator.fit(plain_frame(table.frame), schema, 0)
    assert set(generator.sample(2000, 0)["name"]) == {"common", "only0", "absent"}


def test_a_key_of_one_row_is_hidden_even_when_noise_lifts_it_over_the_threshold():
    plan = budget()
    plan.threshold = 0
    assert set(plan.frequent_keys(pd.Series([-1] * 100 + list(range(100)))).index) == {-1}


def test_one_odd_row_changes_neither_bounds_nor_decimals_nor_gaps():
    values = np.random.default_rng(0).normal(50, 10, 3000).round(1)
    made = drawn([*values, 1e9, 50.12345])
    assert 60 < made.max() <= 128
    assert made.equals(made.round(1))
    assert np.abs(made[:3000] - values).mean() < 3
    schema, column = Schema({"x": "numerical"}), pd.Series([*values, np.nan], name="x")
    assert not domain_of(column, schema, 16, budget()).values.hasnans


def test_spikes_gaps_dates_and_extreme_sizes_are_found_without_public_bounds():
    rng = np.random.default_rng(0)
    spiky = pd.Series([0] * 900 + [None] * 300 + list(rng.integers(1, 9999, 900)), dtype="Int64")
    assert drawn(spiky)[:1200].equals(spiky[:1200])
    for size in (1e-300, -1e307):
        assert drawn(rng.uniform(1, 9, 2000) * size).median() == pytest.approx(5 * size, 0.1, 0)
    days = pd.Series(np.datetime64("2020", "us") + rng.integers(700, size=3000).astype("m8[D]"))
    made = drawn(days, "datetime")
    assert made.equals(made.dt.normalize())
    assert (made - days).abs().mean() < pd.Timedelta(days=40)


def test_public_bounds_hold_whatever_the_rows():
    made = drawn(np.arange(-50, 500), public=[0, 100])
    assert (made.min(), made.max()) == (0, 100)


@pytest.mark.parametrize(
    ("column", "kind", "public", "message"),
    [
        ([1, 2], "numerical", [9, 0], "low, high"),
        ([1, 2], "numerical", [0, 5, 9], "low, high"),
        ([1, 2], "numerical", ["a", "b"], "don't fit its type"),
        (["1", "2+"], "categorical", [1, "2+"], "in quotes"),
    ],
)
def test_public_values_that_do_not_fit_are_refused(column, kind, public, message):
    with pytest.raises(InputError, match=message):
        drawn(column, kind, public)


def test_too_many_categories_fail_at_once():
    schema = Schema({"zip": "categorical"}, public={"zip": list(range(30_000))})
    with pytest.raises(InputError, match=r"30,000 of them in 'zip'\. Pool"):
        DpVae().fit(pd.DataFrame({"zip": range(100)}), schema, 0)

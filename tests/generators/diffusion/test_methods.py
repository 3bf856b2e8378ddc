"""The three diffusion models on a known distribution, on awkward tables, and when cut short."""

from dataclasses import asdict, fields, replace

import numpy as np
import pandas as pd
import pytest
import torch
from mortal import Killed, Mortal
from scipy import stats

from support import CASES, mixed_table
from synthboard.common.errors import InputError, ShareableError
from synthboard.config.composer import Composer
from synthboard.generators.check import check_generator
from synthboard.generators.diffusion.encoding import DiffusionEncoder
from synthboard.generators.diffusion.methods import TabDdpm, TabDiff, TabSyn
from synthboard.generators.diffusion.step import Objective
from synthboard.generators.diffusion.tabsyn import Autoencoder
from synthboard.generators.diffusion.training import Trainer, TrainingPlan
from synthboard.generators.fit_progress import as_current_fit
from synthboard.planning.generator_config import build
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load

pytestmark = pytest.mark.slow

TOKENS = {"width": 8, "layers": 1, "feed_forward": 4, "sampling_steps": 3}
CHEAP = {
    "tabddpm": TabDdpm(steps=8, width=8, hidden=[8], timesteps=4, min_batches=2),
    "tabsyn": TabSyn(epochs=3, vae_epochs=3, **TOKENS),
    "tabdiff": TabDiff(epochs=4, **TOKENS),
}
QUICK = {"width": 48, "batch_size": 250, "learning_rate": 5e-3}
SHORT = QUICK | {"linear_decay": True, "feed_forward": 16, "sampling_steps": 25}
LEARNERS = {
    "tabddpm": TabDdpm(steps=800, hidden=[64, 64], timesteps=100, **QUICK),
    "tabsyn": TabSyn(epochs=200, vae_epochs=20, vae_learning_rate=2e-2, layers=1, **SHORT),
    "tabdiff": TabDiff(epochs=100, layers=0, token_width=16, last_numeric_weight=4, **SHORT),
}
each_method = pytest.mark.parametrize("name", CHEAP)


def fitted(generator, table):
    generator = replace(generator)
    generator.fit(plain_frame(table.frame), table.schema, 0)
    return generator


@each_method
def test_learns_a_known_distribution(name):
    """A group sets x's mean and the chance of a flag; y and z are normal and correlated."""
    rng, rows = np.random.default_rng(0), 2000
    shares, means, chances = np.array([[0.5, 0.3, 0.2], [-1.5, 0, 1.5], [0.1, 0.5, 0.9]])
    group = rng.choice(3, rows, p=shares)
    own, y, rest = rng.normal(size=(3, rows))
    frame = pd.DataFrame({"group": group, "flag": rng.random(rows) < chances[group]})
    frame = frame.assign(x=means[group] + own, y=y, z=0.8 * y + 0.6 * rest)
    table = typed_table(frame, {"group": "categorical", "flag": "categorical"})
    made = fitted(LEARNERS[name], table).sample(3000, 1)
    by_group = made.groupby("group")
    assert (by_group.size() / len(made)).tolist() == pytest.approx(shares, abs=0.05)
    assert by_group["flag"].mean().tolist() == pytest.approx(chances, abs=0.08)
    assert by_group["x"].mean().tolist() == pytest.approx(means, abs=0.3)
    own = made["x"] - means[made["group"]]
    assert made["z"].corr(made["y"]) == pytest.approx(0.8, abs=0.1)
    assert max(stats.kstest(values, "norm").statistic for values in (own, made["y"])) < 0.07


@each_method
def test_passes_the_public_check(name):
    check_generator(CHEAP[name])


@each_method
def test_the_configs_hold_the_defaults_and_valid_search_spaces(name):
    kind, (published, small) = type(CHEAP[name]), (name, f"{name}_small")
    assert build(Composer().plain("generator", published)) == kind()
    assert kind.small_variant == small
    for config in (Composer().plain("generator", label) for label in (published, small)):
        assert {key for key in config if key[0] != "_"} == set(asdict(kind()))
        for setting, space in config["_search_"].items():
            for value in space.get("choices") or (space["low"], space["high"]):
                assert type(getattr(build(config, **{setting: value}), setting)) is type(
                    config[setting]
                )


@each_method
def test_a_negative_setting_is_refused_by_name(name):
    for field in fields(kind := type(CHEAP[name])):
        if field.type is not bool:
            with pytest.raises(InputError, match=f"generator.{field.name} must"):
                kind(**{field.name: [-1] if field.name == "hidden" else -1})


@each_method
@pytest.mark.parametrize("column", ["colour", "gappy", "constant"])
@pytest.mark.parametrize("rows", [1, 3])
def test_a_single_column_of_very_few_rows(name, column, rows):
    whole = mixed_table()
    table = typed_table(whole.frame[[column]][:rows], {column: whole.schema.columns[column]})
    assert fitted(CHEAP[name], table).sample(10, 0).shape == (10, 1)


@pytest.mark.parametrize(
    "case", ["constant_columns", "dates_plain", "huge_integers", "literal_na", "nullable_int"]
)
def test_the_encoding_loses_nothing(case):
    loaded = load(DatasetConfig(path=str(CASES / f"{case}.csv"), target="label")).dataset.main
    for table in (loaded.modelled(), mixed_table()):
        encoding = DiffusionEncoder(real := plain_frame(table.frame), table.schema)
        pd.testing.assert_frame_equal(encoding.decode(encoding.rows), real, rtol=1e-9)


@pytest.mark.parametrize(("max_epochs", "epochs"), [(None, 4), (9, 4), (3, 3)])
def test_tabddpm_takes_its_steps_unless_the_table_is_too_small(max_epochs, epochs):
    generator = fitted(replace(CHEAP["tabddpm"], max_epochs=max_epochs), mixed_table())
    assert len(generator.details["loss"]["numeric"]) == epochs


def test_too_many_categories_are_refused():
    table = typed_table(pd.DataFrame({"code": range(10_001)}), {"code": "categorical"})
    with pytest.raises(ShareableError, match="10,001 of them in 'code'"):
        fitted(CHEAP["tabdiff"], table)


@pytest.mark.parametrize(
    ("name", "epochs"), [("tabddpm", 2), ("tabdiff", 2), *(("tabsyn", n) for n in (2, 3, 4))]
)
def test_a_resumed_fit_gives_the_very_same_rows(name, epochs, tmp_path):
    table = mixed_table()
    with as_current_fit(Mortal(tmp_path / "whole", -1)) as undisturbed:
        whole = fitted(CHEAP[name], table)
    with as_current_fit(Mortal(tmp_path / "cut", epochs)) as first, pytest.raises(Killed):
        fitted(CHEAP[name], table)
    with as_current_fit(Mortal(tmp_path / "cut", -1)) as second:
        resumed = fitted(CHEAP[name], table)
    assert undisturbed.shares == sorted(undisturbed.shares)
    assert undisturbed.shares[-1] == pytest.approx(1)
    assert len(first.shares) + len(second.shares) == len(undisturbed.shares)
    assert resumed.details == whole.details
    pd.testing.assert_frame_equal(resumed.sample(50, 0), whole.sample(50, 0), check_exact=True)


class Scripted(Objective):
    """Each update lowers its weight by the learning rate, and it reports the losses given."""

    def __init__(self, losses):
        super().__init__(loss=1.0)
        self.weight, self.script = torch.nn.Parameter(torch.zeros(1)), iter(losses)

    def noise(self, rows):
        return ()

    def forward(self, rows):
        return self.weight - self.weight.detach() + next(self.script)


@pytest.mark.parametrize(
    ("options", "epochs", "moved"),
    [
        ({}, 5, 1 + 0.8 + 0.6 + 0.4 + 0.2),
        ({"plateau": (0.5, 1)}, 5, 4.5),
        ({"plateau": (0.5, 9), "average": 0.5}, 5, 1 / 32 + 2 / 16 + 3 / 8 + 4 / 4 + 5 / 2),
        ({"plateau": (0.5, 9), "stop_after": 2}, 4, 2),
    ],
)
def test_recipes_by_worked_examples(options, epochs, moved):
    model, trainer = Scripted([3, 1, 2, 2, 0]), Trainer(0, False, False)
    trainer.train(model, (torch.zeros(4),), TrainingPlan(5, 1, 0.1, **options))
    assert trainer.curves == {"loss": [3, 1, 2, 2, 0][:epochs]}
    assert model.weight.item() == pytest.approx(-0.1 * moved)


def test_a_diverged_fit_fails():
    with pytest.raises(ShareableError, match="no longer finite"):
        Trainer(0, False, False).train(
            Scripted([np.nan]), (torch.zeros(4),), TrainingPlan(5, 1, 0.1)
        )


def test_tabsyn_steers_by_training_rows_and_lowers_beta_once_for_each_stall():
    torch.manual_seed(0)
    numbers, codes = torch.arange(200.0)[:, None], torch.arange(200)[:, None] % 150
    vae = Autoencoder(1, [150], 4, 1, 4, beta=1.0)
    kept, kept_codes = vae.split_validation(numbers, codes)
    assert (len(kept.unique()), len(kept_codes.unique())) == (180, 150)
    vae = Autoencoder(1, [150], 4, 1, 4, beta=1.0)
    vae.split_validation(numbers / 200, codes)
    vae.best.zero_()
    betas = [vae.after_epoch(0, []) and vae.term_weights[2].item() for _ in range(25)]
    assert betas == pytest.approx([1] * 9 + [0.7] * 16)

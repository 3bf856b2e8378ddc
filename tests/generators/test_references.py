import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import mixed_table
from synthboard import check_generator
from synthboard.common.errors import InputError
from synthboard.generators.contract import checked_output, output_warnings
from synthboard.generators.model import Model
from synthboard.generators.references import Copy, Independent, NoisyCopy, Uniform
from synthboard.generators.sdv.models import CopulaGan, Ctgan, GaussianCopula, Tvae
from synthboard.tabular.dataset import Dataset, plain_frame
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.kinds.infer import typed_table

TABLE = mixed_table(2000)


def sampled(kind, rows=2000):
    return Model(kind, Dataset.of(TABLE), 0).sample(rows, 1).main.frame


@pytest.mark.slow
@pytest.mark.parametrize(
    "generator",
    [Copy(), NoisyCopy(), Independent(), Uniform(), GaussianCopula()]
    + [kind(epochs=1, batch_size=50) for kind in (Ctgan, Tvae, CopulaGan)],
    ids=lambda generator: type(generator).__name__,
)
def test_passes_the_public_check(generator):
    check_generator(generator)


def test_copy_gives_each_training_row_once():
    assert sorted(row_hashes(sampled(Copy))) == sorted(row_hashes(TABLE.frame))


def test_noisy_copy_jitters_by_a_hundredth_of_the_deviation():
    jitter = sampled(NoisyCopy)["x"] - sampled(Copy)["x"]
    assert jitter.std() == pytest.approx(0.01 * TABLE.frame["x"].std(), rel=0.1)
    assert sampled(NoisyCopy)["colour"].equals(sampled(Copy)["colour"])


def test_independent_keeps_columns_and_loses_their_links():
    made = sampled(Independent)
    assert set(made["x"]) <= set(TABLE.frame["x"])
    assert TABLE.frame["x"].corr(TABLE.frame["gappy"]) > 0.8
    assert abs(made["x"].corr(made["gappy"])) < 0.1


def test_uniform_is_flat():
    made, real = sampled(Uniform), TABLE.frame["x"]
    flat = stats.uniform(real.min(), real.max() - real.min())
    assert stats.kstest(made["x"], flat.cdf).pvalue > 0.01
    assert made["flag"].astype(bool).mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame.drop(columns="x"), "missing 'x'"),
        (lambda frame: frame.assign(extra=1), "1 unexpected.*\nThose are 'extra'"),
        (lambda frame: frame.head(7), "7 rows, where 2000"),
        (lambda frame: frame.to_numpy(), "not a DataFrame"),
    ],
)
def test_wrong_output_is_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        checked_output(spoil(plain_frame(TABLE.frame)), TABLE, len(TABLE))


def test_degenerate_output_is_kept_and_warned_of():
    frame = plain_frame(TABLE.frame).assign(label="yes", day=lambda f: f["day"].mask(f.index < 3))
    made = checked_output(frame, TABLE, len(TABLE))
    pd.testing.assert_series_equal(made.frame["day"], frame["day"])
    assert output_warnings(made, TABLE, "Try harder.") == [
        "Collapsed to one value: 'label'. Try harder.",
        "Missing values where the training rows have none: 'day'.",
        "Lost 1 of the 2 classes of 'label'.",
    ]
    assert output_warnings(TABLE, TABLE) == []


def test_respelt_categories_are_warned_of_and_new_real_ones_are_not():
    frame = plain_frame(TABLE.frame).assign(colour=lambda f: f["colour"].str.upper())
    (warning,) = output_warnings(checked_output(frame, TABLE, None), TABLE)
    assert warning == "Many unknown categories, as if respelt or coded: 'colour'."
    towns = pd.DataFrame({"town": np.random.default_rng(0).integers(400, size=600)})
    train = typed_table(towns[:300], {"town": "categorical"})
    assert output_warnings(checked_output(towns[300:], train, None), train) == []

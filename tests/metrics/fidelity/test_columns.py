import numpy as np
import pytest
from measuring import measured, tables_of
from scipy import stats
from scipy.spatial.distance import jensenshannon

from synthboard.common.errors import InputError
from synthboard.metrics.definition import NotApplicable
from synthboard.metrics.tools.bins import cut, quantile_edges
from synthboard.metrics.tools.summary import band

# Real shares of a, b, c and d are ½, ¼, ¼, 0; synthetic ones ¼, ½, 0, ¼.
LETTERS = {"train": {"v": list("aabc")}, "synthetic": {"v": list("abbd")}}


@pytest.mark.parametrize(
    ("metric_id", "value"),
    [
        ("frequency_coverage", 0.75),
        ("jensen_shannon", jensenshannon([2, 1, 1, 0], [1, 2, 0, 1], base=2)),
        ("hellinger", (1 - 2 * (1 / 8) ** 0.5) ** 0.5),
        ("kl_divergence", stats.entropy([1.5, 2.5, 0.5, 1.5], [2.5, 1.5, 1.5, 0.5])),
        ("chi_squared", stats.chi2_contingency([[2, 1, 1, 0], [1, 2, 0, 1]]).pvalue),
    ],
)
def test_worked_example_whatever_the_holdout_has(metric_id, value):
    for holdout in (None, {"v": ["e", "f", None]}):
        assert measured(metric_id, tables_of(**LETTERS, holdout=holdout)).value == pytest.approx(
            value
        )


def test_numeric_histograms_have_twenty_quantile_bins_with_open_ends():
    tables = tables_of({"v": np.arange(100.0)}, {"v": [-50.0] * 3 + [500.0]})
    expected = jensenshannon([5] * 20, [3] + [0] * 18 + [1], base=2)
    assert measured("jensen_shannon", tables).value == pytest.approx(expected)


@pytest.mark.parametrize("common", [0.0, 1.0])
def test_a_value_that_fills_a_column_has_a_bin_to_itself(common):
    edges = quantile_edges(np.array([common] * 98 + [1 - common] * 2), 20)
    assert len(set(cut(np.array([common - 0.1, common, common + 0.1]), edges).codes)) == 3


def test_wasserstein_is_the_shift_in_deviations_or_ranges():
    tables = tables_of({"v": [0, 0, 4, 4]}, {"v": [1, 1, 5, 5]})
    assert measured("wasserstein", tables).value == pytest.approx(0.5)
    by_range = measured("wasserstein", tables, scale="range")
    assert (by_range.value, by_range.score) == pytest.approx((0.25, 0.75))
    assert by_range.details["band"].tolist() == ["Medium"]
    with pytest.raises(InputError, match="Did you mean 'range'"):
        measured("wasserstein", tables, scale="rnage")


def test_iqr_similarity():
    tables = tables_of({"v": [0, 2, 4, 6, 8]}, {"v": [0, 3, 4, 5, 8]})
    assert measured("iqr_similarity", tables).value == pytest.approx(1 - 2 / 8)


def test_bands():
    scores = [1, 0.951, 0.95, 0.8, 0.799, 0.65, 0.649]
    assert list(map(band, scores)) == ["Very High"] * 2 + ["High"] * 2 + ["Medium"] * 2 + ["Low"]


@pytest.mark.parametrize(
    "metric_id",
    [
        *("column_shapes", "category_coverage", "range_coverage", "boundary_adherence"),
        *("category_adherence", "mean_similarity", "median_similarity", "std_similarity"),
        *("iqr_similarity", "frequency_coverage", "missing_value_similarity", "wasserstein"),
        *("jensen_shannon", "hellinger"),
    ],
)
def test_an_emptied_column_scores_nothing(metric_id):
    tables = tables_of({"n": [1.0, 2, 4], "c": list("aab")}, {"n": [np.nan] * 3, "c": [None] * 3})
    assert measured(metric_id, tables).score == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("metric_id", ["range_coverage", "std_similarity", "wasserstein"])
def test_only_the_real_rows_decide_what_applies(metric_id):
    with pytest.raises(NotApplicable, match="not constant"):
        measured(metric_id, tables_of({"v": [3, 3, 3]}, {"v": [1, 2, 3]}))
    assert measured(metric_id, tables_of({"v": [1, 2, 3]}, {"v": [3, 3, 3]})).score < 0.6

import math
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from synthboard.leaderboard.statistics.friedman import rank_test
from synthboard.leaderboard.statistics.intervals import estimate, paired_test, significant_pairs


def runs(*datasets):
    return {f"d{i}": dict(enumerate(values)) for i, values in enumerate(datasets)}


def test_a_stratified_interval_is_welchs():
    first, second = np.array([0.7, 0.75, 0.71]), np.array([0.2, 0.4, 0.3, 0.35])
    found = estimate(runs(first, second))
    welch = stats.ttest_ind(first / 2, -second / 2, equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(welch)


def test_on_a_fixed_split_the_test_is_the_plain_paired_one():
    first, second = [0.7, 0.75, 0.71, 0.8], [0.6, 0.7, 0.7, 0.71]
    _, p = paired_test(runs(first), runs(second), {"d0": 0})
    assert p == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_nadeau_and_bengios_correction_by_hand():
    # Gaps 1, 2, 3: mean 2 and variance 1. With two degrees of freedom, p = 1 − t / √(2 + t²).
    t = 2 / math.sqrt(1 / 3 + 1 / 4)
    found = paired_test(runs([1, 2, 3, 99]), runs([0, 0, 0]), {"d0": 0.25})
    assert found == pytest.approx((2, 1 - t / math.sqrt(2 + t**2)))


@pytest.mark.parametrize("values", [[1.0], [1.0, 1.0, 1.0]])
def test_one_seed_or_no_variation_proves_nothing(values):
    entrants = {"a": runs(values), "b": runs([0.0] * len(values))}
    assert significant_pairs(entrants, {"d0": 0.25}) == set()


@pytest.mark.parametrize("seed", range(5))
def test_holms_method_agrees_with_statsmodels(seed):
    values = np.random.default_rng(seed).normal(np.arange(6), 0.8, (6, 6)).T
    pairs = list(combinations(range(6), 2))
    p_values = [stats.ttest_rel(values[a], values[b]).pvalue for a, b in pairs]
    rejected = multipletests(p_values, method="holm")[0]
    expected = {(b, a) for (a, b), differs in zip(pairs, rejected, strict=True) if differs}
    assert 0 < len(expected) < len(pairs)
    assert significant_pairs(dict(enumerate(map(runs, values))), {"d0": 0}) == expected


def resplit_scores(table, entrants, splits, rng):
    """(splits, entrants): equal generators, each resampling the training rows, on one holdout."""
    rows = rng.permuted(np.tile(table, (splits, 1)), axis=1)
    train, holdout = rows[:, None, :160], rows[:, None, 160:]
    samples = np.take_along_axis(train, rng.integers(0, 160, (splits, entrants, 160)), axis=2)
    return np.exp(-np.abs(samples.mean(axis=2) - holdout.mean(axis=2)))


@pytest.mark.parametrize("datasets", [1, 3])
def test_in_studies_of_equal_entrants_intervals_cover_and_tests_hold_their_level(datasets):
    rng, studies = np.random.default_rng(0), 1000
    tables = [rng.normal(0, 1 + i, 200) for i in range(datasets)]
    scores = np.array([resplit_scores(table, 4, 3 * studies, rng) for table in tables])
    covered = rejected = 0
    for study in np.split(scores, studies, axis=1):
        entrants = {name: runs(*study[:, :, name].tolist()) for name in range(4)}
        found = estimate(entrants[0])
        covered += found.low <= scores.mean() <= found.high
        rejected += bool(significant_pairs(entrants, dict.fromkeys(entrants[0], 0.25)))
    assert 0.92 <= covered / studies <= 0.98
    assert rejected / studies <= 0.05


def test_friedman_by_hand_and_the_published_critical_difference():
    # Rank sums 5, 8, 11 over four datasets give 4.5, and with two degrees p = exp(−4.5 / 2).
    means = np.array([[3, 2, 1], [3, 2, 1], [3, 1, 2], [2, 3, 1]])
    assert rank_test(means).p_value == pytest.approx(math.exp(-2.25))
    assert "do not settle" in rank_test(means).verdict()
    # Demšar (2006): four classifiers on fourteen datasets.
    agreeing = rank_test(np.tile([4, 3, 2, 1], (14, 1)))
    assert agreeing.critical_difference == pytest.approx(1.25, abs=0.005)
    gaps = np.abs(np.subtract.outer(range(4), range(4)))
    assert ((agreeing.pairwise_p_values() < 0.05) == (gaps > 1.25)).all()


@pytest.mark.parametrize(("entrants", "needed"), [(2, 6), (3, 3), (8, 3), (10, 2)])
def test_it_says_when_the_datasets_are_too_few(entrants, needed):
    enough, few = (rank_test(np.tile(range(entrants), (n, 1))) for n in (needed, needed - 1))
    assert enough.p_value <= 0.05 < few.p_value
    assert "Too few" in few.verdict()
    assert "Too few" not in enough.verdict()


def test_friedman_holds_its_level_on_equal_entrants():
    rng = np.random.default_rng(0)
    assert np.mean([rank_test(rng.random((5, 4))).p_value <= 0.05 for _ in range(400)]) <= 0.06

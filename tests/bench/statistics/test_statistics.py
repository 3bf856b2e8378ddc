import math
from itertools import combinations, permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulated_studies import EQUAL_ENTRANTS, NOISE, mark_rates, marked, real_resplits, steady
from statsmodels.stats.multitest import multipletests

from synthboard.statistics.comparisons import (
    deciding_p_values,
    not_the_best,
    pairwise_p_values,
    significant_pairs,
)
from synthboard.statistics.friedman import rank_test
from synthboard.statistics.intervals import estimate
from synthboard.statistics.paired import paired_test, sign_flip_p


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
    assert p == pytest.approx(stats.ttest_rel(first, second, alternative="greater").pvalue)


def test_nadeau_and_bengios_correction_by_hand():
    # Gaps 1, 2, 3: mean 2 and variance 1. With two degrees of freedom, 2p = 1 − t / √(2 + t²).
    t = 2 / math.sqrt(1 / 3 + 1 / 4)
    found = paired_test(runs([1, 2, 3, 99]), runs([0, 0, 0]), {"d0": 0.25})
    assert found == pytest.approx((2, (1 - t / math.sqrt(2 + t**2)) / 2))


@pytest.mark.parametrize("values", [[1.0], [1.0, 1.0, 1.0]])
def test_one_seed_or_three_equal_gaps_prove_nothing(values):
    entrants = {"a": runs(values), "b": runs([0.0] * len(values))}
    tested = pairwise_p_values(entrants, {"d0": 0.25})
    assert significant_pairs(tested) == not_the_best(tested) == set()


def test_with_one_seed_the_datasets_are_the_sample():
    first, second = [0.7, 0.75, 0.71, 0.8], [0.6, 0.7, 0.7, 0.71]
    overlap = {f"d{i}": 0.25 for i in range(4)}
    _, p = paired_test(runs(*zip(first)), runs(*zip(second)), overlap)
    assert p == pytest.approx(stats.ttest_rel(first, second, alternative="greater").pvalue)


@pytest.mark.parametrize("draw", EQUAL_ENTRANTS)
def test_one_seed_on_six_datasets_gives_few_false_marks(draw):
    assert mark_rates(draw, [0, 0, 0, 0.3], 6, seeds=1, overlap=1.0, studies=200)[0] <= 0.05


def test_the_contests_that_are_skipped_change_no_mark():
    rng, overlap, skipped = np.random.default_rng(0), {"d0": 0.25, "d1": 0.25}, 0
    for _ in range(60):
        scores = rng.normal(rng.normal(0, 3, (6, 1, 1)), rng.lognormal(size=(6, 1, 1)), (6, 2, 5))
        entrants = {n: runs(*own[:, : rng.choice([3, 5])].tolist()) for n, own in enumerate(scores)}
        some, every = deciding_p_values(entrants, overlap), pairwise_p_values(entrants, overlap)
        assert not_the_best(some) == not_the_best(every)
        skipped += len(every) - len(some)
    assert skipped


def test_the_same_gap_in_eighteen_cells_is_marked():
    assert marked(np.array([np.ones((6, 3)), np.zeros((6, 3))]), 1).tolist() == [False, True]


@pytest.mark.parametrize("seed", range(3))
def test_the_sign_flip_test_agrees_with_scipy(seed):
    terms = np.append(np.random.default_rng(seed).integers(-4, 9, 9), 10)
    expected = stats.permutation_test(
        [terms], np.sum, permutation_type="samples", alternative="greater"
    )
    assert sign_flip_p(terms.tolist()) == pytest.approx(expected.pvalue)


def test_datasets_weigh_the_same_in_a_test_however_many_seeds_they_have():
    first = runs([0.11, 0.1, 0.09] * 5, [-0.5, -0.501, -0.499])
    gap, p = paired_test(first, runs([0] * 15, [0] * 3), {"d0": 0.25, "d1": 0.25})
    assert gap == pytest.approx(-0.2)
    assert p < 0.001


def test_each_round_of_elimination_is_more_lenient():
    # The levels are 5% over 12, 6 and 2.
    tested = dict.fromkeys(combinations("abcd", 2), 1.0) | {("a", "b"): 0.024, ("a", "c"): 0.008}
    assert not_the_best(tested) == set()
    assert not_the_best(tested | {("c", "d"): 0.004}) == set("bcd")


@pytest.mark.parametrize("seed", range(5))
def test_holms_method_agrees_with_statsmodels(seed):
    values = np.random.default_rng(seed).normal(np.arange(6), 0.8, (6, 6)).T
    pairs = list(combinations(range(6), 2))
    p_values = [stats.ttest_rel(values[a], values[b]).pvalue for a, b in pairs]
    rejected = multipletests(p_values, method="holm")[0]
    expected = {(b, a) for (a, b), differs in zip(pairs, rejected, strict=True) if differs}
    assert 0 < len(expected) < len(pairs)
    assert (
        significant_pairs(pairwise_p_values(dict(enumerate(map(runs, values))), {"d0": 0}))
        == expected
    )


@pytest.mark.parametrize("datasets", [1, 3])
def test_intervals_cover_the_mean_over_all_splits_of_these_tables(datasets):
    scores = real_resplits(np.random.default_rng(0), (1, datasets, 3000), 0.25)[0]
    found = [estimate(runs(*study.tolist())) for study in np.split(scores, 1000, axis=1)]
    assert 0.92 <= np.mean([each.low <= scores.mean() <= each.high for each in found]) <= 0.98


@pytest.mark.slow
@pytest.mark.parametrize("gaps", [[0] * 5, [0, 0, 0.03, 0.3]])
@pytest.mark.parametrize("draw", EQUAL_ENTRANTS)
def test_at_most_one_study_in_twenty_has_a_false_mark(draw, gaps):
    false, _ = mark_rates(draw, gaps, datasets=6, seeds=3, overlap=1.0, studies=300)
    assert false <= 0.05


def test_a_gap_of_a_few_times_the_noise_is_found():
    _, found = mark_rates(steady, [0] + [2.5 * NOISE] * 4, 6, 3, 0.25, studies=100)
    assert found >= 0.9


def test_a_steady_gap_is_found_however_much_it_differs_between_datasets():
    scores = np.array([[[0.9, 0.901, 0.902]] * 2, [[0.9, 0.9, 0.9], [0.4, 0.402, 0.4]]])
    assert marked(scores, 0.25).tolist() == [False, True]


def test_tiny_defeats_do_not_outvote_a_noisy_dataset():
    gaps = np.array([[0.4, 0.2, 0.3]] + [[0.002, 0.003, 0.0025]] * 5)
    assert not marked(np.array([gaps, 0 * gaps]), 0.25).any()


def test_in_a_real_experiment_all_that_trail_by_a_fifth_are_marked():
    """The composites are those that nine generators once had on six datasets and three seeds."""
    table = pd.read_csv(Path(__file__).with_name("composites.csv"), index_col="generator")
    scores = table.to_numpy().reshape(len(table), 6, 3)
    means = scores.mean(axis=(1, 2))
    trailing = means <= means.max() - 0.2
    assert trailing.any() and marked(scores, 1.0)[trailing].all()


@pytest.mark.parametrize("seed", range(5))
def test_an_erratic_leader_shelters_nobody(seed):
    rng = np.random.default_rng(seed)
    scores = np.array([0.95, 0.82, 0.68])[:, None, None] + steady(rng, (3, 6, 3), 1.0)
    # The leader fails once, and the last collapses on one dataset.
    scores[0, 0, 0], scores[2, 1] = 0, [0.3, 0, 0.45]
    assert marked(scores, 1.0).tolist() == [False, False, True]


def test_friedman_by_hand_and_the_published_critical_difference():
    # Rank sums 5, 8, 11 over four datasets give 4.5, for which Friedman's table has 0.125.
    means = np.array([[3, 2, 1], [3, 2, 1], [3, 1, 2], [2, 3, 1]])
    assert rank_test(means).p_value == pytest.approx(0.125)
    assert "do not settle" in rank_test(means).verdict()
    # Demšar (2006): four classifiers on fourteen datasets.
    agreeing = rank_test(np.tile([4, 3, 2, 1], (14, 1)))
    assert agreeing.critical_difference == pytest.approx(1.25, abs=0.005)
    gaps = np.abs(np.subtract.outer(range(4), range(4)))
    assert ((agreeing.pairwise_p_values() < 0.05) == (gaps > 1.25)).all()


@pytest.mark.parametrize(("entrants", "needed"), [(2, 6), (3, 3), (4, 2), (10, 2)])
def test_it_says_when_the_datasets_are_too_few(entrants, needed):
    enough, few = (rank_test(np.tile(range(entrants), (n, 1))) for n in (needed, needed - 1))
    assert enough.p_value <= 0.05 < few.p_value
    assert "Too few" in few.verdict()
    assert "Too few" not in enough.verdict()


@pytest.mark.parametrize("datasets", [3, 4])
def test_friedman_holds_its_level_over_every_outcome(datasets):
    # On four datasets, the χ² approximation rejects 6.9% of these.
    outcomes = product(permutations(range(3)), repeat=datasets - 1)
    p_values = np.array([rank_test(np.array([(0, 1, 2), *rest])).p_value for rest in outcomes])
    assert 0.02 < np.mean(p_values <= 0.05) <= 0.05


@pytest.mark.parametrize(("datasets", "error"), [(3, 1e-9), (12, 0.03)])
def test_friedman_with_ties_agrees_with_scipys_permutations(datasets, error):
    means = np.random.default_rng(1).integers(0, 3, (datasets, 3)) + np.array([0, 0, 1])
    expected = stats.permutation_test(
        means.T,
        lambda *columns, axis: stats.friedmanchisquare(*columns, axis=axis).statistic,
        permutation_type="samples",
        alternative="greater",
        n_resamples=3000,
        rng=0,
    )
    assert rank_test(means).p_value == pytest.approx(expected.pvalue, abs=error)
    assert rank_test(means[:, ::-1]).p_value == rank_test(means).p_value

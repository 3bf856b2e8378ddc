"""Tests whether entrants differ across datasets, by Friedman's test on their ranks."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import count, permutations

import numpy as np
from scipy import stats

from synthboard.statistics.intervals import ALPHA
from synthboard.tabular.encoding import Floats

# Up to this many arrangements of the ranks are all tried; of more, this many are drawn.
MAX_PERMUTATIONS = 20_000


@dataclass(frozen=True)
class RankTest:
    name: str
    # Datasets by entrants; 1 is best, and ties share their mean rank.
    ranks: Floats
    p_value: float
    # How many datasets the test needs before even full agreement between them is significant.
    datasets_needed: int

    @cached_property
    def critical_difference(self) -> float:
        """Nemenyi's critical difference: two mean ranks further apart than this differ."""
        datasets, entrants = self.ranks.shape
        studentized = float(stats.studentized_range.ppf(1 - ALPHA, entrants, np.inf))
        return studentized * math.sqrt(entrants * (entrants + 1) / (12 * datasets))

    @property
    def can_reject(self) -> bool:
        return len(self.ranks) >= self.datasets_needed

    def pairwise_p_values(self) -> Floats:
        """Returns Nemenyi's p-values, or all ones unless the test across entrants has rejected."""
        entrants = self.ranks.shape[1]
        if not self.can_reject or self.p_value > ALPHA:
            return np.ones((entrants, entrants))
        # Imported here, as it brings in matplotlib and seaborn.
        from scikit_posthocs import posthoc_nemenyi_friedman

        return np.asarray(posthoc_nemenyi_friedman(self.ranks))

    def verdict(self) -> str:
        datasets, entrants = self.ranks.shape
        if not self.can_reject:
            return (
                f"Too few datasets to test across them: with {entrants} entrants, {self.name} "
                f"can't reach significance on fewer than {self.datasets_needed}."
            )
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        opening = f"Across {datasets} datasets, {self.name} gives {p}"
        if self.p_value > ALPHA:
            return f"{opening}: these datasets do not settle the order."
        if entrants == 2:
            return f"{opening}: the two differ."
        if self.critical_difference >= entrants - 1:
            return f"{opening}: the entrants differ, but the datasets are too few to say which."
        return (
            f"{opening}: the entrants differ. Mean ranks more than "
            f"{self.critical_difference:.2f} apart differ significantly (Nemenyi)."
        )


def rank_test(means: Floats) -> RankTest:
    """Tests a matrix of mean composites, datasets by entrants, with two or more of each."""
    entrants = means.shape[1]
    ranks = stats.rankdata(-means.round(12), axis=1)
    # The least p-value is the chance that all datasets give one order.
    needed = next(n for n in count(2) if math.factorial(entrants) ** (n - 1) >= 1 / ALPHA)
    if entrants == 2:
        # Friedman's test of two entrants is the sign test, which is exact at any size.
        wins, decided = int((ranks[:, 0] == 1).sum()), int((ranks[:, 0] != 1.5).sum())
        p = stats.binomtest(wins, decided).pvalue if decided else 1.0
        return RankTest("the sign test", ranks, p, needed)
    # Renaming the entrants changes nothing, so the first dataset's ranks can stay in place.
    first, *others = np.sort(ranks, axis=1)
    exact = math.factorial(entrants) ** len(others) <= MAX_PERMUTATIONS
    sums = _all_sums(first, others) if exact else _random_sums(first, others, ranks.sum(axis=0))
    # Friedman's statistic rises with the sum of the squared rank sums, ties or not.
    p = np.mean((sums**2).sum(axis=1) >= (ranks.sum(axis=0) ** 2).sum())
    name = "Friedman's exact test" if exact else "Friedman's test, by permutation,"
    return RankTest(name, ranks, float(p), needed)


def _all_sums(first: Floats, others: list[Floats]) -> Floats:
    """Returns the entrants' rank sums under every order of the other datasets' ranks."""
    sums = first[None]
    for ranks in others:
        sums = (sums[:, None] + np.array(list(permutations(ranks)))).reshape(-1, len(first))
    return sums


def _random_sums(first: Floats, others: list[Floats], observed: Floats) -> Floats:
    """Returns rank sums under random orders. One is the observed, to keep the test's level."""
    rng, sums = np.random.default_rng(0), np.tile(first, (MAX_PERMUTATIONS, 1))
    for ranks in others:
        sums += rng.permuted(np.broadcast_to(ranks, sums.shape), axis=1)
    sums[0] = observed
    return sums

"""Whether entrants differ across datasets: mean ranks, Friedman's test, critical difference."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from synthboard.leaderboard.statistics.intervals import ALPHA
from synthboard.tabular.encoding import Floats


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
        """Nemenyi's: two mean ranks further apart than this differ."""
        datasets, entrants = self.ranks.shape
        studentized = float(stats.studentized_range.ppf(1 - ALPHA, entrants, np.inf))
        return studentized * math.sqrt(entrants * (entrants + 1) / (12 * datasets))

    @property
    def can_reject(self) -> bool:
        return len(self.ranks) >= self.datasets_needed

    def pairwise_p_values(self) -> Floats:
        """Nemenyi's, which count only once the test across all entrants has rejected."""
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
    """From the mean composites, datasets by entrants, of which there are two or more."""
    entrants = means.shape[1]
    ranks = stats.rankdata(-means.round(12), axis=1)
    if entrants == 2:
        # Friedman's test of two entrants is the sign test, which can be had exactly.
        wins, decided = int((ranks[:, 0] == 1).sum()), int((ranks[:, 0] != 1.5).sum())
        p = stats.binomtest(wins, decided).pvalue if decided else 1.0
        return RankTest("the sign test", ranks, p, math.ceil(1 - math.log2(ALPHA)))
    p = stats.friedmanchisquare(*ranks.T).pvalue if np.ptp(ranks) else 1.0
    # Full agreement gives the statistic datasets × (entrants − 1).
    needed = math.ceil(stats.chi2.isf(ALPHA, entrants - 1) / (entrants - 1))
    return RankTest("Friedman's test", ranks, p, needed)

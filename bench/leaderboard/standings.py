"""How firm the overall order is: from dataset to dataset, and as the pillar weights vary."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.leaderboard.board import Board, typed_frame
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import Result, by_dataset
from synthboard.statistics.intervals import TINY, mean_of
from synthboard.tabular.encoding import Floats
from synthboard.weighting.composite import combine

if TYPE_CHECKING:
    from synthboard.statistics.friedman import RankTest

COLUMNS = {
    "generator": object,
    "mean_rank": float,
    **dict.fromkeys(("wins", "ties", "losses"), int),
    **dict.fromkeys(("significant_wins", "significant_losses"), "Int64"),
    "pareto": bool,
    "first_share": float,
}
WEIGHT_STEPS = 40


def pareto_front(points: Floats) -> NDArray[np.bool_]:
    """For each row, whether no other is as high in every column and higher in one."""
    gaps = points[None] - points[:, None]
    dominated = (gaps.min(axis=2) >= -TINY) & (gaps.max(axis=2) > TINY)
    return np.asarray(~dominated.any(axis=1))


def weight_grid(pillars: int) -> Floats:
    """Weights above 0 that add up to 1, evenly spread over all the ways to choose them."""
    steps = np.indices([WEIGHT_STEPS] * pillars).reshape(pillars, -1).T
    return np.asarray((steps[steps.sum(axis=1) == WEIGHT_STEPS - 1] + 1 / pillars) / WEIGHT_STEPS)


class Standings:
    """Compares the ranked entrants dataset by dataset. It is empty with fewer than two."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.overall = board.ranking()
        ranked = [name for name in self.overall.order if name in self.overall.ranks]
        self.names = ranked if len(ranked) > 1 else []
        self.pillars = board.measured_pillars

    @cached_property
    def _by_dataset(self) -> list[Ranking]:
        return [Ranking(results) for results in self.overall.families.values()]

    @cached_property
    def means(self) -> Floats:
        """The mean composites, with a row for each dataset and a column for each entrant."""
        return np.array([[mean_of(r.runs[name]) for name in self.names] for r in self._by_dataset])

    @cached_property
    def rank_test(self) -> "RankTest | None":
        if not self.names or len(self._by_dataset) < 2:
            return None
        from synthboard.statistics.friedman import rank_test

        return rank_test(self.means)

    def first_shares(self) -> Floats:
        """The share of pillar weights at which each entrant comes first. Ties share the win."""
        weights = weight_grid(len(self.pillars))
        composites = np.array([self._at(weights, self.overall.entrants[n]) for n in self.names])
        first = composites >= composites.max(axis=0) - TINY
        return np.asarray((first / first.sum(axis=0)).mean(axis=1))

    def _at(self, weights: Floats, results: list[Result]) -> Floats:
        rule, means = self.board.weighting.combine["pillars"], []
        for own in by_dataset(results).values():
            pillars = [[r.value(name) for name in self.pillars] for r in own]
            counted = np.array([not r.outcome.gated for r in own])
            composites = combine(pillars, weights[:, None], rule) * counted
            means.append(np.nanmean(composites, axis=1))
        return np.asarray(np.mean(means, axis=0))

    @cached_property
    def frame(self) -> pd.DataFrame:
        if not self.names:
            return typed_frame([], COLUMNS)
        gaps = self.means[:, :, None] - self.means[:, None]
        wins, losses = (gaps > TINY).sum(axis=(0, 2)), (gaps < -TINY).sum(axis=(0, 2))
        ties = len(self.means) * (len(self.names) - 1) - wins - losses
        pairs = [pair for ranking in self._by_dataset for pair in ranking.beats]
        testable = not all(ranking.single_seed for ranking in self._by_dataset)
        proven = [Counter(pair[side] for pair in pairs) for side in (0, 1)]
        runs = [self.board.ranking(None, pillar).runs for pillar in self.pillars]
        columns = (
            self.names,
            1 + (losses + ties / 2) / len(self.means),
            *(wins, ties, losses),
            *([side[name] if testable else None for name in self.names] for side in proven),
            pareto_front(np.array([[mean_of(r[name]) for r in runs] for name in self.names])),
            self.first_shares(),
        )
        return typed_frame(list(zip(*columns, strict=True)), COLUMNS)

"""Entrants side by side on one measure, over one set of cells."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from synthboard.leaderboard.results import SUMMARIES, Result, grouped, share_one_split
from synthboard.leaderboard.statistics.comparisons import (
    Contests,
    contests,
    not_the_best,
    significant_pairs,
)
from synthboard.leaderboard.statistics.intervals import (
    TINY,
    Estimate,
    Runs,
    average,
    estimate,
    mean_of,
)
from synthboard.metrics.score import Score


class Ranking:
    def __init__(self, results: Sequence[Result], measure: str = "composite") -> None:
        self.results = results
        self.measure = measure
        self.entrants = grouped(results, lambda result: result.cell.generator)
        self.datasets = grouped(results, lambda result: result.cell.dataset)
        self.references = {result.cell.generator for result in results if result.cell.reference}
        self.runs = {name: self._runs(own) for name, own in self.entrants.items()}

    def _runs(self, results: Sequence[Result]) -> Runs:
        runs: dict[str, dict[int, float]] = {}
        for result in results:
            if not math.isnan(value := result.value(self.measure)):
                runs.setdefault(result.cell.dataset, {})[result.cell.seed] = value
        # A pillar that only some cells were scored for would be a mean over other cells.
        unscored = self.measure in SUMMARIES and any(
            math.isnan(r.value(self.measure)) and (r.cell.dataset, r.cell.seed) in self._measured
            for r in results
        )
        return {} if unscored else runs

    @cached_property
    def _measured(self) -> set[tuple[str, int]]:
        known = (r for r in self.results if not math.isnan(r.value(self.measure)))
        return {(r.cell.dataset, r.cell.seed) for r in known if r.status == "ok"}

    @cached_property
    def _scores(self) -> list[Score]:
        found = (result.cell.scores.get(self.measure) for result in self.results)
        return [score for score in found if score and score.status == "ok"]

    @cached_property
    def unit(self) -> str:
        """What `prediction` quotes, which depends on the dataset's target; else ""."""
        units = {score.unit for score in self._scores}
        return units.pop() if len(units) == 1 else ""

    @cached_property
    def higher_is_better(self) -> bool:
        return all(score.higher_is_better for score in self._scores)

    @cached_property
    def chance(self) -> float | None:
        """The ideal value, for a metric that is at its best when it gives what chance gives."""
        stated = [score.chance for score in self._scores if score.chance is not None]
        return average(stated) if stated else None

    @cached_property
    def _merits(self) -> dict[str, Runs]:
        """Of the entrants that have a number and are no reference. Higher is better."""
        return {
            name: {dataset: self._as_merit(seeds) for dataset, seeds in runs.items()}
            for name, runs in self.runs.items()
            if runs and name not in self.references
        }

    def _as_merit(self, seeds: Mapping[int, float]) -> dict[int, float]:
        ideal, upwards = self.chance or 0.0, self.higher_is_better
        if self.chance is not None:
            # One sign for all seeds, so that the mean merit is the shown mean's distance.
            upwards = average(list(seeds.values())) < ideal
        return {seed: value - ideal if upwards else ideal - value for seed, value in seeds.items()}

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return {name: estimate(runs) for name, runs in self.runs.items()}

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Of the entrants that have a number and are no reference. Equal means share a rank."""
        means = {name: mean_of(self._on_shared_seeds(runs)) for name, runs in self._merits.items()}
        return {n: 1 + sum(m > mean + TINY for m in means.values()) for n, mean in means.items()}

    @cached_property
    def _tried(self) -> list[set[tuple[str, int]]]:
        ranked = (own for name, own in self.entrants.items() if name not in self.references)
        return [{(result.cell.dataset, result.cell.seed) for result in own} for own in ranked]

    @property
    def uneven(self) -> bool:
        """Whether the entrants tried different seeds."""
        return any(tried != self._tried[0] for tried in self._tried)

    def deciding(self, name: str) -> Runs:
        """The numbers whose mean gives the entrant its rank."""
        return self._on_shared_seeds(self.runs[name])

    def _on_shared_seeds(self, runs: Runs) -> Runs:
        """An easy split that only some have tried must not decide the order."""
        shared = set.intersection(*self._tried) if self._tried else set()
        kept = {
            d: {s: v for s, v in seeds.items() if (d, s) in shared} for d, seeds in runs.items()
        }
        return {dataset: seeds for dataset, seeds in kept.items() if seeds} or runs

    @cached_property
    def order(self) -> list[str]:
        """Best first, and the references last."""

        def place(name: str) -> tuple[bool, float, float, str]:
            mean = self.estimates[name].mean if self.runs[name] else -math.inf
            unranked = 0.0 if name in self.ranks else -mean
            return name in self.references, self.ranks.get(name, math.inf), unranked, name

        return sorted(self.entrants, key=place)

    @cached_property
    def best(self) -> set[str]:
        """Empty where there is no contest, or where seeds that not all share show another best."""
        shown = {name: mean_of(runs) for name, runs in self._merits.items()}
        first = {name for name, rank in self.ranks.items() if rank == 1}
        if len(first) == len(self.ranks):
            return set()
        return {name for name in first if shown[name] >= max(shown.values()) - TINY}

    @cached_property
    def _contests(self) -> Contests:
        overlap = {name: _overlap(results) for name, results in self.datasets.items()}
        return contests(self._merits, overlap)

    @cached_property
    def beats(self) -> set[tuple[str, str]]:
        """The pairs (better, worse) whose difference is significant."""
        return significant_pairs(self._contests)

    @cached_property
    def below_best(self) -> set[str]:
        """Those shown not to be the best."""
        return not_the_best(self._contests) - self.best

    @property
    def single_seed(self) -> bool:
        """Whether some entrant has too few seeds for an interval or a test."""
        return any(len(seeds) < 2 for runs in self.runs.values() for seeds in runs.values())


def _overlap(results: list[Result]) -> float:
    data = results[0].cell.data
    return 0.0 if share_one_split(results) else data.holdout_rows / data.train_rows

"""Entrants side by side on one measure, over one set of cells."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from synthboard.leaderboard.results import (
    FIT_SECONDS,
    SUMMARIES,
    Result,
    by_dataset,
    by_entrant,
    families_of,
    grouped,
    seeds_by_dataset,
    share_one_split,
)
from synthboard.metrics.score import Score
from synthboard.statistics.comparisons import (
    deciding_p_values,
    not_the_best,
    pairwise_p_values,
    significant_pairs,
)
from synthboard.statistics.intervals import (
    TINY,
    Estimate,
    Runs,
    average,
    estimate,
    mean_of,
)


class Ranking:
    def __init__(
        self,
        results: Sequence[Result],
        measure: str = "composite",
        scored: bool = False,
        unranked: Collection[str] = (),
    ) -> None:
        """`scored` ranks by a metric's score rather than its value. The `unranked` get no rank."""
        self.results, self.measure, self.scored = results, measure, scored
        self.entrants = by_entrant(results)
        self.datasets = by_dataset(results)
        # The datasets that tests count: the variants of one are one.
        self.families = grouped(results, lambda result: result.family)
        self._family_of = families_of(results)
        self.references: set[str] = {
            result.cell.generator for result in results if result.cell.reference
        }
        self._unranked = self.references | set(unranked)
        runs = {name: self._runs(own) for name, own in self.entrants.items()}
        # A mean that lacks a dataset, such as one where the entrant failed, is of other things.
        measured = {dataset for own in runs.values() for dataset in own}
        self.runs = {name: own if own.keys() == measured else {} for name, own in runs.items()}

    def _runs(self, results: Sequence[Result]) -> Runs:
        runs: dict[str, dict[int, float]] = {}
        unknown = []
        for result in results:
            if math.isnan(value := result.value(self.measure, self.scored)):
                unknown.append((result.cell.dataset, result.cell.seed))
            else:
                runs.setdefault(result.cell.dataset, {})[result.cell.seed] = value
        # A pillar that only some cells were scored for would be a mean over other cells.
        unscored = self.measure in SUMMARIES and any(pair in self._measured for pair in unknown)
        return {} if unscored else runs

    @cached_property
    def _measured(self) -> set[tuple[str, int]]:
        known = (r for r in self.results if not math.isnan(r.value(self.measure)))
        return {(r.cell.dataset, r.cell.seed) for r in known if r.status == "ok"}

    @cached_property
    def _scores(self) -> list[Score]:
        return self._metric_scores(self.results)

    def _metric_scores(self, results: Sequence[Result]) -> list[Score]:
        """The measure's Score in each cell. None where 0-1 scores are shown, which have no unit."""
        found = (result.cell.scores.get(self.measure) for result in results)
        return [score for score in found if score and score.status == "ok" and not self.scored]

    @cached_property
    def unit(self) -> str:
        """The unit of `prediction`, if all datasets have the same one; else ""."""
        units = {score.unit for score in self._scores}
        return units.pop() if len(units) == 1 else ""

    @cached_property
    def higher_is_better(self) -> bool:
        return self.measure != FIT_SECONDS and all(s.higher_is_better for s in self._scores)

    @cached_property
    def _chances(self) -> dict[str, float]:
        """The value that chance gives on each dataset, where the metric states one."""
        stated = {
            dataset: [
                score.chance for score in self._metric_scores(own) if score.chance is not None
            ]
            for dataset, own in self.datasets.items()
        }
        return {dataset: average(own) for dataset, own in stated.items() if own}

    @property
    def chance(self) -> float | None:
        """The ideal value, for a metric that is at its best when it gives what chance gives."""
        return average(list(self._chances.values())) if self._chances else None

    @cached_property
    def _signed_runs(self) -> dict[str, Runs]:
        """The ranked entrants' numbers, with their signs set so that higher is better."""
        return {
            name: {dataset: self._signed(dataset, seeds) for dataset, seeds in runs.items()}
            for name, runs in self.runs.items()
            if runs and self._competes(name)
        }

    def _competes(self, name: str) -> bool:
        if self.measure == FIT_SECONDS and any(r.cell.timed_elsewhere for r in self.entrants[name]):
            return False
        return name not in self._unranked

    def _signed(self, dataset: str, seeds: Mapping[int, float]) -> dict[int, float]:
        ideal, upwards = self._chances.get(dataset, 0.0), self.higher_is_better
        if dataset in self._chances:
            # One sign for all seeds, so that the mean merit is the shown mean's distance.
            upwards = average(list(seeds.values())) < ideal
        return {seed: value - ideal if upwards else ideal - value for seed, value in seeds.items()}

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """Each entrant's mean, with its interval."""
        return {name: estimate(runs, self._family_of) for name, runs in self.runs.items()}

    @cached_property
    def ranks(self) -> dict[str, int]:
        """The rank of each entrant that has a number and is no reference. Equal means share one."""
        means = {name: mean_of(runs) for name, runs in self._signed_runs.items()}
        return {n: 1 + sum(m > mean + TINY for m in means.values()) for n, mean in means.items()}

    @property
    def uneven(self) -> bool:
        """Whether the ranked entrants ran different seeds."""
        ran = [seeds_by_dataset(own) for n, own in self.entrants.items() if n not in self._unranked]
        return any(seeds != ran[0] for seeds in ran)

    @cached_property
    def order(self) -> list[str]:
        """The entrants from best to worst, with the references last."""

        def place(name: str) -> tuple[bool, float, float, str]:
            mean = self.estimates[name].mean if self.runs[name] else -math.inf
            unranked = 0.0 if name in self.ranks else -mean
            return name in self.references, self.ranks.get(name, math.inf), unranked, name

        return sorted(self.entrants, key=place)

    @cached_property
    def best(self) -> set[str]:
        """The entrants that come first. Empty where none comes after them."""
        return self.leaders(self.ranks) if any(rank > 1 for rank in self.ranks.values()) else set()

    def leaders(self, among: Collection[str]) -> set[str]:
        """Those of these ranked entrants that come first."""
        top = min((self.ranks[name] for name in among), default=0)
        return {name for name in among if self.ranks[name] == top}

    @cached_property
    def _holdout_ratios(self) -> dict[str, float]:
        return {name: _holdout_ratio(results) for name, results in self.datasets.items()}

    @cached_property
    def beats(self) -> set[tuple[str, str]]:
        """The pairs (better, worse) whose difference is significant."""
        return significant_pairs(
            pairwise_p_values(self._signed_runs, self._holdout_ratios, self._family_of)
        )

    @cached_property
    def below_best(self) -> set[str]:
        """The entrants that the tests show not to be the best."""
        tested = deciding_p_values(self._signed_runs, self._holdout_ratios, self._family_of)
        return not_the_best(tested) - self.best

    @property
    def single_seed(self) -> bool:
        """Whether some entrant has too few seeds for an interval, or a test on one dataset."""
        return any(len(seeds) < 2 for runs in self.runs.values() for seeds in runs.values())


def _holdout_ratio(results: list[Result]) -> float:
    data = results[0].cell.data
    return 0.0 if share_one_split(results) else data.holdout_rows / data.train_rows

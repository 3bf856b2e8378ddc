"""The cells of a study, each with what it counts for under a weighting."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from synthboard.metrics.score import NO_RANDOM_HOLDOUT, RULES_METRIC
from synthboard.store.records import Cell
from synthboard.weighting.composite import (
    CompositeScore,
    composite_scores,
    inapplicable,
    lacks_holdout,
)
from synthboard.weighting.scheme import PILLARS, Weighting

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
SUMMARIES = ("composite", *PILLARS)
FIT_SECONDS = "fit_seconds"


@dataclass(frozen=True)
class Result:
    """A cell, and what it scores under a weighting."""

    cell: Cell
    outcome: CompositeScore
    # The dataset as a sentence names it.
    place: str
    # What the variants of one dataset have in common.
    family: str

    @property
    def status(self) -> str:
        return "failed" if self.cell.status == "ok" and self.outcome.error else self.cell.status

    @property
    def error(self) -> str:
        return self.outcome.error if self.cell.status == "ok" else self.cell.error

    @property
    def fit_seconds(self) -> float:
        seconds = self.cell.generation.fit_seconds if self.cell.generation else None
        return math.nan if seconds is None else seconds

    def value(self, measure: str, scored: bool = False) -> float:
        """The composite, a pillar, the fit time, or a metric's value or score. NaN for none."""
        if measure == "composite":
            return self.outcome.composite
        if measure in PILLARS:
            return self.outcome.pillars[measure]
        if measure == FIT_SECONDS:
            return self.fit_seconds
        if (score := self.cell.scores.get(measure)) is None:
            return math.nan
        number = score.score if scored else score.value
        return math.nan if number is None else number


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def by_entrant(results: Iterable[Result]) -> dict[str, list[Result]]:
    return grouped(results, lambda result: result.cell.generator)


def by_dataset(results: Iterable[Result]) -> dict[str, list[Result]]:
    return grouped(results, lambda result: result.cell.dataset)


def seeds_by_dataset(results: Iterable[Result]) -> dict[str, set[int]]:
    return {name: {r.cell.seed for r in own} for name, own in by_dataset(results).items()}


def families_of(results: Iterable[Result]) -> dict[str, str]:
    return {result.cell.dataset: result.family for result in results}


def share_one_split(results: Iterable[Result]) -> bool:
    return len({result.cell.split_key for result in results}) == 1


def weigh(
    cells: Sequence[Cell],
    weighting: Weighting,
    place: Callable[[str], str],
    families: Mapping[str, str],
) -> tuple[list[Result], list[str]]:
    """A result for each cell, and notes on what dropped out of the composite."""
    results, notes = [], []
    for label, of_dataset in grouped(cells, lambda cell: cell.dataset).items():
        name = place(label)
        found: list[Result] = []
        dropped: dict[str, str] = {}
        for peers in grouped(of_dataset, lambda cell: cell.seed).values():
            scores = [cell.scores if cell.status == "ok" else {} for cell in peers]
            ranked = [not cell.reference for cell in peers]
            weighed = zip(peers, composite_scores(scores, ranked, weighting), strict=True)
            found += (Result(cell, outcome, name, families[label]) for cell, outcome in weighed)
            dropped |= inapplicable(scores, weighting)
        found = _with_failures_as_zero(found, weighting)
        # An entrant that is alone on a seed would get the top score there, against nobody.
        if weighting.normalise != "none" and (unshared := _unshared_seeds(found)):
            found = [_without_composite(r) if r.cell.seed in unshared else r for r in found]
            notes.append(
                f"{weighting.name} scores the entrants of each seed against each other, so on "
                f"{name} it leaves out {len(unshared)} seed(s) that not every generator ran."
            )
        results += found
        notes += _dropped_notes(name, dropped, weighting) + _substitute_target_notes(
            name, of_dataset
        )
    results.sort(key=lambda r: (r.cell.dataset, r.cell.generator, r.cell.seed))
    return results, notes


def _without_composite(result: Result) -> Result:
    blank = CompositeScore(dict.fromkeys(PILLARS, math.nan), math.nan, result.outcome.error)
    return replace(result, outcome=blank)


def _unshared_seeds(results: list[Result]) -> set[int]:
    competing = by_entrant(result for result in results if not result.cell.reference)
    ran = [{result.cell.seed for result in own} for own in competing.values()]
    return {r.cell.seed for r in results if not all(r.cell.seed in own for own in ran)}


def _with_failures_as_zero(results: list[Result], weighting: Weighting) -> list[Result]:
    """Gives a failed cell 0 in the composite and each pillar that the other cells have."""
    if fine := [result for result in results if result.status == "ok"]:
        exist = {name for name in SUMMARIES if any(not math.isnan(r.value(name)) for r in fine)}
    elif not results[0].cell.data.holdout_rows and weighting.pillars["privacy"]:
        exist = set()
    else:
        exist = {"composite", *weighting.weighed}
    zero = {name: 0.0 if name in exist else math.nan for name in SUMMARIES}
    composite = zero.pop("composite")
    return [
        r
        if r.status == "ok"
        else replace(r, outcome=CompositeScore(zero, composite, r.outcome.error))
        for r in results
    ]


def _substitute_target_notes(dataset: str, cells: list[Cell]) -> list[str]:
    """Notes on datasets where `prediction` used another target, and so has no unit."""
    scores = (cell.scores.get("prediction") for cell in cells)
    noted = [s for s in scores if s and s.status == "ok" and s.note and not s.unit]
    # The note of a score near 0 also says why, which is true of that entrant alone.
    said = dict.fromkeys(s.note for s in [s for s in noted if (s.score or 0) >= 0.01] or noted)
    return [f"On {dataset}, prediction: {note}." for note in said]


def _dropped_notes(dataset: str, dropped: dict[str, str], weighting: Weighting) -> list[str]:
    needed = [name for name in weighting.metric_ids(related=True) if name in dropped]
    # A table without rules is ordinary, and lacks nothing.
    needed = [name for name in needed if name != RULES_METRIC]
    notes = [
        f"Not applicable to {dataset}, so left out for every entrant: {', '.join(names)} "
        f"({reason.rstrip('.')})."
        for reason, names in grouped(needed, dropped.__getitem__).items()
    ]
    if lacks_holdout(dropped, weighting):
        is_shifted = any(NO_RANDOM_HOLDOUT in reason for reason in dropped.values())
        lacked = "random holdout" if is_shifted else "holdout"
        notes.append(
            f"{dataset} has no {lacked}, so privacy can't be measured and {weighting.name} gives "
            f"no composite. Give a {lacked}, or use weighting=fidelity_only."
        )
    return notes

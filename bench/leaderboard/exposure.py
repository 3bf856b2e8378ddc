"""The exposure of a cell, and of an entrant's cells together."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from synthboard.leaderboard.results import Result
from synthboard.leaderboard.wording import example, listed, sentence
from synthboard.metrics.verdict import (
    MILDEST_FIRST,
    Exposure,
    Level,
    leak_finder,
    verdict_of,
)

NO_SAMPLES = Exposure("untested", "There are no samples.")
UNFINISHED = Exposure("untested", "Scoring did not finish.")
ATTACK = "membership_attack"


@dataclass(frozen=True)
class ExposureTally:
    # That of the most exposed cell. Its reason says which cell that is.
    worst: Exposure
    # The cells at that level, and all that have samples.
    cells: int
    sampled: int
    # "Exposure is serious in 2 and slight in 1 of 18 cells."
    summary: str

    @property
    def level(self) -> Level:
        return self.worst.level

    @property
    def reason(self) -> str:
        return f"{self.summary} {self.worst.reason}".strip()


def cell_exposure(result: Result) -> Exposure:
    cell = result.cell
    if cell.generation is None:
        return NO_SAMPLES
    if cell.status != "ok" and "exposure" not in cell.scores and not leak_finder(cell.scores):
        return UNFINISHED
    return verdict_of(cell.scores)


def was_attacked(result: Result) -> bool:
    """Whether anything is known of the cell's exposure, if only that there is a leak."""
    return cell_exposure(result).level != "untested" or bool(leak_finder(result.cell.scores))


def most_exposed(results: Sequence[Result]) -> Result:
    """The cell with the worst level and, within it, the most successful attack."""

    def badness(result: Result) -> tuple[float, ...]:
        score, auc = result.value(ATTACK, scored=True), result.value(ATTACK)
        return (
            bool(result.cell.generation),
            cell_exposure(result).severity,
            bool(leak_finder(result.cell.scores)),
            result.status == "ok",
            0 if math.isnan(score) else 1 - score,
            0 if math.isnan(auc) else auc,
        )

    return max(results, key=badness)


def exposure_of(results: Sequence[Result]) -> ExposureTally:
    """The worst exposure among the cells that have samples, with counts."""
    sampled = [result for result in results if result.cell.generation]
    if not sampled:
        return ExposureTally(NO_SAMPLES, 0, 0, "")
    shown = most_exposed(sampled)
    level = cell_exposure(shown).level
    counts = Counter(cell_exposure(result).level for result in sampled)
    found = [each for each in reversed(MILDEST_FIRST[1:]) if counts[each]] or [level]
    counted = listed(f"{each} in {counts[each]}" for each in found)
    summary = f"{counted} of {len(sampled)} cells" if sampled[1:] else level
    evidence = example(shown, lambda result: sentence(cell_exposure(result).reason), sampled)
    return ExposureTally(
        Exposure(level, evidence), counts[level], len(sampled), f"Exposure is {summary}."
    )

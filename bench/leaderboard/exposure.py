"""The verdict on exposure, for a cell and for an entrant's cells together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from synthboard.leaderboard.results import Result
from synthboard.leaderboard.wording import example, listed, sentence
from synthboard.metrics.verdict import Level, Verdict, verdict_of, worst

# The levels as tables show them, mildest first. "leak" is untested, yet another metric found a
# leak. It may be serious, so it is never shown as less.
GRADES = ("none", "untested", "slight", "leak", "serious")
SPELLED_OUT = {"leak": "a leak of unknown size"}
NO_SAMPLES = Verdict("untested", "There are no samples.")
UNFINISHED = Verdict("untested", "Scoring did not finish.")


@dataclass(frozen=True)
class Exposure:
    level: Level
    grade: str
    # The cells of that grade, and all that have samples.
    cells: int
    sampled: int
    # "Exposure is serious in 2 and slight in 1 of 18 cells."
    tally: str
    # The reason of the worst cell.
    evidence: str

    @property
    def reason(self) -> str:
        return f"{self.tally} {self.evidence}".strip()


def cell_verdict(result: Result) -> Verdict:
    cell = result.cell
    if cell.generation is None:
        return NO_SAMPLES
    verdict = verdict_of(cell.scores)
    if cell.status != "ok" and "exposure" not in cell.scores:
        verdict = UNFINISHED
    finder = _leak_finder(result)
    if verdict.level == "untested" and finder and finder not in verdict.reason:
        found = f"{finder} found that the samples show which real rows were used."
        return Verdict("untested", f"{found} {sentence(verdict.reason)}")
    return verdict


def grade_of(result: Result) -> str:
    level = cell_verdict(result).level
    return "leak" if level == "untested" and _leak_finder(result) else level


def _leak_finder(result: Result) -> str:
    if result.value("leak") == 1:
        return "`leak`"
    return "`protection_level`" if result.value("protection_level") < 0 else ""


def most_exposed(results: Sequence[Result]) -> Result:
    """Among equals, the first that has samples and all its scores."""
    return max(
        results,
        key=lambda r: (bool(r.cell.generation), GRADES.index(grade_of(r)), r.status == "ok"),
    )


def exposure_of(results: Sequence[Result]) -> Exposure:
    """The worst over the cells that have samples."""
    sampled = [result for result in results if result.cell.generation]
    if not sampled:
        return Exposure("untested", "untested", 0, 0, "", NO_SAMPLES.reason)
    shown, counts = most_exposed(sampled), Counter(map(grade_of, sampled))
    grade = grade_of(shown)
    found = [each for each in reversed(GRADES[1:]) if counts[each]] or ["none"]
    tally = listed(f"{SPELLED_OUT.get(each, each)} in {counts[each]}" for each in found)
    tally = f"{tally} of {len(sampled)} cells" if sampled[1:] else SPELLED_OUT.get(grade, grade)
    return Exposure(
        level=worst(map(cell_verdict, sampled)).level,
        grade=grade,
        cells=counts[grade],
        sampled=len(sampled),
        tally=f"Exposure is {tally}.",
        evidence=example(shown, lambda result: sentence(cell_verdict(result).reason), sampled),
    )

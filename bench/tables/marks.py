"""The signs beside an entrant or a number, and the notes that explain them."""

from collections.abc import Iterable, Mapping, Sequence

from synthboard.leaderboard.exposure import ExposureTally
from synthboard.leaderboard.results import FIT_SECONDS, SUMMARIES, Result, grouped
from synthboard.tables.formats import Entry

BELOW, FAILED, GATED, ELSEWHERE = "†", "‡", "¶", "‖"
NOT_APPLICABLE, ABSENT = "n/a", "–"
# By the level of exposure.
EXPOSED = {"serious": "§", "slight": "◊", "untested": "?", "none": ""}
FOOTNOTES = {
    BELOW: "Significantly worse than the best (paired tests with stepwise elimination, 5% for each "
    "column). An unmarked entrant may be worse too, if the seeds are few or the results erratic.",
    FAILED: "Some cells failed. They count 0 in pillars and composites. A metric omits them.",
    EXPOSED["serious"]: "Serious exposure in at least one cell: the samples give real people away.",
    EXPOSED["slight"]: "Slight exposure in at least one cell, and worse in none. One cell among "
    "many may be a false alarm.",
    EXPOSED["untested"]: "Exposure is untested in at least one cell, so it may be serious.",
    GATED: "Some cells did not pass a gate of the weighting, and count 0.",
    ELSEWHERE: "Timed on another kind of machine, so not comparable with the other times.",
    NOT_APPLICABLE: "Not applicable to the data.",
    ABSENT: "Not run or not measured.",
}


def failed(result: Result, measure: str) -> bool:
    if measure in SUMMARIES:
        return result.status != "ok"
    if measure == FIT_SECONDS:
        return result.cell.generation is None
    score = result.cell.scores.get(measure)
    return score.status == "failed" if score else result.cell.status != "ok"


def marks_of(results: Sequence[Result], measure: str) -> str:
    """For one entrant's cells."""
    applies = {
        FAILED: any(failed(result, measure) for result in results),
        GATED: measure == "composite" and any(result.outcome.gated for result in results),
        ELSEWHERE: measure == FIT_SECONDS and any(r.cell.timed_elsewhere for r in results),
    }
    return "".join(mark for mark, shown in applies.items() if shown)


def exposure_mark(exposure: ExposureTally, mark_untested: bool) -> str:
    shown = exposure.sampled and (mark_untested or exposure.level != "untested")
    return EXPOSED[exposure.level] if shown else ""


def is_remarkable(exposure: ExposureTally) -> bool:
    return exposure.level != "none" and exposure.sampled > 0


def exposure_entry(exposure: ExposureTally) -> Entry:
    """With a count, since the word alone can't tell a one-off from a habit."""
    counted = is_remarkable(exposure) and exposure.sampled > 1
    counted &= (exposure.level, exposure.cells) != ("untested", exposure.sampled)
    return Entry(exposure.level, f"{exposure.cells}/{exposure.sampled}" * counted)


def footnotes(entries: Iterable[Entry]) -> list[str]:
    used = {sign for entry in entries for sign in (*entry.marks, entry.text)}
    return [f"{sign} {text}" for sign, text in FOOTNOTES.items() if sign in used]


def remarks(said: Mapping[str, Sequence[str]]) -> list[str]:
    """From the sentences about each entrant. Entrants of which the same is said share a line."""
    texts = {name: " ".join(filter(None, sentences)) for name, sentences in said.items()}
    alike = grouped(texts, texts.__getitem__)
    return [f"{', '.join(names)}: {text}" for text, names in alike.items() if text]

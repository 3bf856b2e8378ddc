"""The signs beside an entrant or a number, and the notes that explain them."""

from collections.abc import Iterable, Mapping, Sequence

from synthboard.leaderboard.exposure import ExposureTally
from synthboard.leaderboard.results import FIT_SECONDS, SUMMARIES, Result, grouped
from synthboard.tables.formats import Entry, applicable

BELOW_BEST, FAILED, GATED, OTHER_MACHINE = "†", "‡", "¶", "‖"
NOT_APPLICABLE, ABSENT = "n/a", "–"
SERIOUS, SLIGHT, UNTESTED = "§", "◊", "?"
EXPOSURE_MARKS = {"serious": SERIOUS, "slight": SLIGHT, "untested": UNTESTED, "none": ""}
FOOTNOTES = {
    BELOW_BEST: "Significantly worse than the best (paired tests with stepwise elimination, 5% for "
    "each column). An unmarked entrant may be worse too, if the seeds are few or the results "
    "erratic.",
    FAILED: "Some cells failed. They count 0 in pillars and composites. A metric omits them.",
    SERIOUS: "Serious exposure in at least one cell: the samples give real people away.",
    SLIGHT: "Slight exposure in at least one cell, and worse in none. One cell among "
    "many may be a false alarm.",
    UNTESTED: "Exposure is untested in at least one cell, so it may be serious.",
    GATED: "Some cells did not pass a gate of the weighting, and count 0.",
    OTHER_MACHINE: "Timed on another kind of machine, so not comparable with the other times.",
    NOT_APPLICABLE: "Not applicable to the data.",
    ABSENT: "Not run or not measured.",
}


def has_failed(result: Result, measure: str) -> bool:
    if measure in SUMMARIES:
        return result.status != "ok"
    if measure == FIT_SECONDS:
        return result.cell.generation is None
    score = result.cell.scores.get(measure)
    return score.status == "failed" if score else result.cell.status != "ok"


def marks_of(results: Sequence[Result], measure: str) -> str:
    """Returns the marks that one entrant's cells earn in a measure."""
    conditions = {
        FAILED: any(has_failed(result, measure) for result in results),
        GATED: measure == "composite" and any(result.outcome.gated for result in results),
        OTHER_MACHINE: measure == FIT_SECONDS and any(r.cell.timed_elsewhere for r in results),
    }
    return "".join(applicable(conditions))


def exposure_mark(exposure: ExposureTally, mark_untested: bool) -> str:
    shown = exposure.sampled and (mark_untested or exposure.level != "untested")
    return EXPOSURE_MARKS[exposure.level] if shown else ""


def has_finding(exposure: ExposureTally) -> bool:
    return exposure.level != "none" and exposure.sampled > 0


def exposure_entry(exposure: ExposureTally) -> Entry:
    """Gives the level with a count of cells, since the word alone hides how often it occurs."""
    all_untested = exposure.level == "untested" and exposure.cells == exposure.sampled
    if has_finding(exposure) and exposure.sampled > 1 and not all_untested:
        return Entry(exposure.level, f"{exposure.cells}/{exposure.sampled}")
    return Entry(exposure.level)


def footnotes(entries: Iterable[Entry]) -> list[str]:
    used = {sign for entry in entries for sign in (*entry.marks, entry.text)}
    return [f"{sign} {text}" for sign, text in FOOTNOTES.items() if sign in used]


def remarks(by_entrant: Mapping[str, Sequence[str]]) -> list[str]:
    """Joins the sentences about each entrant. Entrants with the same sentences share a line."""
    texts = {name: " ".join(filter(None, sentences)) for name, sentences in by_entrant.items()}
    alike = grouped(texts, texts.__getitem__)
    return [f"{', '.join(names)}: {text}" for text, names in alike.items() if text]

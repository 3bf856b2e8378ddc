"""Why a composite is 0."""

from collections.abc import Sequence
from dataclasses import dataclass

from synthboard.leaderboard.results import Result, grouped
from synthboard.leaderboard.wording import example, listed, sentence
from synthboard.weighting.scheme import Weighting

# A table prints anything less as 0.000.
SHOWN_AS_ZERO = 0.0005
# The cube root in a geometric mean can lift such a pillar to a composite of nearly this.
NEAR_ZERO = 0.1
FAILURES = {"timeout": "timed out", "out_of_memory": "ran out of memory"}
RESCALED = "Scores are rescaled among the entrants, and these come last."


@dataclass(frozen=True)
class ZeroCause:
    # Follows "because", and is the same for cells that are 0 in the same way.
    cause: str
    detail: str = ""


def zero_reason(results: Sequence[Result], weighting: Weighting) -> str:
    """Explains the composites that are 0, or near it for a pillar of 0. Empty if there are none."""
    zeros = [result for result in results if _is_zero(result, weighting)]
    sentences = []
    for cause, own in grouped(zeros, lambda result: _why(result, weighting).cause).items():
        size = "0" if all(r.value("composite") < SHOWN_AS_ZERO for r in own) else "near 0"
        sentences.append(f"The composite is {size}{_extent(own, results)}, because {cause}.")
        sentences.append(example(own[0], lambda result: _why(result, weighting).detail, own))
    return " ".join(filter(None, sentences))


def _is_zero(result: Result, weighting: Weighting) -> bool:
    limit = NEAR_ZERO if _empty_pillars(result, weighting) else SHOWN_AS_ZERO
    return result.value("composite") < limit


def _empty_pillars(result: Result, weighting: Weighting) -> list[str]:
    return [name for name in weighting.weighed if result.value(name) < SHOWN_AS_ZERO]


def _extent(zeros: Sequence[Result], results: Sequence[Result]) -> str:
    if len(results) == 1:
        return ""
    datasets = dict.fromkeys(result.place for result in zeros)
    some = any(result.place not in datasets for result in results)
    where = f", on {listed(datasets)}" if some else ""
    return f" in {len(zeros)} of {len(results)} cells{where}"


def _why(result: Result, weighting: Weighting) -> ZeroCause:
    cell, outcome = result.cell, result.outcome
    if cell.status != "ok":
        return ZeroCause(f"the run {FAILURES.get(cell.status, 'failed')}")
    if outcome.error:
        return ZeroCause(outcome.error.partition(":")[0])
    if outcome.gated:
        values = (f"{name} is {result.value(name):.3g}" for name in outcome.gated)
        return ZeroCause(f"of the gate on {listed(outcome.gated)}", sentence(listed(values)))
    # No way of combining gives less than the lowest pillar, so there is one.
    pillars = _empty_pillars(result, weighting)
    cause = f"{listed(pillars)} {'are' if pillars[1:] else 'is'} 0"
    if weighting.normalise != "none":
        return ZeroCause(cause, RESCALED)
    culprits = {
        name: score.note
        for pillar in pillars
        for name in weighting.weights(pillar, related=True)
        if (score := cell.scores.get(name)) and score.score is not None
        if score.score < SHOWN_AS_ZERO
    }
    # One note is enough: several attacks that score 0 tell the same story.
    name, note = next(((name, note) for name, note in culprits.items() if note), ("", ""))
    joint = f". On {name}: " if len(culprits) > 1 else ": "
    return ZeroCause(cause, sentence(f"It scores 0 on {listed(culprits)}{note and joint}{note}"))

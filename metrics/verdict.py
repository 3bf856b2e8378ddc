"""The one word that says whether a sample gives real people away, and its reason."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from synthboard.metrics.score import Score

Level = Literal["none", "slight", "serious", "untested"]
# By the `exposure` metric's value.
MEASURED: tuple[Level, ...] = ("none", "slight", "serious")
# What was not tested is never shown as safe, and never hides what was found.
MILDEST_FIRST: tuple[Level, ...] = ("none", "untested", "slight", "serious")
NOT_SCORED = "The `exposure` metric was not scored. Add metrics=standard."


@dataclass(frozen=True)
class Verdict:
    level: Level
    reason: str


def verdict_of(scores: Mapping[str, Score]) -> Verdict:
    """From the scores of one cell."""
    score = scores.get("exposure")
    if score is None:
        return Verdict("untested", NOT_SCORED)
    if score.value is None:
        return Verdict("untested", score.note)
    return Verdict(MEASURED[int(score.value)], score.note)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=lambda verdict: MILDEST_FIRST.index(verdict.level))

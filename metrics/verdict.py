"""Exposure: whether a sample gives real people away, why, and whether it may be shared."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from synthboard.metrics.score import Score

Level = Literal["none", "slight", "untested", "serious"]
# What was not tested may be serious, so it is worse than a leak that is known to be slight.
MILDEST_FIRST: tuple[Level, ...] = ("none", "slight", "untested", "serious")
# The `exposure` metric's value is an index into this.
LEVEL_BY_VALUE: tuple[Level, ...] = ("none", "slight", "serious")
NOT_SCORED = "The `exposure` metric was not scored. Add metrics=standard."


@dataclass(frozen=True)
class Answer:
    """The words that answer "May I share this?"."""

    headline: str
    meaning: str
    # The style sheet gives each tone a colour and a sign, so that print without colour keeps it.
    tone: Literal["good", "fair", "open", "bad"]

    @property
    def allows_sharing(self) -> bool:
        return self.tone in ("good", "fair")


ANSWERS: dict[Level, Answer] = {
    "none": Answer(
        "Yes, as far as tested",
        "No test found a sign of who was trained on. That is evidence, not a guarantee.",
        "good",
    ),
    "slight": Answer(
        "Only with care",
        "An attack found a small leak. Weigh it against how sensitive the table is.",
        "fair",
    ),
    "untested": Answer(
        "Don't share: untested", "Nothing shows that these samples are safe to share.", "open"
    ),
    "serious": Answer("Don't share", "Real people can be recognised in the samples.", "bad"),
}


@dataclass(frozen=True)
class Exposure:
    level: Level
    # The evidence, in sentences that quote no real value.
    reason: str

    @property
    def severity(self) -> int:
        return MILDEST_FIRST.index(self.level)

    @property
    def answer(self) -> Answer:
        return ANSWERS[self.level]


def verdict_of(scores: Mapping[str, Score]) -> Exposure:
    """Returns the exposure that one cell's scores show."""
    score = scores.get("exposure")
    if score is not None and score.value is not None:
        return Exposure(LEVEL_BY_VALUE[int(score.value)], score.note)
    reason = NOT_SCORED if score is None else score.note
    finder = leak_finder(scores)
    if finder and finder not in reason:
        reason = f"{finder} found that the samples show which real rows were used. {reason}"
    return Exposure("untested", reason)


def leak_finder(scores: Mapping[str, Score]) -> str:
    """Returns the name of a metric other than `exposure` that found a leak, or an empty string."""
    values = {name: score.value or 0 for name, score in scores.items()}
    if values.get("leak") == 1:
        return "`leak`"
    return "`protection_level`" if values.get("protection_level", 0) < 0 else ""


def worst(exposures: Iterable[Exposure]) -> Exposure:
    return max(exposures, key=lambda exposure: exposure.severity)

"""The outcome of one metric on one cell."""

from dataclasses import dataclass, field
from typing import Literal

ScoreStatus = Literal["ok", "not_applicable", "failed"]
NO_HOLDOUT = "needs held-out real rows"
# Starts the note of a metric that a holdout from another time or place would mislead.
NO_RANDOM_HOLDOUT = f"{NO_HOLDOUT} drawn at random"
# The metric that drops out of the composite, with no note, where a table has no rules.
RULES_METRIC = "rule_violations"
# Starts each warning that a test could have missed a leak.
UNDERPOWERED = "underpowered"


@dataclass(frozen=True)
class Score:
    pillar: str
    status: ScoreStatus
    value: float | None = None
    score: float | None = None
    note: str = ""
    higher_is_better: bool = True
    unit: str = ""
    warnings: list[str] = field(default_factory=list)
    chance: float | None = None
    # A failure's whole message, which may quote real values. Never shared.
    cause: str = ""

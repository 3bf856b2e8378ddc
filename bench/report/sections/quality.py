"""The quality score of one sample, and the uses that no other measurement speaks against."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from synthboard.leaderboard.results import Result
from synthboard.metrics.fidelity.quality_score import USES, grade, suitable_uses
from synthboard.metrics.verdict import Answer
from synthboard.report.advice import has_no_skill
from synthboard.store.records import Cell

# The quality score can't see whether a target is predictable, and barely sees dependence.
ALSO_NEEDS = {
    "machine learning": ("prediction",),
    "statistical analysis": ("dependence", "prediction"),
    "augmentation": ("prediction",),
}
MIN_SCORE = 0.7


@dataclass(frozen=True)
class QualityRating:
    points: int
    # Empty where the verdict, or a sample that teaches nothing, would contradict it.
    grade: str
    parts: list[tuple[str, int]]
    # Use → what speaks against it, if anything. Empty unless the samples may be shared.
    uses: dict[str, str]


def quality_of(
    cell: Cell, parts: pd.DataFrame | None, seeds: Sequence[Result], answer: Answer
) -> QualityRating | None:
    score = cell.scores.get("sqs")
    if score is None or score.value is None:
        return None
    suited = suitable_uses(min(r.value("sqs") for r in seeds if not math.isnan(r.value("sqs"))))
    uses = {use: _objection(use, seeds) if use in suited else "quality is too low" for use in USES}
    named = [
        (f"{row.get('table', '')}: {row['part']}".removeprefix(": "), int(row["value"]))
        for row in ([] if parts is None else parts.to_dict("records"))
    ]
    word = grade(score.value) if answer.allows_sharing and not has_no_skill(cell) else ""
    return QualityRating(int(score.value), word, named, uses if answer.allows_sharing else {})


def _objection(use: str, seeds: Sequence[Result]) -> str:
    """Says which metric speaks against this use, if any does on any seed."""
    needs = ALSO_NEEDS.get(use, ())
    for name in needs:
        found = ((result.cell.scores.get(name), result.cell.seed) for result in seeds)
        scores = [(each.score, seed) for each, seed in found if each and each.score is not None]
        if not scores and name == needs[0]:
            return f"{name} is not measured"
        least, seed = min(scores, default=(MIN_SCORE, 0))
        if least < MIN_SCORE:
            where = f" on seed {seed}" if len(scores) > 1 else ""
            return f"{name} is {least:.2f}{where}"
    return ""

"""Shares out what a composite lacks of 1 among the metrics that cost it those points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from synthboard.leaderboard.results import Result
from synthboard.leaderboard.wording import listed, sentence
from synthboard.statistics.intervals import TINY
from synthboard.weighting.scheme import PILLARS, Weighting

FAILED, GATED = "failed runs", "a closed gate"
# What each metric of the packaged weightings asks, in plain words.
QUESTIONS = {
    "column_fidelity": "Does each column have its real distribution?",
    "dependence": "Do the columns go together as the real ones do?",
    "multivariate_similarity": "Do whole rows mix with real ones?",
    "detection": "Do the rows pass for real with a classifier?",
    "rule_violations": "Do the rows obey the rules that real ones do?",
    "cardinality_fidelity": "Do parents have as many children as real ones?",
    "intertable_dependence": "Do children follow their parents as real ones do?",
    "sqs": "Is the quality score high?",
    "prediction": "Does a model learn as much from the samples as from real rows?",
    "copy_risk": "Are the samples free of exact copies?",
    "near_copy_risk": "Are they free of near copies?",
    "dcr_share": "Are they as close to held-out rows as to training rows?",
    "membership_inference": "Does distance fail to tell who was trained on?",
    "membership_attack": "Does the strongest attack fail to tell who was trained on?",
    FAILED: "A run that fails counts 0.",
    GATED: "A cell that does not pass a gate of the weighting counts 0.",
}


@dataclass(frozen=True)
class PointsLost:
    cause: str
    pillar: str
    question: str
    # Means over seeds. `score` is as the weighting counted it.
    score: float
    lost: float
    # The metric's own account of its worst seed.
    note: str


def loss_shares(
    scores: Mapping[str, float], weights: Mapping[str, float], rule: str
) -> dict[str, float]:
    """Returns each score's share of what their combination lacks. weighing.js does the same."""
    kept = {n: score for n, score in scores.items() if weights.get(n) and not math.isnan(score)}
    if rule == "minimum":
        parts = {name: float(score <= min(kept.values()) + TINY) for name, score in kept.items()}
    elif rule == "geometric":
        parts = {name: -weights[name] * math.log(max(score, TINY)) for name, score in kept.items()}
    else:
        parts = {name: weights[name] * (1 - score) for name, score in kept.items()}
    total = sum(parts.values())
    return {name: part / total for name, part in parts.items() if part > 0}


def metric_shares(result: Result, weighting: Weighting, pillar: str) -> dict[str, float]:
    weights = weighting.weights(pillar, related=True)
    return loss_shares(result.outcome.counted, weights, weighting.combine[pillar])


def zeroed_by(result: Result) -> str:
    if result.status != "ok":
        return FAILED
    return GATED if result.outcome.gated else ""


def losses(results: Sequence[Result], weighting: Weighting) -> list[PointsLost]:
    """Returns the losses over one entrant's seeds on one dataset, the largest first."""
    rated = [_points_lost(r, weighting) for r in results if not math.isnan(r.value("composite"))]
    pillars = {name: p for p in PILLARS for name in weighting.weights(p, related=True)}
    found = []
    for cause in (*pillars, FAILED, GATED):
        counted = (result.outcome.counted.get(cause, math.nan) for result in results)
        scores = [score for score in counted if not math.isnan(score)]
        if scores or any(zeroed_by(result) == cause for result in results):
            score = fmean(scores) if scores else math.nan
            lost = fmean(points.get(cause, 0) for points in rated) if rated else math.nan
            pillar, question = pillars.get(cause, ""), QUESTIONS.get(cause, "")
            found.append(PointsLost(cause, pillar, question, score, lost, _note(cause, results)))
    return sorted(found, key=lambda loss: (-round(loss.lost, 9) if rated else 0, loss.cause))


def _points_lost(result: Result, weighting: Weighting) -> dict[str, float]:
    if cause := zeroed_by(result):
        return {cause: 1.0}
    shares = loss_shares(result.outcome.pillars, weighting.pillars, weighting.combine["pillars"])
    lost: dict[str, float] = {}
    for pillar, share in shares.items():
        for name, part in metric_shares(result, weighting, pillar).items():
            lost[name] = lost.get(name, 0) + (1 - result.value("composite")) * share * part
    return lost


def _note(metric_id: str, results: Sequence[Result]) -> str:
    """Quotes the worst seed's note, if it has a figure in real units or explains a poor score."""
    if metric_id == GATED:
        return f"Not passed: {listed(sorted({n for r in results for n in r.outcome.gated}))}."
    by_seed = [(result.cell.seed, result.cell.scores.get(metric_id)) for result in results]
    scored = [(seed, score) for seed, score in by_seed if score and score.score is not None]
    if not scored:
        return ""
    seed, score = min(scored, key=lambda pair: pair[1].score or 0)
    if not score.note or not (score.unit or (score.score or 0) < 0.5):
        return ""
    return sentence(f"On seed {seed}: {score.note}")

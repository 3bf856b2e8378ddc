"""From the scores of a cell to its pillars and composite."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from synthboard.metrics.score import NO_HOLDOUT, Score
from synthboard.tabular.encoding import Floats
from synthboard.weighting.scheme import PILLARS, Weighting

Scores = Mapping[str, Score]


@dataclass(frozen=True)
class CompositeScore:
    """A cell's pillars and composite under one weighting. NaN stands for one that it lacks."""

    pillars: dict[str, float]
    composite: float
    # Why a metric that the composite needs is missing; the cell then counts 0.
    error: str = ""
    # The gates that it didn't pass; the cell then counts 0, and keeps its pillars.
    gated: tuple[str, ...] = ()
    # Each metric of a pillar, with its score as it counted: after any normalisation.
    counted: dict[str, float] = field(default_factory=dict)


def combine(values: ArrayLike, weights: ArrayLike, rule: str) -> Floats:
    """Combines along the last axis. NaN drops out with its weight; nothing left gives NaN."""
    scores = np.asarray(values, float)
    shares = np.where(np.isnan(scores), 0.0, np.asarray(weights, float))
    total = shares.sum(axis=-1)
    counted = np.where(shares > 0, scores, 1.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        if rule == "minimum":
            result = counted.min(axis=-1, initial=1.0)
        elif rule == "geometric":
            result = np.exp((shares * np.log(counted)).sum(axis=-1) / total)
        else:
            result = (shares * counted).sum(axis=-1) / total
    return np.where(total > 0, result, np.nan)


def composite_of(scores: Scores, weighting: Weighting) -> float | None:
    """The composite of one set of scores on its own; None where there is none.

    There are no other entrants to normalise against, so the scores count as they are.
    """
    composite = composite_scores([scores], [True], replace(weighting, normalise="none"))[
        0
    ].composite
    return None if math.isnan(composite) else composite


def composite_scores(
    cells: Sequence[Scores], ranked: Sequence[bool], weighting: Weighting
) -> list[CompositeScore]:
    """Scores the cells of one dataset and seed. Any normalisation is against the `ranked` ones."""
    related = is_related(cells, weighting)
    dropped = inapplicable(cells, weighting)
    needed = [name for name in weighting.metric_ids(related) if name not in dropped]
    weighted = weighting.weighted_ids(related)
    errors = [_error(scores, needed, weighted) for scores in cells]
    failed = np.array([bool(error) for error in errors])
    peers = np.array(ranked) if any(ranked) else np.ones(len(cells), bool)
    pillars = np.empty((len(cells), len(PILLARS)))
    counted: list[dict[str, float]] = [{} for _ in cells]
    for position, pillar in enumerate(PILLARS):
        weights = {n: w for n, w in weighting.weights(pillar, related).items() if n not in dropped}
        raw = np.array([[_score(scores, name) for name in weights] for scores in cells], float)
        raw[failed] = np.nan
        scaled = _normalised(raw, peers, weighting.normalise)
        for own, values in zip(counted, scaled.tolist(), strict=True):
            own.update(zip(weights, values, strict=True))
        combined = combine(scaled, list(weights.values()), weighting.combine[pillar])
        pillars[:, position] = np.where(np.isnan(raw).any(axis=1), np.nan, combined)
    composites = combine(pillars, list(weighting.pillars.values()), weighting.combine["pillars"])
    results = []
    for scores, row, composite, error, own in zip(
        cells, pillars, composites, errors, counted, strict=True
    ):
        gated = () if error else _closed_gates(scores, weighting, dropped)
        if lacks_holdout(dropped, weighting):
            composite = math.nan
        elif error or (gated and not math.isnan(composite)):
            composite = 0.0
        named = dict(zip(PILLARS, row.tolist(), strict=True))
        results.append(CompositeScore(named, float(composite), error, gated, own))
    return results


def is_related(cells: Sequence[Scores], weighting: Weighting) -> bool:
    found = (scores.get(name) for scores in cells for name in weighting.related)
    return any(score and score.status != "not_applicable" for score in found)


def inapplicable(cells: Sequence[Scores], weighting: Weighting) -> dict[str, str]:
    """The scheme's metrics that drop out for all these cells, with the reasons."""
    related = is_related(cells, weighting)
    ids = [name for pillar in PILLARS for name in weighting.weights(pillar, related)]
    return {
        name: score.note
        for name in (*ids, *weighting.gates)
        for scores in cells
        if (score := scores.get(name)) and score.status == "not_applicable"
    }


def lacks_holdout(dropped: Mapping[str, str], weighting: Weighting) -> bool:
    """Whether privacy counts and could not be measured, in which case there is no composite."""
    privacy = weighting.metrics["privacy"] if weighting.pillars["privacy"] else {}
    return any(NO_HOLDOUT in dropped.get(name, "") for name in (*privacy, *weighting.gates))


def _score(scores: Scores, name: str) -> float | None:
    return scores[name].score if name in scores else None


def _error(scores: Scores, needed: Sequence[str], weighted: Sequence[str]) -> str:
    for name in needed:
        if name not in scores:
            return f"{name} has not been scored"
        if scores[name].status == "failed":
            return f"{name} failed: {scores[name].note}"
        if name in weighted and scores[name].score is None:
            return f"{name} has no score to weigh"
    return ""


def _closed_gates(
    scores: Scores, weighting: Weighting, dropped: Mapping[str, str]
) -> tuple[str, ...]:
    return tuple(
        name
        for name, gate in weighting.gates.items()
        if name not in dropped and not gate.min <= (scores[name].value or 0.0) <= gate.max
    )


def _normalised(raw: Floats, peers: np.ndarray, method: str) -> Floats:
    """Each column on [0, 1] against the peers' rows. A failed row, all NaN, is the worst."""
    if method == "none":
        return raw
    if method == "minmax":
        low = np.fmin.reduce(raw[peers], axis=0)
        high = np.fmax.reduce(raw[peers], axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            scaled = np.clip((raw - low) / (high - low), 0, 1)
        return np.asarray(np.where(high > low, scaled, ~(raw < high)))
    scores = np.nan_to_num(raw, nan=-1.0)
    beaten = (np.sign(scores[:, None] - scores[peers]) + 1).sum(axis=1) / 2
    # A peer has tied with itself, which is no contest.
    rivals = (peers.sum() - peers)[:, None]
    shares = (beaten - peers[:, None] / 2) / np.maximum(rivals, 1)
    return np.asarray(np.where(rivals > 0, shares, 1.0))

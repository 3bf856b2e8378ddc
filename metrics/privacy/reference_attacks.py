"""Three published attacks that set the samples against a reference of other real rows.

Half of the holdout is that reference, and the other half is the control group.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.risk import auc_risk
from synthboard.metrics.searches import independent_rows, rows_of
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.features import Features
from synthboard.metrics.tools.rows import sample
from synthboard.tabular.distinct import stack
from synthboard.tabular.encoding import Floats

Points = NDArray[np.float32]
MOST_TARGETS, MOST_REFERENCES, MOST_SYNTHETIC = 1500, 3000, 50_000
MOST_CATEGORIES = 50
MOST_VALUES = 20_000_000
DISTANCES_AT_ONCE = 2_000_000
DPI_NEIGHBOURS, LRA_NEIGHBOURS = 20, 200


@metric(pillar="privacy", version=2, higher_is_better=False, needs_random_holdout=True, roles=())
def domias(tables: Tables) -> Measurement:
    """The density of the samples at a row, over that of the reference."""
    return _measured(tables, "DOMIAS", lambda seen: seen.log_density_ratio)


@metric(pillar="privacy", version=2, higher_is_better=False, needs_random_holdout=True, roles=())
def dpi(tables: Tables) -> Measurement:
    """Among a row's nearest in the samples and the reference, how many are samples."""
    return _measured(tables, "DPI", lambda seen: seen.synthetic_neighbours)


@metric(pillar="privacy", version=2, higher_is_better=False, needs_random_holdout=True, roles=())
def gen_lra(tables: Tables) -> Measurement:
    """How much likelier the samples near a row become once it joins the reference."""
    return _measured(tables, "Gen-LRA", lambda seen: seen.influence)


@dataclass(frozen=True, eq=False)
class Seen:
    """Each attack's score of each target. They share the distances, which cost most."""

    log_density_ratio: Floats
    synthetic_neighbours: Floats
    influence: Floats


def attack_scores(targets: Points, synthetic: Points, reference: Points) -> Seen:
    width, own_width = (_bandwidth(*each.shape) for each in (reference, synthetic))
    # The reference's unscaled density at each synthetic row.
    crowding = _in_blocks(lambda p: _log_sum(_squared(p, reference), width), synthetic, reference)

    def score(points: Points) -> Floats:
        to_made, to_real = _squared(points, synthetic), _squared(points, reference)
        ratio = _log_sum(to_made, own_width) - _log_sum(to_real, width)
        near = np.argpartition(to_made, min(LRA_NEIGHBOURS, len(synthetic)) - 1)[:, :LRA_NEIGHBOURS]
        to_near = np.take_along_axis(to_made, near, axis=1)
        influence = np.logaddexp(0, -to_near / (2 * width**2) - crowding[near]).sum(axis=1)
        pooled = np.concatenate([to_near, to_real], axis=1)
        count = min(DPI_NEIGHBOURS, pooled.shape[1])
        reach = np.partition(pooled, count - 1)[:, [count - 1]]
        # Rows that tie for the last place all count.
        share = (to_near <= reach).sum(axis=1) / (pooled <= reach).sum(axis=1)
        return np.column_stack([ratio, share, influence])

    return Seen(*_in_blocks(score, targets, synthetic).T)


def _measured(tables: Tables, name: str, scores: Callable[[Seen], Floats]) -> Measurement:
    members, seen = tables.shared("published attacks", lambda: _attacked(tables))
    risk = auc_risk(name, *np.split(scores(seen), [members]))
    return risk.measurement(1 - abs(risk.proven), risk.facts["auc"], chance=0.5)


def _attacked(tables: Tables) -> tuple[int, Seen]:
    held = independent_rows(tables, "holdout")
    if len(held) < 4:
        raise NotApplicable("needs four held-out rows")
    controls, reference = (
        rows_of(tables, "holdout").take(half) for half in np.array_split(held, 2)
    )
    members = rows_of(tables, "train").take(independent_rows(tables, "train")[:MOST_TARGETS])
    targets = stack(members, controls.take(np.arange(min(len(controls), MOST_TARGETS))))
    # Fitted to all real rows, or the scales would tell the training rows apart.
    features = Features(rows_of(tables, "real"), tables.encoded.encoding.sizes, MOST_CATEGORIES)
    made = sample(tables, "synthetic", MOST_SYNTHETIC)
    asking, synthetic, real = (
        features.one_hot(each, list(range(len(features)))).astype(np.float32)
        for each in (targets, made, reference)
    )
    used = np.unique(np.concatenate([each.indices for each in (asking, synthetic, real)]))
    parts = asking, synthetic[: MOST_VALUES // len(used)], real[:MOST_REFERENCES]
    return len(members), attack_scores(*(part[:, used].toarray() for part in parts))


def _bandwidth(rows: int, columns: int) -> float:
    """Silverman's, alike in all directions, since one-hot columns make a covariance singular."""
    return float((rows * (columns + 2) / 4) ** (-1 / (columns + 4)))


def _squared(points: Points, others: Points) -> Points:
    squared = points @ (-2 * others.T)
    squared += np.vecdot(others, others)
    squared += np.vecdot(points, points)[:, None]
    return np.asarray(squared)


def _log_sum(squared: Points, width: float) -> Floats:
    """The logarithm of each line's summed Gaussian kernels."""
    least, scale = squared.min(axis=1, keepdims=True), np.float32(1 / (2 * width**2))
    # Tiny numbers are slow, and add nothing.
    kernels = np.exp(((least - squared) * scale).clip(min=-60))
    return np.asarray(np.log(kernels.sum(axis=1)) - least[:, 0] * scale, np.float64)


def _in_blocks(work: Callable[[Points], Floats], points: Points, against: Points) -> Floats:
    step = max(DISTANCES_AT_ONCE // len(against), 16)
    return np.concatenate([work(points[at : at + step]) for at in range(0, len(points), step)])

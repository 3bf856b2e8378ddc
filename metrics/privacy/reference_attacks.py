"""Three published attacks that set the samples against a reference of other real rows.

Half of the holdout is that reference, and the other half is the control group.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.risk import auc_risk
from synthboard.metrics.searches import independent_rows, rows_of
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools.features import Features
from synthboard.metrics.tools.rows import sample
from synthboard.tabular.distinct import stack
from synthboard.tabular.encoding import Float32s, Floats

MAX_TARGETS, MAX_REFERENCES, MAX_SYNTHETIC = 1500, 3000, 50_000
MAX_CATEGORIES = 50
MAX_VALUES = 20_000_000
DISTANCES_AT_ONCE = 2_000_000
DPI_NEIGHBOURS, LRA_NEIGHBOURS = 20, 200


@metric(pillar="privacy", version=2, higher_is_better=False, needs_random_holdout=True, roles=())
def domias(tables: Tables) -> Measurement:
    """Measures the AUC of DOMIAS, which compares the samples' density with the reference's."""
    return _measure_attack(tables, "DOMIAS", "log_density_ratio")


@metric(pillar="privacy", version=2, higher_is_better=False, needs_random_holdout=True, roles=())
def dpi(tables: Tables) -> Measurement:
    """Measures the AUC of the Data Plagiarism Index: the samples' share of a row's neighbours."""
    return _measure_attack(tables, "DPI", "synthetic_neighbours")


@metric(pillar="privacy", version=2, higher_is_better=False, needs_random_holdout=True, roles=())
def gen_lra(tables: Tables) -> Measurement:
    """Measures the AUC of Gen-LRA: how much likelier a row makes the samples near it."""
    return _measure_attack(tables, "Gen-LRA", "influence")


class AttackScores(NamedTuple):
    """Each attack's score for each target. The attacks share the distances, which cost most."""

    log_density_ratio: Floats
    synthetic_neighbours: Floats
    influence: Floats


def attack_scores(targets: Float32s, synthetic: Float32s, reference: Float32s) -> AttackScores:
    width, own_width = (_bandwidth(*each.shape) for each in (reference, synthetic))
    # The reference's unscaled density at each synthetic row.
    reference_density = _in_blocks(
        lambda p: _log_kernel_sums(_squared_distances(p, reference), width), synthetic, reference
    )

    def score(points: Float32s) -> Floats:
        to_sample = _squared_distances(points, synthetic)
        to_real = _squared_distances(points, reference)
        ratio = _log_kernel_sums(to_sample, own_width) - _log_kernel_sums(to_real, width)
        near = np.argpartition(to_sample, min(LRA_NEIGHBOURS, len(synthetic)) - 1)[
            :, :LRA_NEIGHBOURS
        ]
        to_near = np.take_along_axis(to_sample, near, axis=1)
        influence = np.logaddexp(0, -to_near / (2 * width**2) - reference_density[near]).sum(axis=1)
        pooled = np.concatenate([to_near, to_real], axis=1)
        count = min(DPI_NEIGHBOURS, pooled.shape[1])
        radius = np.partition(pooled, count - 1)[:, [count - 1]]
        # Rows that tie for the last place all count.
        share = (to_near <= radius).sum(axis=1) / (pooled <= radius).sum(axis=1)
        return np.column_stack([ratio, share, influence])

    return AttackScores(*_in_blocks(score, targets, synthetic).T)


def _measure_attack(tables: Tables, name: str, field: str) -> Measurement:
    members, results = _run_attacks(tables)
    risk = auc_risk(name, *np.split(getattr(results, field), [members]))
    return risk.measurement(1 - abs(risk.proven), risk.facts["auc"], chance=0.5)


@once_per_cell
def _run_attacks(tables: Tables) -> tuple[int, AttackScores]:
    held = independent_rows(tables, "holdout")
    if len(held) < 4:
        raise NotApplicable("needs four held-out rows")
    controls, reference = (
        rows_of(tables, "holdout").take(half) for half in np.array_split(held, 2)
    )
    members = rows_of(tables, "train").take(independent_rows(tables, "train")[:MAX_TARGETS])
    targets = stack(members, controls.take(np.arange(min(len(controls), MAX_TARGETS))))
    # Fitted to all real rows, or the scales would tell the training rows apart.
    features = Features(rows_of(tables, "real"), tables.encoded.encoding.sizes, MAX_CATEGORIES)
    sampled = sample(tables, "synthetic", MAX_SYNTHETIC)
    queries, synthetic, real = (
        features.one_hot(each, list(range(len(features)))).astype(np.float32)
        for each in (targets, sampled, reference)
    )
    used = np.unique(np.concatenate([each.indices for each in (queries, synthetic, real)]))
    parts = queries, synthetic[: MAX_VALUES // len(used)], real[:MAX_REFERENCES]
    return len(members), attack_scores(*(part[:, used].toarray() for part in parts))


def _bandwidth(rows: int, columns: int) -> float:
    """Applies Silverman's rule alike in all directions, as one-hot covariances are singular."""
    return float((rows * (columns + 2) / 4) ** (-1 / (columns + 4)))


def _squared_distances(points: Float32s, others: Float32s) -> Float32s:
    squared = points @ (-2 * others.T)
    squared += np.vecdot(others, others)
    squared += np.vecdot(points, points)[:, None]
    return np.asarray(squared)


def _log_kernel_sums(squared: Float32s, width: float) -> Floats:
    least, scale = squared.min(axis=1, keepdims=True), np.float32(1 / (2 * width**2))
    # Tiny numbers are slow, and add nothing.
    kernels = np.exp(((least - squared) * scale).clip(min=-60))
    return np.asarray(np.log(kernels.sum(axis=1)) - least[:, 0] * scale, np.float64)


def _in_blocks(work: Callable[[Float32s], Floats], points: Float32s, against: Float32s) -> Floats:
    step = max(DISTANCES_AT_ONCE // len(against), 16)
    return np.concatenate([work(points[at : at + step]) for at in range(0, len(points), step)])

"""Measures how alike one column, or one pair of columns, is in two tables."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from synthboard.metrics.tools import bins
from synthboard.metrics.tools.bins import CodedColumn
from synthboard.metrics.tools.joint import joint_similarity
from synthboard.metrics.tools.matrices import pearson_matrix
from synthboard.tabular.encoding import Encoded, Flags, Floats

BINS = 10
# SDMetrics rounds away floating-point noise, which equal numbers need.
DECIMALS = 14
# Outside these magnitudes that rounding would erase a column, or do nothing.
ROUNDED_MAGNITUDES = (1e-6, 1e12)


def ks_similarity(real: Floats, synthetic: Floats) -> float:
    """Returns 1 minus the largest gap between two empirical CDFs. Neither may hold NaN."""
    if not len(synthetic):
        return 0.0
    real, synthetic = np.sort(real), np.sort(synthetic)
    if ROUNDED_MAGNITUDES[0] < max(-real[0], real[-1]) < ROUNDED_MAGNITUDES[1]:
        with np.errstate(over="ignore"):
            real, synthetic = real.round(DECIMALS), synthetic.round(DECIMALS)
    # The real CDF is flat between its steps, so the gap peaks just before or at one of them.
    starts = np.flatnonzero(np.append(True, real[1:] != real[:-1]))
    steps, heights = real[starts], np.append(starts, len(real)) / len(real)
    before = heights[:-1] - synthetic.searchsorted(steps, "left") / len(synthetic)
    at = heights[1:] - synthetic.searchsorted(steps, "right") / len(synthetic)
    return float(1 - max(np.abs(before).max(), np.abs(at).max()))


def trend_matrix(
    real: Encoded,
    synthetic: Encoded,
    sizes: Sequence[int],
    wanted: Flags | None = None,
) -> Floats:
    """Returns each pair's similarity, over the numeric columns and then the categorical ones.

    NaN where a pair is not `wanted`, or is of two numerics of which a real one is constant.
    """
    numeric, count = len(real.numbers), len(real.numbers) + len(real.codes)
    wanted = ~np.eye(count, dtype=bool) if wanted is None else wanted
    scores = np.full((count, count), np.nan)
    if len(real.codes):
        cells = bins.binned(real, synthetic, sizes, partial(bins.equal_width_edges, bins=BINS))
        scores = joint_similarities(*cells, wanted & pairs_with_a_categorical(numeric, count))
    scores[:numeric, :numeric] = correlation_similarity(
        *correlations(real, synthetic, pearson_matrix)
    )
    return np.where(wanted, scores, np.nan)


def correlations(
    real: Encoded, synthetic: Encoded, matrix_of: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    """Returns both correlation matrices. A constant or empty synthetic column correlates 0."""
    return matrix_of(real.numbers), np.nan_to_num(matrix_of(synthetic.numbers))


def correlation_similarity(real: Floats, synthetic: Floats) -> Floats:
    return 1 - np.abs(real - synthetic) / 2


def pairs_with_a_categorical(numeric: int, count: int) -> Flags:
    categorical = np.arange(count) >= numeric
    return categorical[:, None] | categorical


def joint_similarities(
    real: Sequence[CodedColumn], synthetic: Sequence[CodedColumn], wanted: Flags
) -> Floats:
    scores = np.full(wanted.shape, np.nan)
    for a, b in np.argwhere(np.triu(wanted, 1)).tolist():
        similarity = joint_similarity((real[a], real[b]), (synthetic[a], synthetic[b]))
        scores[a, b] = scores[b, a] = similarity
    return scores

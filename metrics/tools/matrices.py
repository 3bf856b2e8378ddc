"""Matrices of association between columns. An entry is NaN where a column does not vary."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import scipy

from synthboard.metrics.tools.bins import CodedColumn, coded_categories
from synthboard.metrics.tools.columns import rescale
from synthboard.metrics.tools.joint import Crosstab, crosstab
from synthboard.tabular.encoding import Encoded, Flags, Floats, Ints

# A variance this far below its sum of squares has lost too many digits to be used.
ILL_CONDITIONED = 1e-5


def pearson_matrix(numbers: Floats) -> Floats:
    """Correlates the rows of a (columns, rows) array, each pair where it has both values."""
    values, known = _centred(numbers)
    products = values @ values.T
    if known.all():
        return _correlation(products, products.diagonal()[:, None])
    weights = known.astype(float)
    counts = np.maximum(weights @ weights.T, 1)
    sums, squares = values @ weights.T, values**2 @ weights.T
    variances = squares - sums**2 / counts
    matrix = _correlation(products - sums * sums.T / counts, variances)
    for a, b in np.argwhere(variances < ILL_CONDITIONED * squares):
        both = known[a] & known[b]
        matrix[a, b] = matrix[b, a] = pearson_matrix(numbers[[a, b]][:, both])[0, 1]
    return matrix


def spearman_matrix(numbers: Floats) -> Floats:
    """Is like `pearson_matrix`, on the ranks among the rows where a pair has both values."""
    known = ~np.isnan(numbers)
    levels = [np.unique(values, return_inverse=True)[1] for values in numbers]
    matrix = pearson_matrix(np.array([mid_ranks(each) for each in levels]).reshape(numbers.shape))
    has_missing = np.asarray(~known.all(axis=1))
    for a, b in np.argwhere(np.triu(has_missing[:, None] | has_missing)):
        both = known[a] & known[b]
        ranks = np.array([mid_ranks(levels[a][both]), mid_ranks(levels[b][both])])
        matrix[a, b] = matrix[b, a] = pearson_matrix(ranks)[0, 1]
    return matrix


def cramers_v(table: Crosstab) -> tuple[float, float]:
    """Returns Cramér's V twice, since it is the same in both directions."""
    freedom = min(table.shape) - 1
    value = min(table.phi_squared() / freedom, 1) ** 0.5 if freedom > 0 else np.nan
    return value, value


def theils_u(table: Crosstab) -> tuple[float, float]:
    """Returns the share of the first column's entropy that the second explains, and the reverse."""
    if min(table.shape) < 2:
        return np.nan, np.nan
    rows = table.counts.sum()
    first, second, both = (
        -table.counts @ np.log(counts / rows)
        for counts in (table.first_totals, table.second_totals, table.counts)
    )
    shared = first + second - both
    return shared / first, shared / second


def association_matrix(
    table: Encoded,
    sizes: Sequence[int],
    between_categories: Callable[[Crosstab], tuple[float, float]] = cramers_v,
) -> Floats:
    """Returns the associations between all columns, the numeric ones first.

    Pearson's r between numerics, and the correlation ratio between one of each kind.
    """
    cells = coded_categories(table, sizes)
    nominal = np.diag([1.0 if np.ptp(column.codes) else np.nan for column in cells])
    for a, b in combinations(range(len(cells)), 2):
        nominal[a, b], nominal[b, a] = between_categories(crosstab(cells[a], cells[b]))
    ratios = _correlation_ratios(cells, table.numbers)
    return np.block([[pearson_matrix(table.numbers), ratios.T], [ratios, nominal]])


def _correlation_ratios(cells: Sequence[CodedColumn], numbers: Floats) -> Floats:
    """Returns the correlation ratio of each categorical column with each numeric one."""
    values, known = _centred(numbers)
    totals = np.einsum("ij,ij->i", values, values)
    values, weights = np.ascontiguousarray(values.T), np.ascontiguousarray(known.T, float)
    ones, starts = np.ones(len(values)), np.arange(len(values) + 1, dtype=np.int32)
    ratios = np.full((len(cells), len(numbers)), np.nan)
    for column, row in zip(cells, ratios, strict=True):
        members = scipy.sparse.csc_array(
            (ones, column.codes, starts), shape=(column.size, len(values))
        )
        counts = members @ weights
        between = ((members @ values) ** 2 / np.maximum(counts, 1)).sum(axis=0)
        varies = (totals > 0) & (np.count_nonzero(counts, axis=0) > 1)
        np.divide(between, totals, out=row, where=varies)
    return np.asarray(np.sqrt(np.minimum(ratios, 1)))


def _centred(numbers: Floats) -> tuple[Floats, Flags]:
    """Returns each column centred and divided by its range (0 if missing), and what is known."""
    low = np.fmin.reduce(numbers, axis=1, initial=np.nan, keepdims=True)
    high = np.fmax.reduce(numbers, axis=1, initial=np.nan, keepdims=True)
    values, missing = rescale(numbers, low, high), np.isnan(numbers)

    values[missing] = 0
    known = ~missing
    values -= values.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
    values[missing] = 0
    return values, known


def _correlation(covariances: Floats, variances: Floats) -> Floats:
    spreads = np.sqrt(np.where(variances > 0, variances, np.nan))
    return np.asarray(np.clip(covariances / (spreads * spreads.T), -1, 1))


def mid_ranks(levels: Ints) -> Floats:
    """Returns ranks from ½, ties sharing their mean, given each value's sorted code."""
    counts = np.bincount(levels)
    return np.asarray((counts.cumsum() - counts / 2)[levels])


def ranks(values: Floats) -> Floats:
    return mid_ranks(np.unique(values, return_inverse=True)[1])

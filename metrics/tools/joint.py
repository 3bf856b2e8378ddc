"""Counts joint tables of categories, in memory that grows with the rows and not with the cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray

from synthboard.metrics.tools.bins import CodedColumn
from synthboard.metrics.tools.columns import Counts

# Up to this many cells a row, counting into a full table beats sorting.
DENSE_CELLS_PER_ROW = 8


@dataclass(frozen=True, eq=False)
class Crosstab:
    """The occupied cells of two columns, each with the totals of its row and its column."""

    counts: Counts
    first_totals: Counts
    second_totals: Counts
    # How many categories of each column occur.
    shape: tuple[int, int]

    def phi_squared(self) -> float:
        """Returns Pearson's χ² divided by the number of rows."""
        terms = (self.counts / self.first_totals) * (self.counts / self.second_totals)
        return max(float(terms.sum()) - 1, 0.0)

    def chi_squared(self) -> tuple[float, int]:
        """Returns Pearson's χ² and its degrees of freedom."""
        return self.phi_squared() * self.counts.sum(), (self.shape[0] - 1) * (self.shape[1] - 1)


def crosstab(first: CodedColumn, second: CodedColumn) -> Crosstab:
    keys = _cell_numbers((first, second))
    if first.size * second.size <= DENSE_CELLS_PER_ROW * len(keys):
        counts = np.bincount(keys)
        cells = counts.nonzero()[0]
        counts = counts[cells]
    else:
        cells, counts = np.unique(keys, return_counts=True)
    rows, columns = np.divmod(cells, second.size)
    row_totals = np.bincount(rows, counts).astype(np.intp)
    column_totals = np.bincount(columns, counts).astype(np.intp)
    shape = int(np.count_nonzero(row_totals)), int(np.count_nonzero(column_totals))
    return Crosstab(counts, row_totals[rows], column_totals[columns], shape)


def joint_counts(
    real: Sequence[CodedColumn], synthetic: Sequence[CodedColumn]
) -> tuple[Counts, Counts]:
    """Returns the two tables' counts, cell by cell, over one to three columns."""
    first, second = _cell_numbers(real), _cell_numbers(synthetic)
    size = prod(column.size for column in real)
    if size > DENSE_CELLS_PER_ROW * (len(first) + len(second)):
        cells, keys = np.unique(np.concatenate([first, second]), return_inverse=True)
        first, second, size = keys[: len(first)], keys[len(first) :], len(cells)
    return np.bincount(first, minlength=size), np.bincount(second, minlength=size)


def joint_similarity(real: Sequence[CodedColumn], synthetic: Sequence[CodedColumn]) -> float:
    """Returns 1 minus the total variation distance between the two joint tables."""
    first, second = joint_counts(real, synthetic)
    real_rows, synthetic_rows = len(real[0].codes), len(synthetic[0].codes)
    # Whole numbers, so that equal tables give exactly 1.
    overlap = np.minimum(first * synthetic_rows, second * real_rows).sum()
    return int(overlap) / max(real_rows * synthetic_rows, 1)


def _cell_numbers(columns: Sequence[CodedColumn]) -> NDArray[np.intp]:
    keys = columns[0].codes.astype(np.intp)
    for column in columns[1:]:
        keys *= column.size
        keys += column.codes
    return keys

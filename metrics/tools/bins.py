"""Cuts numeric columns into bins, so that they can be counted like categories."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from synthboard.metrics.tools.columns import without_nan
from synthboard.tabular.encoding import Codes, Encoded, Floats


@dataclass(frozen=True, eq=False)
class CodedColumn:
    """One column as codes below `size`, where missing has a code of its own."""

    codes: Codes
    size: int


def equal_width_edges(values: Floats, bins: int = 10) -> Floats:
    """Returns inner edges for `cut`. A value on an edge belongs to the bin above it."""
    values = without_nan(values)
    if not len(values):
        return values
    low, high = values.min(), values.max()
    if low == high:
        return np.array([low, np.nextafter(low, np.inf)])
    return 2 * np.linspace(low / 2, high / 2, bins + 1)[1:-1]


def quantile_edges(values: Floats, bins: int) -> Floats:
    """Returns inner edges for `cut`. A value on a quantile belongs to the bin below it.

    A value so common that it is several quantiles gets a bin to itself.
    """
    values = np.sort(without_nan(values))
    if not len(values):
        return values
    quantiles = np.quantile(values, np.arange(1, bins) / bins)
    repeated = quantiles[1:][quantiles[1:] == quantiles[:-1]]
    return np.union1d(np.nextafter(quantiles, np.inf), repeated)


def cut(values: Floats, edges: Floats) -> CodedColumn:
    """Bins values. A bin holds its lower edge, the outer two are open, and missing comes last."""
    codes = np.zeros(len(values), np.int16)
    # For a few edges, comparing with each is several times faster than a binary search.
    for edge in edges:
        codes += values >= edge
    codes[np.isnan(values)] = len(edges) + 1
    return CodedColumn(codes.astype(np.int32), len(edges) + 2)


def coded_categories(table: Encoded, sizes: Sequence[int]) -> list[CodedColumn]:
    return [CodedColumn(codes, size) for codes, size in zip(table.codes, sizes, strict=True)]


def binned(
    real: Encoded, synthetic: Encoded, sizes: Sequence[int], edges_of: Callable[[Floats], Floats]
) -> tuple[list[CodedColumn], list[CodedColumn]]:
    """Returns both tables' numeric columns cut at the real edges, then their categorical ones."""
    edges = [edges_of(values) for values in real.numbers]

    def cells(table: Encoded) -> list[CodedColumn]:
        return [*map(cut, table.numbers, edges), *coded_categories(table, sizes)]

    return cells(real), cells(synthetic)

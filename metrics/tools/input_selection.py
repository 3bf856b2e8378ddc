"""Chooses the columns that a small model learns from, so that its cost is bounded at any width."""

import numpy as np

from synthboard.metrics.tools.bins import CodedColumn, cut, quantile_edges
from synthboard.metrics.tools.joint import crosstab
from synthboard.tabular.encoding import Encoded, Floats

BINS = 6


def most_associated(
    table: Encoded, columns: list[int], labels: Floats, classes: int, count: int
) -> list[int]:
    """Returns the `count` columns most associated with the labels, in their own order.

    It reads only the rows that the model will learn from, so it can't flatter a test on others.
    """
    if len(columns) <= count or not len(labels):
        return columns
    target = CodedColumn(labels.astype(np.int32), classes) if classes else _binned(labels)
    strengths = np.array([_z_score(_coded(table, column), target) for column in columns])
    return [columns[place] for place in np.sort(np.argsort(-strengths, kind="stable")[:count])]


def _z_score(column: CodedColumn, target: CodedColumn) -> float:
    """Returns Pearson's χ² in standard deviations above what chance gives a table of its shape."""
    statistic, freedom = crosstab(column, target).chi_squared()
    return float((statistic - freedom) / np.sqrt(2 * freedom)) if freedom else -np.inf


def _coded(table: Encoded, column: int) -> CodedColumn:
    if column < len(table.numbers):
        return _binned(table.numbers[column])
    codes = table.codes[column - len(table.numbers)]
    return CodedColumn(codes, int(codes.max()) + 1)


def _binned(values: Floats) -> CodedColumn:
    return cut(values, quantile_edges(values, BINS))

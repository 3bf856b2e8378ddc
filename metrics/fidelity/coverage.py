"""Metrics of whether synthetic values reach as far as the real ones, and no farther."""

import numpy as np

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools import columns
from synthboard.metrics.tools.summary import column_mean


@metric(pillar="fidelity", roles=())
def category_coverage(tables: Tables) -> Measurement:
    """Measures the share of each column's real categories that the synthetic rows have."""
    values = {
        name: float(np.mean(synthetic[real > 0] > 0))
        for name, (real, synthetic) in columns.category_counts(tables).items()
    }
    return column_mean(values, columns.NEEDS_CATEGORICAL)


@metric(pillar="fidelity", roles=())
def frequency_coverage(tables: Tables) -> Measurement:
    """Measures how closely each real category keeps its share of the rows."""
    values = {}
    for name, (real, synthetic) in columns.category_counts(tables).items():
        gaps = np.abs(real / real.sum() - synthetic / max(synthetic.sum(), 1))
        values[name] = 1 - gaps[real > 0].mean() if synthetic.any() else 0.0
    return column_mean(values, columns.NEEDS_CATEGORICAL)


@metric(pillar="fidelity", roles=())
def range_coverage(tables: Tables) -> Measurement:
    """Measures the share of each numeric column's real range that the synthetic values span."""
    encoding, numbers = tables.encoded.encoding, tables.encoded.synthetic.numbers
    ends = np.array([np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)])
    least, greatest = columns.rescale(ends, encoding.low, encoding.high)
    # `fmax` also turns an emptied column's NaN into 0.
    covered = np.fmax(np.minimum(greatest, 1) - np.maximum(least, 0), 0)
    values = {encoding.numeric[i]: covered[i] for i in np.flatnonzero(encoding.low < encoding.high)}
    return column_mean(values, columns.NEEDS_VARYING)


@metric(pillar="fidelity", roles=())
def boundary_adherence(tables: Tables) -> Measurement:
    """Measures the share of synthetic numbers that lie within their column's real range."""
    values = {}
    for name, column in columns.numeric_columns(tables).items():
        inside = (column.synthetic >= column.low) & (column.synthetic <= column.high)
        # A missing value is out of bounds only where no real one is missing.
        may_be_missing = len(column.real) < len(tables.train)
        counted = len(column.synthetic) if may_be_missing else len(tables.synthetic)
        values[name] = np.count_nonzero(inside) / max(counted, 1)
    return column_mean(values, columns.NEEDS_NUMERIC)


@metric(pillar="fidelity", roles=())
def category_adherence(tables: Tables) -> Measurement:
    """Measures the share of synthetic categorical values that occur in the real column."""
    values = {
        name: synthetic[real > 0].sum() / len(tables.synthetic)
        for name, (real, synthetic) in columns.frequencies(tables).items()
    }
    return column_mean(values, "a categorical column")

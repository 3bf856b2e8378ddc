"""Metrics of whether each column has its real summary statistics."""

from collections.abc import Callable

import numpy as np

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools import columns
from synthboard.metrics.tools.summary import column_mean
from synthboard.tabular.encoding import Floats


@metric(pillar="fidelity", roles=())
def mean_similarity(tables: Tables) -> Measurement:
    """Measures how close each numeric column's mean is to the real one, relative to its range."""
    return _similarity(tables, lambda values: values.mean())


@metric(pillar="fidelity", roles=())
def median_similarity(tables: Tables) -> Measurement:
    """Measures how close each numeric column's median is to the real one, relative to its range."""
    return _similarity(tables, np.median)


@metric(pillar="fidelity", roles=())
def std_similarity(tables: Tables) -> Measurement:
    """Measures how close each numeric column's standard deviation is to the real one."""
    return _similarity(tables, lambda values: values.std(ddof=1) if len(values) > 1 else 0.0)


@metric(pillar="fidelity", roles=())
def iqr_similarity(tables: Tables) -> Measurement:
    """Measures how close each numeric column's interquartile range is to the real one."""
    return _similarity(tables, lambda values: np.ptp(np.quantile(values, [0.25, 0.75])))


@metric(pillar="fidelity", roles=())
def missing_value_similarity(tables: Tables) -> Measurement:
    """Measures how close each column's share of missing values is to the real one."""
    difference = tables.train.isna().mean() - tables.synthetic.isna().mean()
    return column_mean(columns.in_table_order(tables, dict(1 - difference.abs())), "a column")


def _similarity(tables: Tables, statistic: Callable[[Floats], float]) -> Measurement:
    values = {}
    for name, column in columns.varying_columns(tables).items():
        real, synthetic = column.scaled()
        gap = abs(statistic(real) - statistic(synthetic)) if len(synthetic) else 1.0
        values[name] = max(1 - gap, 0.0)
    return column_mean(values, columns.NEEDS_VARYING)

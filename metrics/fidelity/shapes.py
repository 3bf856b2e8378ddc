"""Metrics of whether each column has its real distribution."""

from typing import Literal

import numpy as np
import scipy

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools import columns
from synthboard.metrics.tools.columns import Counts
from synthboard.metrics.tools.similarity import ks_similarity
from synthboard.metrics.tools.summary import column_mean

# SDMetrics counts an invented category this often in the real rows.
INVENTED_COUNT = 1e-6


@metric(pillar="fidelity", roles=())
def ks_complement(tables: Tables) -> Measurement:
    """Measures 1 minus the Kolmogorov–Smirnov statistic of each numeric column."""
    return column_mean(_ks_by_column(tables), columns.NEEDS_NUMERIC)


@metric(pillar="fidelity", roles=())
def tv_complement(tables: Tables) -> Measurement:
    """Measures 1 minus the total variation distance of each categorical column."""
    return column_mean(_tv_by_column(tables), columns.NEEDS_CATEGORICAL)


@metric(pillar="fidelity", roles=())
def column_shapes(tables: Tables) -> Measurement:
    """Measures how well each column keeps its shape, by `ks_complement` or `tv_complement`."""
    values = _ks_by_column(tables) | _tv_by_column(tables)
    return column_mean(columns.in_table_order(tables, values), "a column with values")


@metric(pillar="fidelity", roles=(), higher_is_better=False)
def wasserstein(tables: Tables, scale: Literal["std", "range"] = "std") -> Measurement:
    """Measures the Wasserstein distance of each numeric column, in units of its real spread."""
    values = {}
    for name, column in columns.varying_columns(tables).items():
        real, synthetic = column.scaled()
        # An emptied column counts as a whole range away.
        distance = scipy.stats.wasserstein_distance(real, synthetic) if len(synthetic) else 1.0
        values[name] = distance / real.std() if scale == "std" else distance
    scores = {name: 1 - value for name, value in values.items()}
    return column_mean(values, columns.NEEDS_VARYING, scores, banded=True)


@once_per_cell
def _ks_by_column(tables: Tables) -> dict[str, float]:
    numeric = columns.numeric_columns(tables)
    return {name: ks_similarity(c.real, c.synthetic) for name, c in numeric.items()}


def _tv_by_column(tables: Tables) -> dict[str, float]:
    return {name: _tv_score(*counts) for name, counts in columns.category_counts(tables).items()}


def _tv_score(real: Counts, synthetic: Counts) -> float:
    if not synthetic.any():
        return 0.0
    padded = real + INVENTED_COUNT * ((real == 0) & (synthetic > 0))
    return float(1 - np.abs(padded / padded.sum() - synthetic / synthetic.sum()).sum() / 2)

"""Whether each column has its real summary statistics."""

from collections.abc import Callable

import numpy as np

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools import columns
from synthboard.metrics.tools.summary import by_column
from synthboard.tabular.encoding import Floats


@metric(pillar="fidelity", roles=())
def mean_similarity(tables: Tables) -> Measurement:
    return _similarity(tables, lambda values: values.mean())


@metric(pillar="fidelity", roles=())
def median_similarity(tables: Tables) -> Measurement:
    return _similarity(tables, _median)


@metric(pillar="fidelity", roles=())
def std_similarity(tables: Tables) -> Measurement:
    return _similarity(tables, lambda values: values.std(ddof=1) if len(values) > 1 else 0.0)


@metric(pillar="fidelity", roles=())
def iqr_similarity(tables: Tables) -> Measurement:
    return _similarity(tables, lambda values: np.ptp(np.quantile(values, [0.25, 0.75])))


@metric(pillar="fidelity", roles=())
def missing_value_similarity(tables: Tables) -> Measurement:
    encoded = tables.encoded
    missing_codes = np.array([len(each) for each in encoded.encoding.categories], np.int32)
    real, synthetic = (
        np.array(
            [
                np.count_nonzero(missing) / len(table)
                for missing in (*np.isnan(table.numbers), *(table.codes == missing_codes[:, None]))
            ]
        )
        for table in (encoded.train, encoded.synthetic)
    )
    values = dict(zip(columns.matrix_names(tables), 1 - np.abs(real - synthetic), strict=True))
    return by_column(columns.in_table_order(tables, values), "a column")


def _similarity(tables: Tables, statistic: Callable[[Floats], float]) -> Measurement:
    values = {}
    for name, column in columns.varying_columns(tables).items():
        real, synthetic = column.scaled()
        gap = abs(statistic(real) - statistic(synthetic)) if len(synthetic) else 1.0
        values[name] = max(1 - gap, 0.0)
    return by_column(values, columns.VARYING)


def _median(values: Floats) -> float:
    # A vectorised sort beats `np.median`'s selection, most of all on columns with many ties.
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2

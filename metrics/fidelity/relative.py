"""Metrics of single columns and of their dependence, scaled so that other real rows get 1."""

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.bins import coded_categories
from synthboard.metrics.tools.columns import matrix_names, without_nan
from synthboard.metrics.tools.dependence import dependence_kept
from synthboard.metrics.tools.joint import joint_similarity
from synthboard.metrics.tools.real_baseline import real_baseline
from synthboard.metrics.tools.similarity import ks_similarity
from synthboard.tabular.encoding import Encoded, Floats


@metric(pillar="fidelity", version=2, roles=())
def column_fidelity(tables: Tables) -> Measurement:
    """Measures how alike the columns are to real ones, relative to what other real rows reach."""
    rows, sizes = real_baseline(tables), tables.encoded.encoding.sizes
    real, synthetic = (
        _similarities(rows.reference, table, sizes)
        for table in (rows.real, tables.encoded.synthetic)
    )
    if not real.any():
        raise NotApplicable("the real rows have no column in which they resemble each other")
    value = min(synthetic.sum() / real.sum(), 1.0)
    details = pd.DataFrame({"column": matrix_names(tables), "real": real, "synthetic": synthetic})
    note = rows.note if value else "no synthetic column overlaps the real one"
    return Measurement(value, value, details, note)


@metric(pillar="fidelity", version=2, roles=())
def dependence(tables: Tables) -> Measurement:
    """Measures how much of the dependence between columns is kept, relative to other real rows."""
    result = dependence_kept(tables)
    if result is None:
        raise NotApplicable("the real rows show no clear dependence between their columns")
    lost = "the columns go together no more like the real ones than shuffled columns do"
    note = real_baseline(tables).note if result.kept else lost
    return Measurement(result.kept, result.kept, result.pairs, note)


def _similarities(reference: Encoded, table: Encoded, sizes: list[int]) -> Floats:
    numeric = map(_numeric_similarity, reference.numbers, table.numbers)
    cells = zip(coded_categories(reference, sizes), coded_categories(table, sizes), strict=True)
    return np.array([*numeric, *(joint_similarity([a], [b]) for a, b in cells)])


def _numeric_similarity(reference: Floats, values: Floats) -> float:
    """Adds the share missing in both to the share present in both times its KS similarity."""
    missing = np.isnan(reference).mean(), np.isnan(values).mean()
    alike = ks_similarity(without_nan(reference), without_nan(values)) if max(missing) < 1 else 0.0
    return float(min(missing) + (1 - max(missing)) * alike)

"""Single columns and their dependence, each scored so that other real rows get 1."""

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.bins import category_cells
from synthboard.metrics.tools.columns import matrix_names, without_nan
from synthboard.metrics.tools.dependence import dependence_kept
from synthboard.metrics.tools.joint import joint_similarity
from synthboard.metrics.tools.real_baseline import yardstick
from synthboard.metrics.tools.similarity import ks_similarity
from synthboard.tabular.encoding import Encoded, Floats


@metric(pillar="fidelity", version=2, roles=())
def column_fidelity(tables: Tables) -> Measurement:
    rows, sizes = yardstick(tables), tables.encoded.encoding.sizes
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
    found = dependence_kept(tables)
    if found is None:
        raise NotApplicable("the real rows show no clear dependence between their columns")
    lost = "the columns go together no more like the real ones than shuffled columns do"
    note = yardstick(tables).note if found.kept else lost
    return Measurement(found.kept, found.kept, found.pairs, note)


def _similarities(reference: Encoded, table: Encoded, sizes: list[int]) -> Floats:
    numeric = map(_numeric_similarity, reference.numbers, table.numbers)
    cells = zip(category_cells(reference, sizes), category_cells(table, sizes), strict=True)
    return np.array([*numeric, *(joint_similarity([a], [b]) for a, b in cells)])


def _numeric_similarity(reference: Floats, values: Floats) -> float:
    """The share that is missing in both, and the share present in both as far as it is alike."""
    gaps = np.isnan(reference).mean(), np.isnan(values).mean()
    alike = ks_similarity(without_nan(reference), without_nan(values)) if max(gaps) < 1 else 0.0
    return float(min(gaps) + (1 - max(gaps)) * alike)

"""Metrics of whether columns are associated as strongly as the real ones are."""

from itertools import combinations

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools.bins import coded_categories
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.joint import Crosstab, crosstab
from synthboard.metrics.tools.matrices import association_matrix
from synthboard.metrics.tools.summary import pair_mean
from synthboard.tabular.encoding import Floats

SIGNIFICANCE = 0.05


@metric(pillar="fidelity", roles=())
def association_similarity(tables: Tables) -> Measurement:
    """Measures how well each pair of columns keeps the strength of its real association."""
    return _similarity(tables, True, "two columns that are not constant")


@metric(pillar="fidelity", roles=("key_pairs",))
def key_association_similarity(tables: Tables) -> Measurement:
    """Measures how well the dataset's `key_pairs` keep the strength of their association."""
    if not tables.schema.key_pairs:
        raise NotApplicable("the dataset names no `key_pairs`")
    names = matrix_names(tables)
    wanted = np.zeros((len(names), len(names)), bool)
    for first, second in tables.schema.key_pairs:
        wanted[names.index(first), names.index(second)] = True
    return _similarity(tables, wanted | wanted.T, "a key pair of columns that are not constant")


@metric(pillar="fidelity", roles=())
def chi_squared_agreement(tables: Tables) -> Measurement:
    """Measures how often a χ² test of two categorical columns reaches the real conclusion."""
    encoded, names = tables.encoded, tables.schema.categorical
    real = coded_categories(encoded.train, encoded.encoding.sizes)
    synthetic = coded_categories(encoded.synthetic, encoded.encoding.sizes)
    varying = [i for i, column in enumerate(real) if np.ptp(column.codes)]
    if len(varying) < 2:
        raise NotApplicable("needs two categorical columns that are not constant")
    rows = [
        (names[a], names[b], *(_is_dependent(crosstab(t[a], t[b])) for t in (real, synthetic)))
        for a, b in combinations(varying, 2)
    ]
    pairs = pd.DataFrame(rows, columns=["column_a", "column_b", "real", "synthetic"])
    agrees = (pairs["real"] == pairs["synthetic"]).astype(float)
    # The two groups' means are the specificity and the sensitivity.
    value = agrees.groupby(pairs["real"]).mean().mean()
    return Measurement(value, value, pairs.assign(value=agrees, score=agrees))


def _is_dependent(table: Crosstab) -> bool:
    statistic, freedom = table.chi_squared()
    return freedom > 0 and bool(scipy.special.chdtrc(freedom, statistic) < SIGNIFICANCE)


@once_per_cell
def _association_matrices(tables: Tables) -> tuple[Floats, Floats]:
    encoded, sizes = tables.encoded, tables.encoded.encoding.sizes
    synthetic = np.nan_to_num(association_matrix(encoded.synthetic, sizes))
    return association_matrix(encoded.train, sizes), synthetic


def _similarity(tables: Tables, wanted: ArrayLike, needs: str) -> Measurement:
    real, synthetic = _association_matrices(tables)
    difference = synthetic - real
    gaps = np.abs(difference)
    # Pearson's r spans twice what the other two measures do.
    numeric = len(tables.schema.numeric)
    gaps[:numeric, :numeric] /= 2
    applies = np.logical_and(wanted, ~np.isnan(real))
    shown = {"real": real, "synthetic": synthetic, "difference": difference}
    return pair_mean(matrix_names(tables), 1 - gaps, applies, needs, **shown)

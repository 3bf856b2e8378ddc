"""Measures how much of the real columns' dependence a sample keeps, whatever its marginals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.contrasts import Contrasts
from synthboard.metrics.tools.real_baseline import RealBaseline, real_baseline
from synthboard.tabular.encoding import Encoded, Flags, Floats

# In standard errors of a correlation: how far other real rows may fall short by chance, and how
# clearly the real rows must agree for there to be anything to score.
CHANCE_ALLOWANCE, MIN_AGREEMENT = 2.0, 4.0


@dataclass(frozen=True, eq=False)
class Dependence:
    # From 0 for shuffled columns to 1 for other real rows.
    kept: float
    pairs: pd.DataFrame


@dataclass(frozen=True, eq=False)
class _DependencePattern:
    # Weighted correlations between contrasts; 0 for the pairs that don't count.
    links: Floats
    # The sum of their squares that shuffling each column would leave, on average.
    noise: float

    def measures(self, reference: "_DependencePattern") -> Floats:
        """Returns two measures of how much of `reference` it has, in units of a correlation.

        The first is its length in that direction, which falls as links weaken. The second is how
        much closer it is than the same rows would be if shuffled, which falls as links are
        invented or exaggerated. Losing half of the links halves both.
        """
        size = np.sum(reference.links**2)
        along = np.sum(self.links * reference.links)
        closer = size + self.noise - np.sum((self.links - reference.links) ** 2)
        return np.asarray(np.array([along, closer]) / (np.sqrt(size) or 1))


@once_per_cell
def dependence_kept(tables: Tables) -> Dependence | None:
    encoded, names = tables.encoded, matrix_names(tables)
    contrasts = Contrasts(encoded.train, encoded.encoding.sizes, tables.seed)
    all_pairs = ~np.tri(len(names), dtype=bool)
    return compare_dependence(contrasts, real_baseline(tables), encoded.synthetic, names, all_pairs)


def compare_dependence(
    contrasts: Contrasts,
    rows: RealBaseline,
    sample: Encoded,
    names: Sequence[str],
    pairs: Flags,
) -> Dependence | None:
    """Compares these `pairs` of columns. Returns None if the real rows show no dependence."""
    tables, column_of = (rows.reference, rows.real, sample), contrasts.column_of
    matrices = [contrasts.correlations(table) for table in tables]
    # As in Tschuprow's T, so that a pair of many categories counts no more than any other.
    scales = np.maximum(np.bincount(column_of, matrices[1].diagonal()), 1)[column_of] ** -0.25
    weights = np.outer(scales, scales) * pairs[np.ix_(column_of, column_of)]

    def pattern(table: Encoded, matrix: Floats) -> _DependencePattern:
        variances, freedom = matrix.diagonal(), max(min(len(table), contrasts.max_rows) - 1, 1)
        return _DependencePattern(
            matrix * weights, float(variances @ weights**2 @ variances) / freedom
        )

    reference, real, synthetic = map(pattern, tables, matrices)
    error = 1 / np.sqrt(min(rows.real_size, contrasts.max_rows))
    full = real.measures(reference)
    if full.min() <= MIN_AGREEMENT * error:
        return None
    earned = synthetic.measures(reference)
    kept = float(np.clip((earned / (full - CHANCE_ALLOWANCE * error)).min(), 0, 1))
    links = {
        "real": reference.links,
        "synthetic": synthetic.links,
        "gap": synthetic.links - reference.links,
        "real_gap": real.links - reference.links,
    }
    return Dependence(kept, _by_pair(contrasts, names, pairs, links))


def _by_pair(
    contrasts: Contrasts, names: Sequence[str], pairs: Flags, links: dict[str, Floats]
) -> pd.DataFrame:
    columns, starts = contrasts.columns, contrasts.starts
    first, second = np.nonzero(pairs[np.ix_(columns, columns)])
    labels = np.array(names, object)[columns]
    details = {"column_a": labels[first], "column_b": labels[second]}
    for name, matrix in links.items():
        sums = np.add.reduceat(np.add.reduceat(matrix**2, starts), starts, axis=1)
        details[name] = np.sqrt(sums[first, second])
    return pd.DataFrame(details)

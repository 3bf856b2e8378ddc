"""Distances between rows in which each number counts by its rank among the real ones.

Gower's distance divides by a column's range, so a long tail hides all that happens among the
ordinary values. These are Euclidean, on one-hot categories and twice each rank from 0 to 1.
"""

from dataclasses import replace

import numpy as np

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.searches import NEIGHBOURS, rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Encoded, Floats
from synthboard.tabular.neighbours.search import Index

# A difference of this share of the ranks adds 1 to a squared distance. Another category adds 2.
RANK_UNIT = 0.5


def rank_distances(tables: Tables, people: AttackedPeople) -> tuple[Floats, Floats]:
    """Returns each attacked row's distances to its closest synthetic and other real rows."""
    real, synthetic = _as_ranks(rows_of(tables, "real"), rows_of(tables, "synthetic"))
    columns = len(real.numbers)
    encoding = replace(
        tables.encoded.encoding, low=np.zeros(columns), high=np.full(columns, RANK_UNIT)
    )

    def closest(searched: Encoded, count: int) -> Floats:
        index, count = Index(searched, encoding, squared=True), min(count, len(searched))
        return np.sqrt(index.nearest(real.take(people.rows), count, tables.threads).distances)

    return closest(synthetic, NEIGHBOURS), closest(real, 1 + NEIGHBOURS)[:, 1:]


def _as_ranks(real: Encoded, synthetic: Encoded) -> list[Encoded]:
    """Replaces numbers by their real ranks. Ties share their mid-rank. Missing stays missing."""
    ranked = [replace(table, numbers=table.numbers.copy()) for table in (real, synthetic)]
    for column, values in enumerate(real.numbers):
        known, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        middles = (counts.cumsum() - counts / 2) / counts.sum()
        if len(known):
            for table in ranked:
                table.numbers[column] = np.interp(table.numbers[column], known, middles)
    return ranked

"""Draws seeded samples of a cell's rows that don't depend on the order the rows came in."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from synthboard.common.seeds import stream
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Encoded

Side = Literal["train", "holdout", "synthetic"]
ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def sample(tables: Tables, side: Side, rows: int) -> Encoded:
    """Returns at most `rows` rows, shuffled. Tables with the same rows give the same sample."""
    table: Encoded = getattr(tables.encoded, side)
    order = tables.shared(("shuffled", side), lambda: shuffled(fingerprints(table), tables.seed))
    return table.take(order[:rows])


def shuffled(hashes: NDArray[np.uint64], seed: int) -> NDArray[np.intp]:
    return stream(seed, "row order").permutation(np.argsort(hashes))


def fingerprints(table: Encoded) -> NDArray[np.uint64]:
    """Hashes each row. Equal rows of tables that were encoded together get equal hashes."""
    hashes = np.zeros(len(table), np.uint64)
    for column in (*table.numbers, *table.codes):
        hashes = hash_array(hashes * ODD_MULTIPLIER + hash_array(column))
    return hashes

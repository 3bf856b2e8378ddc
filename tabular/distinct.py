"""Finds which rows of a table are exactly equal."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from synthboard.common.compiled import kernel
from synthboard.tabular.encoding import Encoded, Floats, Ints

# Stands for a missing number: equal to itself, and as far from every value as can be.
MISSING = float(np.finfo(np.float64).min)


def points_of(table: Encoded) -> Floats:
    """Returns the table as (rows, columns), numbers before codes. Equal rows have equal bits."""
    numeric = len(table.numbers)
    points = np.empty((len(table), numeric + len(table.codes)))
    # Adding 0 turns −0 into 0.
    np.add(table.numbers.T, 0.0, out=points[:, :numeric])
    points[:, numeric:] = table.codes.T
    points[np.isnan(points)] = MISSING
    return points


def stack(*tables: Encoded) -> Encoded:
    return Encoded(
        np.concatenate([table.numbers for table in tables], axis=1),
        np.concatenate([table.codes for table in tables], axis=1),
    )


@dataclass(frozen=True, eq=False)
class Distinct:
    """Equal rows share an id. Ids count up from 0, in order of first appearance."""

    # The id of each row.
    ids: Ints
    # For each id: its first row, and how many rows have it.
    first: Ints
    counts: Ints

    @classmethod
    def of(cls, points: Floats) -> Self:
        ids, first = _number_rows(np.ascontiguousarray(points).view(np.uint64))
        return cls(ids, first, np.bincount(ids))

    def __len__(self) -> int:
        return len(self.first)


@kernel
def _number_rows(bits: NDArray[np.uint64]) -> tuple[Ints, Ints]:
    """Uses a hash table with open addressing. Rows are compared in full, so collisions are safe."""
    rows, columns = bits.shape
    slots = np.full(2 * rows + 1, -1, np.int64)
    ids = np.empty(rows, np.int64)
    first = np.empty(rows, np.int64)
    found = 0
    for row in range(rows):
        mixed = np.uint64(0)
        for column in range(columns):
            mixed = (mixed ^ bits[row, column]) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        slot = np.int64(mixed % np.uint64(len(slots)))
        while slots[slot] >= 0:
            other, column = first[slots[slot]], 0
            while column < columns and bits[other, column] == bits[row, column]:
                column += 1
            if column == columns:
                break
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot], first[found] = found, row
            found += 1
        ids[row] = slots[slot]
    return ids, first[:found].copy()

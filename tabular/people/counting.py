"""Counts the people behind rows, so that nothing stands for fewer than five of them.

A person is a row, a value of the `group_by` column, or in related tables a row of the root table
with all that belongs to it.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.tabular.encoding import Flags, Floats

MIN_PEOPLE = 5
OTHER = "(other)"
Integers = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class PeopleCounter:
    """Counts the different people behind groups of a table's rows."""

    # The person of each row; None where every row is its own.
    owners: Integers | None = None
    # More than five for a sample larger than the real table, as it may hold each real row often.
    min_people: int = MIN_PEOPLE

    def take(self, rows: Flags) -> Self:
        return self if self.owners is None else replace(self, owners=self.owners[rows])

    def count(self, codes: Integers, size: int) -> Integers:
        """Counts the people in each group. Code −1 is in none."""
        codes = codes.astype(np.int64) + 1
        if self.owners is not None:
            codes = pd.unique(self.owners.astype(np.int64) * (size + 1) + codes) % (size + 1)
        return np.bincount(codes, minlength=size + 1)[1:]

    def among(self, rows: Flags) -> int:
        return int(self.count(np.where(rows, 0, -1), 1)[0])

    def rows_of_enough(self) -> int:
        """Returns the fewest rows that can't all belong to fewer than `min_people` people."""
        if self.owners is None:
            return self.min_people
        return int(np.sort(np.bincount(self.owners))[1 - self.min_people :].sum()) + 1

    def inner_range(self, values: Floats) -> tuple[float, float] | None:
        """Returns the widest range with enough people at or beyond each end, if there is one."""
        finite = np.isfinite(values)
        lows = highs = values[finite]
        if self.owners is not None:
            groups = pd.Series(lows).groupby(self.owners[finite])
            lows, highs = groups.min().to_numpy(), groups.max().to_numpy()
        if len(lows) < 2 * self.min_people:
            return None
        low = np.partition(lows, self.min_people - 1)[self.min_people - 1]
        return float(low), float(np.partition(highs, -self.min_people)[-self.min_people])

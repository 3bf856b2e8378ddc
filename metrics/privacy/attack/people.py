"""The real people under attack. Nothing but `is_member` tells training from held-out ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.metrics.searches import REAL_SIDES, asked, entities_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Flags, Ints


@dataclass(frozen=True, eq=False)
class AttackedPeople:
    """A person is one row, or all the rows of one entity."""

    # Whose each real row is: the training rows, followed by the held-out ones.
    owners: Ints
    # How many people were trained on. They have the lowest numbers.
    members: int
    # The real rows that are attacked: all, or in a large table those of a sample of the people.
    rows: Ints
    # Per attacked person.
    is_member: Flags
    # Puts `rows` in order of their owner, and where each owner's then start.
    _order: Ints
    _starts: Ints

    @classmethod
    def of(cls, tables: Tables) -> "AttackedPeople":
        def find() -> "AttackedPeople":
            train, holdout = (entities_of(tables, side) for side in REAL_SIDES)
            members = train.max() + 1
            owners = np.concatenate([train, holdout + members])
            rows = np.concatenate([asked(tables, "train"), asked(tables, "holdout") + len(train)])
            order = np.argsort(owners[rows], kind="stable")
            attacked, starts = np.unique(owners[rows][order], return_index=True)
            return cls(owners, int(members), rows, attacked < members, order, starts)

        return tables.shared("people", find)

    def __len__(self) -> int:
        return len(self.is_member)

    @cached_property
    def most_rows(self) -> int:
        """How many rows the person with the most has."""
        return int(np.bincount(self.owners).max())

    def sharing(self, ids: Ints) -> Ints:
        """For each real row, how many people have its id; 0 where that is −1."""
        count = self.owners.max() + 1
        holders = pd.unique((ids + 1) * count + self.owners[: len(ids)]) // count
        return np.where(ids < 0, 0, np.bincount(holders)[ids + 1])

    def mean(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a figure for each of `rows`, along the last axis, to one for each person."""
        if len(self) == len(self.rows):
            return self.most(values)
        sums = np.add.reduceat(values[..., self._order], self._starts, axis=-1, dtype=np.float32)
        return np.asarray(sums / np.diff(self._starts, append=len(self.rows)), np.float32)

    def most(self, values: NDArray[Any]) -> NDArray[Any]:
        if len(self) < len(self.rows):
            return np.asarray(np.maximum.reduceat(values[..., self._order], self._starts, axis=-1))
        in_order = (np.diff(self._order) > 0).all()
        return values if in_order else values[..., self._order]

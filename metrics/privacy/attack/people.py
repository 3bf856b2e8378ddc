"""The real people under attack. Only `is_member` tells training people from held-out ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.metrics.searches import REAL_SIDES, entities_of, query_positions
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.tabular.encoding import Flags, Ints


@dataclass(frozen=True, eq=False)
class AttackedPeople:
    """The attacked people, where a person is one row or all the rows of one entity."""

    # The person of each real row: the training rows, followed by the held-out ones.
    owners: Ints
    # How many people were trained on. They have the lowest numbers.
    members: int
    # The real rows that are attacked: all, or in a large table those of a sample of the people.
    rows: Ints
    # A flag for each attacked person.
    is_member: Flags
    # The order that sorts `rows` by person, and where each person's rows then start.
    _order: Ints
    _starts: Ints

    @staticmethod
    @once_per_cell
    def of(tables: Tables) -> "AttackedPeople":
        train, holdout = (entities_of(tables, side) for side in REAL_SIDES)
        members = train.max() + 1
        owners = np.concatenate([train, holdout + members])
        train_rows, holdout_rows = (query_positions(tables, side) for side in REAL_SIDES)
        rows = np.concatenate([train_rows, holdout_rows + len(train)])
        order = np.argsort(owners[rows], kind="stable")
        attacked, starts = np.unique(owners[rows][order], return_index=True)
        return AttackedPeople(owners, int(members), rows, attacked < members, order, starts)

    def __len__(self) -> int:
        return len(self.is_member)

    @cached_property
    def max_rows(self) -> int:
        """The most rows that any one person has."""
        return int(np.bincount(self.owners).max())

    def holder_counts(self, ids: Ints) -> Ints:
        """Returns, for each real row, how many people have its id, or 0 if the id is −1."""
        count = self.owners.max() + 1
        holders = pd.unique((ids + 1) * count + self.owners[: len(ids)]) // count
        return np.where(ids < 0, 0, np.bincount(holders)[ids + 1])

    def mean(self, values: NDArray[Any]) -> NDArray[Any]:
        """Averages a value for each of `rows`, along the last axis, into one for each person."""
        if len(self) == len(self.rows):
            return self.max(values)
        sums = np.add.reduceat(values[..., self._order], self._starts, axis=-1, dtype=np.float32)
        return np.asarray(sums / np.diff(self._starts, append=len(self.rows)), np.float32)

    def max(self, values: NDArray[Any]) -> NDArray[Any]:
        if len(self) < len(self.rows):
            return np.asarray(np.maximum.reduceat(values[..., self._order], self._starts, axis=-1))
        in_order = (np.diff(self._order) > 0).all()
        return values if in_order else values[..., self._order]

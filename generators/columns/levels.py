"""Encodes columns of any type as whole-number levels, and decodes them without any rounding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.generators.columns.number_scale import NumberScale
from synthboard.tabular.encoding import Floats
from synthboard.tabular.schema import Schema

Levels = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class LevelColumn:
    """Level i stands for `values[i]`. Numeric values ascend, after missing if there is any."""

    name: str
    numeric: bool
    values: pd.Series
    # The level of each training row.
    levels: Levels
    # Whether these are categories that ascend in a known order, after missing if there is any.
    ordered: bool = False

    @classmethod
    def of(cls, column: pd.Series, numeric: bool) -> Self:
        codes, _ = pd.factorize(column, sort=True)
        _, first, levels = np.unique(codes, return_index=True, return_inverse=True)
        return cls(str(column.name), numeric, column.iloc[first].reset_index(drop=True), levels)

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def counts(self) -> Levels:
        return np.bincount(self.levels, minlength=self.size)

    @property
    def has_missing(self) -> bool:
        """Whether level 0 of a numeric column means missing. To a category, missing is a value."""
        return self.numeric and bool(pd.isna(self.values.iloc[0]))

    @property
    def ranks(self) -> Floats:
        """Each level's mid-rank among the training rows, between 0 and 1."""
        counts = self.counts
        return np.asarray((counts.cumsum() - counts / 2) / len(self.levels))

    @property
    def positions(self) -> Floats:
        """Each level's place in a numeric column's range, from 0 to 1. It is NaN for missing."""
        numbers = NumberScale.of(self.values).encode(self.values)
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        return np.asarray((numbers - low) / ((high - low) or 1))

    def decode(self, levels: NDArray[Any]) -> pd.Series:
        return self.values.take(levels).reset_index(drop=True)

    def reordered(self, order: Levels) -> Self:
        """Returns the same column with `order[i]` as its level i."""
        return type(self)(self.name, self.numeric, self.decode(order), order.argsort()[self.levels])


def as_columns(data: pd.DataFrame, schema: Schema) -> list[LevelColumn]:
    columns = [LevelColumn.of(data[name], schema.columns[name] != "categorical") for name in data]
    return [c if c.numeric else _in_order(c, order_of(c.values, schema)) for c in columns]


def order_of(column: pd.Series, schema: Schema) -> list[Any]:
    """Lists a categorical column's values from lowest to highest, or none if they have no order."""
    present = pd.Index(column.dropna().unique().tolist())
    if (name := str(column.name)) in schema.orders:
        return [value for value in schema.orders[name] if value in present]
    return sorted(present.tolist()) if present.dtype.kind in "iuf" else []


def _in_order(column: LevelColumn, order: Sequence[Any]) -> LevelColumn:
    if not order:
        return column
    ranks = pd.Index(order, object).get_indexer(column.values.astype(object))
    return replace(column.reordered(ranks.argsort(kind="stable")), ordered=True)


class RowGroups:
    """Row positions, gathered by the label of each row."""

    def __init__(self, labels: Levels) -> None:
        self.members = labels.argsort(kind="stable")
        self.sizes = np.bincount(labels)
        self.starts = self.sizes.cumsum() - self.sizes

    def draw(self, labels: Levels, rng: np.random.Generator) -> Levels:
        """Returns, for each label, the position of a random row that has it."""
        return np.asarray(self.members[self.starts[labels] + rng.integers(self.sizes[labels])])

"""A numeric column's levels as floats, and any floats back as values of that column."""

import numpy as np
import pandas as pd

from synthboard.generators.columns.levels import LevelColumn, Levels
from synthboard.generators.columns.number_scale import NumberScale
from synthboard.generators.columns.precision import between
from synthboard.tabular.encoding import Floats


class NumericAxis:
    def __init__(self, column: LevelColumn) -> None:
        self._column, self._first = column, int(column.has_gap)
        # By level. The gap's is −∞, so that they ascend.
        self.numbers = NumberScale.of(column.values).encode(column.values).copy()
        self.numbers[: self._first] = -np.inf

    def places(self, numbers: Floats) -> Floats:
        """The levels, with fractions, at which these finite numbers lie, or the nearer end."""
        last = self._column.size - 1
        under = (self.numbers.searchsorted(numbers, "right") - 1).clip(self._first)
        width = self.numbers[(under + 1).clip(max=last)] - self.numbers[under]
        way = np.divide(numbers - self.numbers[under], width, np.zeros(len(under)), where=width > 0)
        return np.asarray(under + way.clip(0, 1))

    def values(self, places: Floats | Levels) -> pd.Series:
        """In the column's own type, and no finer than its own values."""
        under, over = np.floor(places).astype(np.intp), np.ceil(places).astype(np.intp)
        return between(self._column, under, over, places - under.astype(float))

"""Maps a numeric column's levels to floats, and any floats back to values of that column."""

import numpy as np
import pandas as pd

from synthboard.generators.columns.levels import LevelColumn, Levels
from synthboard.generators.columns.number_scale import NumberScale
from synthboard.generators.columns.precision import interpolate
from synthboard.tabular.encoding import Floats


class NumericAxis:
    def __init__(self, column: LevelColumn) -> None:
        self._column, self._first = column, int(column.has_missing)
        # The number of each level. That of missing is −∞, so that they ascend.
        self.numbers = NumberScale.of(column.values).encode(column.values).copy()
        self.numbers[: self._first] = -np.inf

    def levels_at(self, numbers: Floats) -> Floats:
        """Returns the fractional levels at which these finite numbers lie, or the nearer end."""
        last = self._column.size - 1
        under = (self.numbers.searchsorted(numbers, "right") - 1).clip(self._first)
        width = self.numbers[(under + 1).clip(max=last)] - self.numbers[under]
        part = np.divide(
            numbers - self.numbers[under], width, np.zeros(len(under)), where=width > 0
        )
        return np.asarray(under + part.clip(0, 1))

    def values(self, fractional: Floats | Levels) -> pd.Series:
        """Returns values in the column's own type, and no more precise than its own."""
        under, over = np.floor(fractional).astype(np.intp), np.ceil(fractional).astype(np.intp)
        return interpolate(self._column, under, over, fractional - under.astype(float))

"""Converts numerical and datetime columns to floats of ordinary size, and back to their type."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from synthboard.tabular.encoding import Floats, as_floats

# In microseconds: a day, a second, a millisecond, a microsecond.
TIME_STEPS = (86_400_000_000, 1_000_000, 1_000, 1)
# Beyond these magnitudes, libraries lose digits or treat a column as constant.
HUGE, TINY = 1e14, 1e-7
# The largest float that an int64 holds.
MAX_WHOLE = float(2**63 - 1024)


@dataclass(frozen=True)
class NumberScale:
    """A value is `origin + unit * x`. Ordinary numbers stay as they are."""

    dtype: Any
    origin: int = 0
    unit: float = 1
    # A datetime column's resolution in microseconds, so that dates stay dates.
    step: int = 1

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        present = column.dropna()
        if present.empty:
            return cls(column.dtype)
        if column.dtype.kind == "M":
            ticks = present.to_numpy("datetime64[us]").view(np.int64)
            step = next(step for step in TIME_STEPS if not (ticks % step).any())
            return cls(column.dtype, unit=max(step, TIME_STEPS[1]), step=step)
        size = float(np.abs(as_floats(present)).max())
        if size == 0 or TINY < size < HUGE:
            return cls(column.dtype)
        if column.dtype.kind == "f":
            # A power of two, so that scaling changes no digit.
            return cls(column.dtype, unit=2.0 ** math.floor(math.log2(size) - 1))
        low, high = int(present.min()), int(present.max())
        return cls(column.dtype, low, 1 if high - low < HUGE else float(high - low))

    @property
    def is_whole(self) -> bool:
        """Whether the encoded values are whole numbers."""
        return self.dtype.kind != "f" and self.unit == self.step

    def encode(self, column: pd.Series) -> Floats:
        seconds_to_ticks = TIME_STEPS[1] if self.dtype.kind == "M" else 1
        return as_floats(column, self.origin) / (self.unit / seconds_to_ticks)

    def decode(self, values: Floats) -> pd.Series:
        if self.dtype.kind == "f":
            return pd.Series(values * self.unit)
        missing = np.isnan(values)
        steps = np.rint(np.where(missing, 0, values) * (self.unit / self.step))
        if self.origin:
            # Python's integers neither round nor overflow.
            exact = [min(max(self.origin + int(step), -(2**63)), 2**63 - 1) for step in steps]
            whole = np.array(exact, np.int64)
        else:
            whole = steps.clip(-MAX_WHOLE, MAX_WHOLE).astype(np.int64) * self.step
        if self.dtype.kind == "M":
            times = pd.Series(whole.view("datetime64[us]")).mask(missing)
            return times.dt.tz_localize(getattr(self.dtype, "tz", None))
        return pd.Series(pd.arrays.IntegerArray(whole, missing) if missing.any() else whole)

"""Makes new numbers and dates that are no more precise than a column's own."""

import numpy as np
import pandas as pd

from synthboard.generators.columns.levels import LevelColumn, Levels
from synthboard.tabular.encoding import Floats, Ints

UNROUNDED = 16


def interpolate(column: LevelColumn, start: Levels, end: Levels, share: Floats) -> pd.Series:
    """Returns the values that lie `share` of the way from one numeric level to another.

    Where either level stands for missing, the result is the value at `start`.
    """
    result = column.decode(start)
    first_level = int(column.has_missing)
    moved = (start != end) & (np.minimum(start, end) >= first_level)
    if not moved.any():
        return result
    values = column.values.iloc[first_level:]
    low = np.minimum(start, end)[moved] - first_level
    high = np.maximum(start, end)[moved] - first_level
    share = np.where(start < end, share, 1 - share)[moved]
    if values.dtype.kind == "f":
        result[moved] = _floats_between(values.to_numpy(), low, high, share)
    else:
        whole = _whole_between(values.astype(np.int64).to_numpy(), low, high, share)
        result[moved] = pd.Series(whole).astype(values.dtype).array
    return result


def decimals_of(values: Floats) -> Levels:
    """Returns the fewest decimals that write each value, or `UNROUNDED` if that takes too many."""
    decimals = np.zeros(len(values), np.intp)
    pending = np.flatnonzero(values != np.trunc(values))
    for count in range(1, UNROUNDED + 1):
        decimals[pending] = count
        pending = pending[values[pending].round(count) != values[pending]]
    return decimals


def rounded(values: Floats, decimals: int) -> Floats:
    if decimals == UNROUNDED:
        return values
    # NumPy rounds by scaling up, which would overflow or disturb huge values.
    small = np.abs(values) < 2**53 / 10**decimals
    return np.where(small, np.where(small, values, 0).round(decimals), values)


def _floats_between(values: Floats, low: Levels, high: Levels, share: Floats) -> Floats:
    mixed = values[low] * (1 - share) + values[high] * share
    return rounded(mixed, decimals_of(values).max()).clip(values[low], values[high])


def _whole_between(values: Ints, low: Levels, high: Levels, share: Floats) -> Ints:
    # Unsigned differences can't overflow. Their common divisor is a day in a column of dates.
    unsigned = values.view(np.uint64)
    step = np.gcd.reduce(np.diff(unsigned))
    steps = (unsigned[high] - unsigned[low]) // step
    taken = np.minimum((steps * share).round(), np.nextafter(2.0**64, 0)).astype(np.uint64)
    return np.asarray(unsigned[low] + np.minimum(taken, steps) * step).view(np.int64)

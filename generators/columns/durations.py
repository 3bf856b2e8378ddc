"""A date that closely follows another, as the time between them.

A stay of days within years of admissions is too fine for a model of the two dates to keep, and it
would discharge many patients before they came.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from synthboard.tabular.schema import Schema

LEAST_ROWS = 20
# Records have slips. In this share of its rows, an end may come first or have no start.
MOST_SLIPS = 0.01
MICROSECOND = pd.Timedelta(1, "us")


@dataclass(frozen=True)
class Durations:
    # Each end's start. An end that is another's start comes before that one.
    starts: dict[str, str]

    @classmethod
    def of(cls, data: pd.DataFrame, schema: Schema) -> Self:
        dates = [name for name in schema.of_kind("datetime") if data[name].count() >= LEAST_ROWS]
        earlier = {end: [s for s in dates if _follows(data[end], data[s])] for end in dates}
        # A date has more dates before it than any of those has, so this is their order in time.
        dates.sort(key=lambda name: len(earlier[name]))
        starts = {}
        for place, end in enumerate(dates):
            before = [start for start in dates[:place] if start in earlier[end]]
            if waits := {start: (data[end] - data[start]).mean() for start in before}:
                starts[end] = min(waits, key=waits.__getitem__)
        return cls(starts)

    def encode(self, data: pd.DataFrame) -> pd.DataFrame:
        """Each end becomes the microseconds since its start."""
        encoded = data.copy()
        for end, start in self.starts.items():
            encoded[end] = ((data[end] - data[start]) // MICROSECOND).astype("Int64")
        return encoded

    def decode(self, made: pd.DataFrame) -> pd.DataFrame:
        made = made.copy()
        for end, start in self.starts.items():
            gaps = made[end].fillna(0).to_numpy(np.int64).view("timedelta64[us]")
            made[end] = (made[start] + gaps).mask(made[end].isna())
        return made


def _follows(end: pd.Series, start: pd.Series) -> bool:
    """Whether the one comes after the other, by a time that varies less than it does itself."""
    if end.dtype != start.dtype:
        return False
    gaps, zero = (end - start)[end.notna()], pd.Timedelta(0)
    in_order = (gaps >= zero).mean() >= 1 - MOST_SLIPS and (gaps > zero).mean() > MOST_SLIPS
    return bool(in_order and gaps.std() < end.std())

"""Finds round values along a column's axis, and writes them as text."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.kinds.time_counts import format_time_counts

# A position among the column's encoded values, and its text.
Tick = tuple[float, str]
# NumPy's code for each calendar unit, its seconds, and the steps that read well in it.
CALENDAR = (
    ("s", 1, (1, 5, 15, 30)),
    ("m", 60, (1, 5, 15, 30)),
    ("h", 3_600, (1, 3, 6, 12)),
    ("D", 86_400, (1, 2, 7, 14)),
    ("M", 2_629_746, (1, 3, 6)),
    ("Y", 31_556_952, (1, 2, 5, 10, 20, 50, 100, 1_000, 100_000)),
)
ROUND_MONTHS = (1, 3, 6, 12, 24, 60, 120, 600, 1200)
ROUND_SECONDS = (
    *(seconds * step for _, seconds, steps in CALENDAR[:4] for step in steps),
    *(86_400 * days for days in (50, 100, 500, 1000, 10_000)),
)


@dataclass(frozen=True)
class AxisScale:
    kind: Literal["whole", "real", "time"] = "real"
    # What was subtracted from whole numbers too large for a float.
    origin: int = 0

    def ticks(self, low: float, high: float, most: int) -> list[Tick]:
        """Returns at most `most` round values above `low` and up to `high`."""
        least_step = high / most - low / most
        if not least_step > 0:
            return []
        if self.kind == "time":
            return _calendar_ticks(low, high, least_step)
        power = Decimal(10) ** math.floor(math.log10(least_step))
        step = next(power * m for m in (1, 2, 5, 10, 20) if power * m >= Decimal(least_step))
        step = max(step, Decimal(1)) if self.kind == "whole" else step
        first, last = (math.floor((Decimal(str(x)) + self.origin) / step) for x in (low, high))
        values = (step * multiple for multiple in range(first + 1, last + 1))
        return [(float(value - self.origin), _decimal_text(value)) for value in values]

    def text(self, value: float) -> str:
        if self.kind == "time":
            return np.datetime_as_string(np.datetime64(int(value), "s"), "auto").replace("T", " ")
        return _decimal_text(Decimal(str(value)) + self.origin)

    def bin_labels(self, ticks: list[Tick]) -> tuple[list[str], bool]:
        """Returns labels for the bins between the ticks, and whether each is one whole number."""
        if not ticks:
            return ["all values"], True
        whole = self.kind == "whole"
        single = [whole and high - low == 1 for (low, _), (high, _) in pairwise(ticks)]
        inner = [
            low if alone else f"{low} to < {high}"
            for ((_, low), (_, high)), alone in zip(pairwise(ticks), single, strict=True)
        ]
        return [f"< {ticks[0][1]}", *inner, f"≥ {ticks[-1][1]}"], whole and all(single)


@dataclass(frozen=True)
class TimeCountScale(AxisScale):
    """The axis of a time of day, a duration or a month."""

    form: ColumnFormat = field(default_factory=ColumnFormat)

    def ticks(self, low: float, high: float, most: int) -> list[Tick]:
        rounds = ROUND_MONTHS if self.form.counted == "month" else ROUND_SECONDS
        steps = [size // self.form.step for size in rounds if size % self.form.step == 0]
        step = next((step for step in steps if step * most >= high - low), None)
        if step is None:
            return []
        multiples = range(math.floor(low / step) + 1, math.floor(high / step) + 1)
        return [(float(step * n), self.text(step * n)) for n in multiples]

    def text(self, value: float) -> str:
        return str(format_time_counts(pd.Series([value]), self.form)[0])


def _decimal_text(value: Decimal) -> str:
    plain = f"{value.normalize():f}"
    return (plain if len(plain) <= 20 else f"{value.normalize():e}").replace("-", "−")


def _calendar_ticks(low: float, high: float, least_step: float) -> list[Tick]:
    unit, step = next(
        (unit, step)
        for unit, seconds, steps in CALENDAR
        for step in steps
        if seconds * step >= least_step
    )
    ends = np.floor([low, high]).astype(np.int64).astype("datetime64[s]")
    first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64) // step
    moments = (np.arange(first + 1, last + 1) * step).astype(f"datetime64[{unit}]")
    seconds = moments.astype("datetime64[s]").astype(np.int64).tolist()
    minutes = ":00" if unit == "h" else ""
    texts = (str(moment).replace("T", " ") + minutes for moment in moments)
    return list(zip(map(float, seconds), texts, strict=True))

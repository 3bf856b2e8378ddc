"""The axis of a time of day, a duration or a month."""

import math
from dataclasses import dataclass, field

import pandas as pd

from synthboard.report.scales import CALENDAR, Scale, Tick
from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.kinds.time_counts import format_time_counts

ROUND_MONTHS = (1, 3, 6, 12, 24, 60, 120, 600, 1200)
ROUND_SECONDS = (
    *(seconds * step for _, seconds, steps in CALENDAR[:4] for step in steps),
    *(86_400 * days for days in (50, 100, 500, 1000, 10_000)),
)


@dataclass(frozen=True)
class CountedScale(Scale):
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

"""A part of a date that fixes another column, or that takes only some values."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from synthboard.tabular.encoding import Flags, Floats
from synthboard.tabular.people.counting import MIN_PEOPLE
from synthboard.tabular.rules.coding import Values, same
from synthboard.tabular.rules.expression import quoted
from synthboard.tabular.rules.kinds.lookups import commonest_rows, fixes
from synthboard.tabular.rules.rule import Repair, Rule, draw_columns
from synthboard.tabular.rules.search import DIRTY_SHARE, LEAST_EVIDENCE, Search, codes_of

DAY = 86_400
# A value is off the schedule if it is this rare, beside the mean of the values that occur.
RARE = 0.02
# A schedule must rule out this share of all times.
LEAST_RULED_OUT = 0.1


@dataclass(frozen=True)
class Part:
    read: Callable[[pd.DatetimeIndex], pd.Index]
    # The seconds by which a time moves when the part goes up by one.
    seconds: float
    # After how many values the part starts again, if a repair may move a time to set it.
    period: int | None = None

    def of(self, times: Floats) -> Floats:
        stamps = pd.DatetimeIndex((times * 1e6).round().astype("datetime64[us]"))
        return np.asarray(self.read(stamps).to_numpy(float, na_value=np.nan))

    def set(self, times: Floats, wanted: Floats) -> Floats:
        """Returns the nearest times with the wanted part. A month is only roughly met."""
        steps = wanted - self.of(times)
        # Hours and less stay within their day.
        if self.period and self.seconds >= DAY:
            steps = (steps + self.period // 2) % self.period - self.period // 2
        unit = min(abs(self.seconds), DAY)
        return times + (steps * self.seconds / unit).round() * unit


# From the coarsest, which is the order in which they are set.
PARTS = {
    "year": Part(lambda times: times.year, 365.25 * DAY),
    "month": Part(lambda times: times.month, 30.44 * DAY, 12),
    "week": Part(lambda times: times.isocalendar().week, 7 * DAY),
    "day of the month": Part(lambda times: times.day, DAY),
    "days to the month's end": Part(lambda times: times.days_in_month - times.day, -DAY),
    "weekday": Part(lambda times: times.dayofweek, DAY, 7),
    "hour": Part(lambda times: times.hour, 3600, 24),
    "minute": Part(lambda times: times.minute, 60, 60),
    "second": Part(lambda times: times.second, 1, 60),
}
SCHEDULED = [name for name in PARTS if name not in ("year", "week")]


@dataclass(frozen=True, kw_only=True)
class DatePart(Rule):
    column: str
    date: str
    part: str
    # The values of the part, the column's value at each, and their shares of the real rows.
    parts: list[float]
    results: list[float]
    shares: list[float]

    @property
    def columns(self) -> list[str]:
        return [self.column, self.date]

    @property
    def derived(self) -> str:
        return self.column

    @property
    def text(self) -> str:
        return f"the {self.part} of {quoted(self.date)} fixes {quoted(self.column)}"

    def contradicted(self, values: Values) -> Flags:
        return ~same(values[self.column], self._expected(values))

    def adjust(self, values: Values, repair: Repair) -> None:
        """Moves the date to suit the column, which is what the other columns were drawn given."""
        part, times = PARTS[self.part], values[self.date]
        if not part.period:
            return
        rows = np.flatnonzero(self.contradicted(values))
        weights = same(values[self.column][rows, None], np.array(self.results)) * self.shares
        wanted = np.array(self.parts)[draw_columns(weights, repair.rng)]
        moved = part.set(times[rows], wanted)
        if len(rows):
            can_move = weights.any(axis=1) & (moved >= np.nanmin(times))
            can_move &= moved <= np.nanmax(times)
            times[rows[can_move]] = moved[can_move]

    def compute(self, values: Values) -> None:
        values[self.column][:] = self._expected(values)

    def _expected(self, values: Values) -> Floats:
        """A row keeps its own value if its part is unknown."""
        found = pd.Index(self.parts).get_indexer(PARTS[self.part].of(values[self.date]))
        return np.where(found < 0, values[self.column], np.array(self.results)[found])


@dataclass(frozen=True, kw_only=True)
class Schedule(Rule):
    """Business days, office hours, quarter hours or month ends."""

    date: str
    part: str
    allowed: list[float]
    # How often a repair chooses each.
    shares: list[float]

    @property
    def columns(self) -> list[str]:
        return [self.date]

    @property
    def text(self) -> str:
        if self.part == "days to the month's end" and self.allowed == [0]:
            return f"{quoted(self.date)} is the last day of a month"
        return f"the {self.part} of {quoted(self.date)} takes only some values"

    def contradicted(self, values: Values) -> Flags:
        parts = PARTS[self.part].of(values[self.date])
        return np.asarray(~np.isin(parts, self.allowed) & ~np.isnan(parts))

    def adjust(self, values: Values, repair: Repair) -> None:
        rows, times = self.contradicted(values), values[self.date]
        wanted = repair.rng.choice(self.allowed, rows.sum(), p=self.shares)
        times[rows] = PARTS[self.part].set(times[rows], wanted)


def find_date_parts(search: Search) -> None:
    for date in search.dates:
        parts = {name: part.of(search.values[date]) for name, part in PARTS.items()}
        # The part with fewest values is the plainest explanation.
        for name in sorted(parts, key=lambda name: len(pd.unique(parts[name]))):
            most_levels = len(pd.unique(parts[name])) + 1
            for column in search.names:
                is_free = column not in search.dates and not search.is_derived(column)
                is_possible = is_free and search.levels(column) <= most_levels
                if is_possible and fixes(search, {date: parts[name]}, column):
                    search.accept(_date_part(search, column, date, name, parts[name]))


def _date_part(search: Search, column: str, date: str, name: str, parts: Floats) -> DatePart:
    rows = ~np.isnan(parts)
    parts, own = parts[rows], search.values[column][rows]
    key = codes_of(parts)
    typical, counts = commonest_rows(key, codes_of(own))
    # A column that simply repeats the part tells nothing of anyone, however rare a value is.
    is_known = search.people.take(rows).count(key, len(typical)) >= MIN_PEOPLE
    is_known |= own[typical] == parts[typical]
    return DatePart(
        column=column,
        date=date,
        part=name,
        parts=parts[typical][is_known].tolist(),
        results=own[typical][is_known].tolist(),
        shares=(counts[is_known] / len(key)).tolist(),
    )


def find_schedules(search: Search) -> None:
    for date in search.dates:
        times = search.values[date][~search.capped([date])]
        times = times[~np.isnan(times)]
        if len(times) < LEAST_EVIDENCE or search.is_explained(date):
            continue
        # Times at random over the same span, as a generator that knew no calendar would draw.
        step = 1 if (times % DAY).any() else DAY
        random = np.random.default_rng(0).uniform(times.min(), times.max(), 2000) // step * step
        for name in SCHEDULED:
            rule = _schedule(date, name, times, random)
            if rule:
                search.accept(rule)
                # A later part is judged only on the times that this one allows.
                random = random[~rule.contradicted({date: random})]


def _schedule(date: str, name: str, times: Floats, random: Floats) -> Schedule | None:
    part = PARTS[name]
    parts, counts = np.unique(part.of(times), return_counts=True)
    is_usual = counts >= RARE * counts.mean()
    allowed, counts = parts[is_usual], counts[is_usual]
    if counts.sum() < (1 - DIRTY_SHARE) * len(times) or not len(random):
        return None
    if name == "day of the month" and allowed.min() > 27:
        return None
    by_chance = np.isin(part.of(random), allowed).mean()
    # Each further day or hour that keeps to the same values is evidence for them.
    repeats = len(np.unique(times // abs(part.seconds))) - len(allowed)
    if by_chance > 1 - LEAST_RULED_OUT or by_chance**repeats > np.exp(-LEAST_EVIDENCE / 2):
        return None
    shares = np.where(counts >= min(MIN_PEOPLE, counts.max()), counts, 0)
    return Schedule(
        date=date, part=name, allowed=allowed.tolist(), shares=(shares / shares.sum()).tolist()
    )

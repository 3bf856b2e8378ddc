"""A column that counts the time between two dates, such as a length of stay or an age."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import Literal, get_args

import numpy as np

from synthboard.tabular.decimals import round_to
from synthboard.tabular.encoding import Flags, Floats
from synthboard.tabular.rules.coding import Values
from synthboard.tabular.rules.expression import quoted
from synthboard.tabular.rules.kinds.calendars import DAY, PARTS
from synthboard.tabular.rules.rule import Repair, Rule
from synthboard.tabular.rules.search import Search

YEAR = 365.25 * DAY
# Each unit's length in seconds. Months and years follow the calendar, so theirs is a mean.
UNITS = {
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": DAY,
    "weeks": 7 * DAY,
    "months": YEAR / 12,
    "years": YEAR,
    "years of 365.25 days": YEAR,
    "years of 365 days": 365 * DAY,
}
MONTHS_IN = {"months": 1, "years": 12}
# The exact time; the whole units that have passed; the time rounded; the midnights or new years
# that were crossed; and those plus one.
Counting = Literal["exact", "completed", "rounded", "crossed", "inclusive"]
DIRTY_SHARE = 0.02
MOST_DECIMALS = 6


@dataclass(frozen=True, kw_only=True)
class Elapsed(Rule):
    column: str
    start: str
    # A column, or the one time up to which every row is counted.
    end: str | float
    unit: str
    counting: Counting
    decimals: int

    @property
    def columns(self) -> list[str]:
        return [self.column, self.start, *([self.end] if isinstance(self.end, str) else [])]

    @property
    def derived(self) -> str:
        return self.column

    @property
    def text(self) -> str:
        end = quoted(self.end) if isinstance(self.end, str) else "one fixed day"
        return f"{quoted(self.column)} counts the {self.unit} from {quoted(self.start)} to {end}"

    def explains(self, names: Collection[str]) -> bool:
        """An end that its start and a length fix has no order or schedule of its own."""
        return set(names) <= set(self.columns) and (len(names) > 1 or self._moved in names)

    def contradicted(self, values: Values) -> Flags:
        errors = np.abs(values[self.column] - self._expected(values))
        decimals = MOST_DECIMALS if self.counting == "exact" else self.decimals
        return np.asarray(errors > 0.5001 * 10.0**-decimals)

    def adjust(self, values: Values, repair: Repair) -> None:
        rows, length = self.contradicted(values), UNITS[self.unit]
        step = 1 if self.counting == "exact" else min(length, DAY)
        shifts = ((values[self.column] - self._expected(values))[rows] * length / step).round()
        direction = -1 if self._moved == self.start else 1
        values[self._moved][rows] += direction * shifts * step

    def compute(self, values: Values) -> None:
        rows = self.contradicted(values)
        values[self.column][rows] = round_to(self._expected(values)[rows], self.decimals)

    @property
    def _moved(self) -> str:
        """The date that a repair moves: that of birth for an age, and otherwise the end."""
        if isinstance(self.end, str) and not self.unit.startswith("years"):
            return self.end
        return self.start

    def _expected(self, values: Values) -> Floats:
        start = values[self.start]
        end = values[self.end] if isinstance(self.end, str) else np.full_like(start, self.end)
        if self.unit in MONTHS_IN:
            start, end = (_months(times) / MONTHS_IN[self.unit] for times in (start, end))
            passed = end - start
        else:
            length = UNITS[self.unit]
            start, end, passed = start / length, end / length, (end - start) / length
        if self.counting in ("exact", "rounded"):
            return passed
        if self.counting == "completed":
            return np.asarray(np.floor(passed + 1e-9))
        return np.asarray(np.floor(end) - np.floor(start) + (self.counting == "inclusive"))


def _months(times: Floats) -> Floats:
    """Returns the months since year 0, so that the same day a month later is exactly one more."""
    year, month, day = (PARTS[part].of(times) for part in ("year", "month", "day of the month"))
    return 12 * year + month - 1 + (day - 1) / 31


def find_elapsed_times(search: Search) -> None:
    for rule in _likely_rules(search):
        if search.is_derived(rule.column):
            continue
        variants = [
            replace(rule, unit=unit, counting=counting)
            for unit, counting in product(UNITS, get_args(Counting))
            if abs(UNITS[unit] / UNITS[rule.unit] - 1) < 0.01
        ]
        best = min(variants, key=lambda each: each.contradicted(search.sample).sum())
        if search.is_beyond_chance(best, best.column, DIRTY_SHARE):
            search.accept(best)


def _likely_rules(search: Search) -> Iterator[Elapsed]:
    """Yields a rule for each number that is within a unit or so of the time between two dates."""
    numbers = [name for name in search.numbers if search.levels(name) > 2]
    if not numbers or not search.dates:
        return
    table = np.array([search.sample[name] for name in numbers])
    ends: list[tuple[str, str | float]] = list(permutations(search.dates, 2))
    ends += [(start, day) for start in search.dates for day in _days_of_ages(search, start, table)]
    for start, end in ends:
        seconds = (search.sample[end] if isinstance(end, str) else end) - search.sample[start]
        rows = np.flatnonzero(~np.isnan(seconds))[:100]
        for unit in list(UNITS)[:-2]:
            errors = np.abs(table[:, rows] - seconds[rows] / UNITS[unit])
            for position in np.flatnonzero((errors < 1.1).sum(axis=1) > 9 * (errors > 1.1).sum(1)):
                name = numbers[position]
                yield Elapsed(
                    column=name,
                    start=start,
                    end=end,
                    unit=unit,
                    counting="rounded",
                    decimals=min(search.decimals(name), MOST_DECIMALS),
                )


def _days_of_ages(search: Search, start: str, table: Floats) -> Iterator[float]:
    """Yields the day on which a number is everyone's age, if the last birthdays span a year."""
    for birthdays in search.sample[start] + table * YEAR:
        birthdays = birthdays[~np.isnan(birthdays)]
        if len(birthdays) and np.nanstd(search.sample[start]) > YEAR:
            first, last = np.quantile(birthdays, [0.02, 0.98])
            if last - first < YEAR:
                yield float(np.round((first + last + YEAR) / 2 / DAY) * DAY)

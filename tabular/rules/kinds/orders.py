"""A number or date that never exceeds another, and a date that closely follows another."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from synthboard.tabular.decimals import round_to
from synthboard.tabular.encoding import Flags, Floats
from synthboard.tabular.people.counting import MIN_PEOPLE
from synthboard.tabular.rules.bounds import at_shares, outer_bounds, outline_of
from synthboard.tabular.rules.coding import Values
from synthboard.tabular.rules.expression import quoted
from synthboard.tabular.rules.rule import Repair, Rule
from synthboard.tabular.rules.search import DIRTY_SHARE, LEAST_EVIDENCE, Search, once_per_person

# The share of shuffled rows that must break an order of numbers. Below it, the two columns are
# merely of different sizes.
LEAST_BY_CHANCE = 0.02
DIRTY_SHARE_OF_DATES = 0.01
# Enough to tell roughly how often shuffled rows are out of order.
FEW_ROWS = 500


@dataclass(frozen=True, kw_only=True)
class Order(Rule):
    ascending: list[str]
    decimals: list[int]
    strict: bool = False

    @property
    def columns(self) -> list[str]:
        return self.ascending

    @property
    def text(self) -> str:
        return (" < " if self.strict else " ≤ ").join(map(quoted, self.ascending))

    def contradicted(self, values: Values) -> Flags:
        out_of_order = np.greater_equal if self.strict else np.greater
        pairs = combinations(self.ascending, 2)
        return np.asarray(np.any([out_of_order(values[a], values[b]) for a, b in pairs], axis=0))

    def adjust(self, values: Values, repair: Repair) -> None:
        """Sorts a row's values."""
        table = np.array([values[name] for name in self.ascending])
        rows = self.contradicted(values) & ~np.isnan(table).any(axis=0)
        ordered = np.sort(table[:, rows], axis=0)
        for name, decimals, column in zip(self.ascending, self.decimals, ordered, strict=True):
            values[name][rows] = round_to(column, decimals)


@dataclass(frozen=True, kw_only=True)
class Wait(Rule):
    """A stay of days within years of admissions is too fine for a model of the two dates.

    So a generator is also given the time between them, under the name `extra_column`.
    """

    start: str
    end: str
    # In seconds, as is the outline of the real waits.
    step: float
    longest: float
    outline: list[float]

    @property
    def columns(self) -> list[str]:
        return [self.start, self.end]

    @property
    def text(self) -> str:
        return f"{quoted(self.end)} follows {quoted(self.start)} closely"

    @property
    def extra_column(self) -> str:
        return f"time from {self.start} to {self.end}"

    def steps(self, values: Values, rng: np.random.Generator) -> Floats:
        """Returns each row's wait. A row that has none, or breaks the rule, gets a usual one."""
        waits = values[self.end] - values[self.start]
        usual = at_shares(self.outline, rng.random(len(waits))).clip(0, self.longest)
        is_usable = ~np.isnan(waits) & ~self.contradicted(values)
        return np.asarray((np.where(is_usable, waits, usual) / self.step).round())

    def contradicted(self, values: Values) -> Flags:
        waits = values[self.end] - values[self.start]
        return np.asarray((waits < 0) | (waits > self.longest))

    def adjust(self, values: Values, repair: Repair) -> None:
        start, end = values[self.start], values[self.end]
        rows = ~np.isnan(end - start)
        if self.extra_column in values:
            drawn = start + values[self.extra_column].round() * self.step
            end[rows] = np.where(np.isnan(drawn), end, drawn)[rows]
        rows = self.contradicted(values)
        end[rows] = (start + self.steps(values, repair.rng) * self.step)[rows]


def find_orders(search: Search) -> None:
    numbers = [name for name in search.numbers if search.levels(name) > 2]
    people = once_per_person(search.people, np.zeros(search.size, np.intp))
    for low, high in _likely_orders(search, numbers, 0.75 * LEAST_BY_CHANCE):
        rule = Order(ascending=[low, high], decimals=[search.decimals(low), search.decimals(high)])
        ties = [each[low] == each[high] for each in (search.values, search.shuffled(rule, high))]
        if not ties[0].any() and ties[1].sum() >= LEAST_EVIDENCE:
            rule = replace(rule, strict=True)
        by_chance = rule.contradicted(search.shuffled(rule, high)).sum()
        both = (~np.isnan(search.values[low] + search.values[high])).sum()
        if by_chance >= LEAST_BY_CHANCE * both and search.is_beyond_chance(rule, high, rows=people):
            search.accept(rule)


def find_date_orders(search: Search) -> None:
    """Accepts the orders from the earliest date on, which is the order in which to repair them."""
    dates = pd.DataFrame({name: search.sample[name] for name in search.dates})
    waits = {end: dates.rsub(dates[end], axis=0).mean() for end in dates}
    pairs = _likely_orders(search, search.dates, 0)
    # By how many dates come before the end, and then from the nearest start.
    pairs.sort(key=lambda pair: ((waits[pair[1]] > 0).sum(), waits[pair[1]][pair[0]]))
    for start, end in pairs:
        order = Order(ascending=[start, end], decimals=[6, 6])
        if search.is_beyond_chance(order, end, DIRTY_SHARE_OF_DATES):
            search.accept(_as_wait(search, start, end) or order)


def _as_wait(search: Search, start: str, end: str) -> Wait | None:
    """An end waits for only one start, and by a time that varies less than it does itself."""
    waits = search.values[end] - search.values[start]
    waits = waits[(waits >= 0) & ~search.capped([start, end])]
    has_start = any(isinstance(rule, Wait) and rule.end == end for rule in search.rules)
    if has_start or len(waits) < 2 or waits.std() >= np.nanstd(search.values[end]):
        return None
    step = max(int(np.gcd.reduce((waits * 1e6).round().astype(np.int64))), 1) / 1e6
    longest = outer_bounds(waits)[1]
    if (waits == waits.max()).sum() >= MIN_PEOPLE:
        longest = float(waits.max())
    return Wait(start=start, end=end, step=step, longest=longest, outline=outline_of(waits))


def _likely_orders(
    search: Search, names: list[str], least_by_chance: float
) -> list[tuple[str, str]]:
    """Returns the pairs that are in order in the sample, less those that follow from two others."""
    if len(names) < 2:
        return []
    table = np.array([search.sample[name] for name in names])
    is_capped = np.array([search.capped([name])[: table.shape[1]] for name in names])
    table[is_capped] = np.nan
    above = _shares_above(table, table)
    by_chance = _shares_above(table[:, 1:][:, :FEW_ROWS], table[:, :-1][:, :FEW_ROWS])
    in_order = (above <= 4 * DIRTY_SHARE) & (above < 0.05 * by_chance)
    present = np.isfinite(table).astype(np.float32)
    in_order &= by_chance >= least_by_chance * (present @ present.T) / table.shape[1]
    # Two columns that are always equal are in no order.
    in_order &= ~in_order.T
    # An order follows from two others only if the column between them is never missing.
    is_full = np.array([not np.isnan(search.values[name]).any() for name in names])
    exact = (in_order & (above == 0)).astype(np.float32)
    follows = exact[:, is_full] @ exact[is_full] > 0
    pairs = [(names[low], names[high]) for low, high in np.argwhere(in_order & ~follows)]
    return [pair for pair in pairs if not search.is_explained(*pair)]


def _shares_above(first: Floats, second: Floats) -> Floats:
    """Returns how often each column of the first table is above each column of the second."""
    counts = [(column > second).sum(axis=1, dtype=np.uint16) for column in first]
    return np.asarray(np.array(counts) / first.shape[1])

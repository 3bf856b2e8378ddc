"""A number whose range or decimals depend on a category, as a result depends on its test.

The ranges of two coordinates make an area.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.tabular.decimals import UNROUNDED, decimals_of_each, round_to
from synthboard.tabular.encoding import Flags, Floats, Ints
from synthboard.tabular.people.counting import MIN_PEOPLE
from synthboard.tabular.rules.bounds import at_shares, inner_bounds, outer_bounds, outline_of
from synthboard.tabular.rules.coding import Values
from synthboard.tabular.rules.expression import quoted
from synthboard.tabular.rules.rule import Repair, Rule
from synthboard.tabular.rules.search import MOST_CATEGORIES, SCREENED_ROWS, Search, once_per_person

# A category needs this many people to have a range of its own.
LEAST_PEOPLE = 20
# A smaller one is bounded this many usual ranges either side of its median.
SMALL_MARGIN = 1.5
DIRTY_SHARE = 0.015
# The share of shuffled rows that must break the rule. Below it, the ranges are mere tendencies.
LEAST_BY_CHANCE, LEAST_BY_CHANCE_FOR_GAPS = 0.2, 0.03
# The categories that explain most of a column are tried, if they explain this share of it.
MOST_TRIED, LEAST_EXPLAINED = 2, 0.4


@dataclass(frozen=True, kw_only=True)
class Range(Rule):
    column: str
    given: str
    # Whether the categories are just whether `given` is missing, as 1, or not, as 0.
    by_gap: bool
    # The categories that have a range. The other lists have an entry for each.
    categories: list[float]
    lows: list[float]
    highs: list[float]
    decimals: list[int]
    # A repair draws from these, and leaves alone a value between their ends.
    outlines: list[list[float]]

    @property
    def columns(self) -> list[str]:
        return [self.column, self.given]

    @property
    def text(self) -> str:
        if self.by_gap:
            return f"whether {quoted(self.given)} is missing follows {quoted(self.column)}"
        what = "range and decimals" if self._decimals_differ else "range"
        return f"{quoted(self.given)} sets the {what} of {quoted(self.column)}"

    def explains(self, names: Collection[str]) -> bool:
        return False

    def contradicted(self, values: Values) -> Flags:
        own, groups = values[self.column], self._groups(values)
        broken = (own < np.array(self.lows)[groups]) | (own > np.array(self.highs)[groups])
        if self._decimals_differ:
            broken |= decimals_of_each(own) > np.array(self.decimals)[groups]
        return np.asarray(broken & (groups >= 0))

    def adjust(self, values: Values, repair: Repair) -> None:
        """Moves a stray value into its category's range, at the rank that it was drawn with."""
        if not self.contradicted(values).any():
            return
        own, groups = values[self.column], self._groups(values)
        for group in np.unique(groups[groups >= 0]):
            rows = np.flatnonzero((groups == group) & ~np.isnan(own))
            outline = np.clip(self.outlines[group], self.lows[group], self.highs[group]).tolist()
            stray = (own[rows] < outline[0]) | (own[rows] > outline[-1])
            ranks = own[rows].argsort().argsort() + repair.rng.random(len(rows))
            drawn = at_shares(outline, ranks / len(rows))
            own[rows] = round_to(np.where(stray, drawn, own[rows]), self.decimals[group])

    @property
    def _decimals_differ(self) -> bool:
        return len(set(self.decimals)) > 1

    def _groups(self, values: Values) -> Ints:
        given = _categories(values[self.given], self.by_gap)
        return np.asarray(pd.Index(self.categories).get_indexer(given))


def find_ranges(search: Search) -> None:
    """Keeps for each number the category that explains most of it."""
    categories = [name for name in search.categories if search.levels(name) <= MOST_CATEGORIES]
    numbers = [name for name in search.numbers if name not in search.categories]
    if not categories or not numbers:
        return
    sample = pd.DataFrame({name: search.sample[name] for name in numbers})
    decimals = sample.apply(lambda own: decimals_of_each(own.to_numpy())).mask(sample.isna())
    table = pd.concat([sample.rank(), decimals], axis=1)
    centred = (table - table.mean()).fillna(0).to_numpy(np.float32)
    explained = pd.DataFrame(
        {given: _explained(centred, search.codes(given)[: len(table)]) for given in categories},
        index=table.columns,
    )
    explained = explained.groupby(level=0, sort=False).max()
    for column, shares in explained.iterrows():
        likely = shares[shares >= LEAST_EXPLAINED].nlargest(MOST_TRIED).index
        for given in likely:
            rule = _confirmed(search, str(column), given, by_gap=False)
            if rule:
                search.accept(rule)
                break


def find_gaps_beyond_a_threshold(search: Search) -> None:
    """Finds columns that are missing on one side of a number, as an income is below an age."""
    numbers = [name for name in search.numbers if name not in search.categories]
    table, seen = np.array([search.sample[name] for name in numbers]), set()
    for given in search.names:
        gaps = np.isnan(search.sample[given])
        if min(gaps.sum(), (~gaps).sum()) < LEAST_PEOPLE or gaps.tobytes() in seen or not numbers:
            continue
        seen.add(gaps.tobytes())
        outside = np.maximum(_share_outside(table, gaps), _share_outside(table, ~gaps))
        for column in compress(numbers, outside >= LEAST_BY_CHANCE / 2):
            rule = _confirmed(search, column, given, by_gap=True)
            # An exclusion may say the same, where the threshold is the number's lowest value.
            if rule and all(rule.text != other.text for other in search.rules):
                search.accept(rule)


def _share_outside(table: Floats, rows: Flags) -> Floats:
    """For each column, returns the share of its values outside the usual range of these rows."""
    ordered = np.sort(table[:, rows], axis=1)
    last = np.isfinite(ordered).sum(axis=1, keepdims=True) - 1
    skipped = (DIRTY_SHARE * last).round().astype(int)
    low, high = (np.take_along_axis(ordered, end, 1) for end in (skipped, last - skipped))
    return np.asarray(((table < low) | (table > high)).mean(axis=1))


def _explained(centred: NDArray[np.float32], groups: Ints) -> Floats:
    """Returns the share of each column's variance that lies between the groups."""
    members = (groups == np.unique(groups)[:, None]).astype(np.float32)
    between = (members @ centred) ** 2 / members.sum(axis=1, keepdims=True)
    return np.asarray(between.sum(axis=0) / np.einsum("ij,ij->j", centred, centred).clip(1e-9))


def _confirmed(search: Search, column: str, given: str, by_gap: bool) -> Range | None:
    """Tries the rule on some of the rows, and if it is strong there, fits it to all."""
    if search.is_explained(column, given):
        return None
    once = once_per_person(search.people, _categories(search.values[given], by_gap))
    for rows in (once[: SCREENED_ROWS // 4], once):
        own, groups = search.values[column][rows], search.values[given][rows]
        rule = _range_of(column, given, by_gap, pd.Series(own, _categories(groups, by_gap)))
        if rule is None:
            return None
        by_chance = rule.contradicted({column: own, given: np.roll(groups, 1)})
        least = LEAST_BY_CHANCE_FOR_GAPS if by_gap else LEAST_BY_CHANCE
        if by_chance.sum() < least * np.isfinite(own).sum():
            return None
    return rule if rule and search.is_beyond_chance(rule, given, DIRTY_SHARE, once) else None


def _categories(given: Floats, by_gap: bool) -> Floats:
    return np.isnan(given).astype(float) if by_gap else given


def _range_of(column: str, given: str, by_gap: bool, by_category: pd.Series) -> Range | None:
    by_category = by_category.dropna()
    grouped = by_category.groupby(level=0).indices
    values = by_category.to_numpy()
    groups = {key: values[rows] for key, rows in grouped.items() if len(rows) >= LEAST_PEOPLE}
    if len(groups) < 2:
        return None
    inner = [inner_bounds(each) for each in groups.values()]
    lows, highs = map(list, zip(*map(outer_bounds, groups.values()), strict=True))
    # Where the categories are bands of the number, each ends where the next begins.
    neighbours = list(pairwise(np.argsort([each[0] for each in inner])))
    if all(inner[lower][1] < inner[upper][0] for lower, upper in neighbours):
        for lower, upper in neighbours:
            highs[lower] = min(highs[lower], np.nextafter(inner[upper][0], -np.inf))
            lows[upper] = max(lows[upper], np.nextafter(inner[lower][1], np.inf))
    own_decimals = decimals_of_each(values)
    decimals = [int(own_decimals[grouped[key]].max()) for key in groups]
    # Decimals that differ in only a few rows are an accident of how many digits were written.
    too_fine = [(own_decimals > count).mean() for count in decimals]
    if min(decimals) > UNROUNDED / 2 or np.mean(too_fine) < LEAST_BY_CHANCE:
        decimals = [max(decimals)] * len(groups)
    rule = Range(
        column=column,
        given=given,
        by_gap=by_gap,
        categories=list(groups),
        lows=lows,
        highs=highs,
        decimals=decimals,
        outlines=[outline_of(each) for each in groups.values()],
    )
    small = {
        k: values[rows] for k, rows in grouped.items() if MIN_PEOPLE <= len(rows) < LEAST_PEOPLE
    }
    return _with_small_categories(rule, small)


def _with_small_categories(rule: Range, small: dict[float, Floats]) -> Range:
    """Gives a small category the usual spread of the large ones, if its values lie well within."""
    outlines = [at_shares(outline, np.linspace(0, 1, 5)) for outline in rule.outlines]
    usual = np.median([outline - outline[2] for outline in outlines], axis=0)
    middles = {
        category: float(np.median(values))
        for category, values in small.items()
        if np.ptp(values) <= SMALL_MARGIN * np.ptp(usual)
    }
    reach = SMALL_MARGIN * float(np.ptp(usual))
    return replace(
        rule,
        categories=rule.categories + list(middles),
        lows=rule.lows + [middle - reach for middle in middles.values()],
        highs=rule.highs + [middle + reach for middle in middles.values()],
        decimals=rule.decimals + [max(rule.decimals)] * len(middles),
        outlines=rule.outlines + [(middle + usual).tolist() for middle in middles.values()],
    )

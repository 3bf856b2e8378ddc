"""The real rows as every search sees them, and the test that a rule is beyond chance."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from synthboard.tabular.decimals import decimals_of_each
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.encoding import EXACT_IN_FLOAT, Flags, Floats, Ints
from synthboard.tabular.people.counting import MIN_PEOPLE, PeopleCounter
from synthboard.tabular.rules.coding import Coding, Values
from synthboard.tabular.rules.rule import Rule

# Rules are proposed from this many rows, and then confirmed on all.
SAMPLE_ROWS = 2000
# Rules about categories need more rows to show.
SCREENED_ROWS = 20_000
# Shuffled columns must break a rule in this many rows, so it holds by luck once in 500 million.
LEAST_EVIDENCE = 20
# Real records have slips. This share of the rows may break a rule, unless its kind allows more.
DIRTY_SHARE = 0.005
# Real rows may break a rule at most this often, as a share of how often shuffled ones do.
DIRTY_SHARE_OF_CHANCE = 0.03
# With more rows than this to each distinct one, a table simply has few possible rows.
COMMON_REPEATS = 10
# A column with more categories than this doesn't bound or exclude anything.
MOST_CATEGORIES = 500


class Search:
    """Holds the distinct rows in a random order that depends on their values alone."""

    def __init__(self, frame: pd.DataFrame, coding: Coding, owners: Ints | None) -> None:
        """`owners` numbers the person of each row, where a person may have several."""
        order = _distinct_rows(frame)
        self.size = len(order)
        self.values = {name: column[order] for name, column in coding.encode(frame).items()}
        self.sample = {name: column[:SAMPLE_ROWS] for name, column in self.values.items()}
        self.people = PeopleCounter(None if owners is None else owners[order])
        # The rules that have been accepted so far.
        self.rules: list[Rule] = []
        self._by_column: dict[str, list[Rule]] = {name: [] for name in self.values}
        self.codes, self.decimals = cache(self._codes), cache(self._decimals)
        self._capped = cache(self._at_a_limit)
        kinds = coding.kinds
        self.names = [name for name in kinds if self._is_usable(name)]
        self.numbers = [name for name in self.names if coding.is_number(name)]
        self.dates = [name for name in self.names if kinds[name] == "datetime"]
        self.categories = [name for name in self.names if kinds[name] == "categorical"]

    def levels(self, name: str) -> int:
        """Counts the column's distinct values in the rows that are screened."""
        return int(self.codes(name).max()) + 1

    def is_explained(self, *names: str) -> bool:
        return any(rule.explains(names) for rule in self._by_column[names[0]])

    def is_derived(self, name: str) -> bool:
        return any(rule.derived == name for rule in self._by_column[name])

    def shuffled(self, rule: Rule, name: str) -> Values:
        """Returns the rule's columns, with the named one moved to other rows."""
        values = {column: self.values[column] for column in rule.columns}
        return values | {name: np.roll(values[name], 1)}

    def is_beyond_chance(
        self, rule: Rule, name: str, dirty_share: float = DIRTY_SHARE, rows: Ints | None = None
    ) -> bool:
        """Whether real rows obey the rule, and break it when the named column is shuffled.

        Only `rows` count as evidence, if they are given.
        """
        broken = rule.contradicted(self.values)
        by_chance = rule.contradicted(self.shuffled(rule, name))
        if (by_chance if rows is None else by_chance[rows]).sum() < LEAST_EVIDENCE:
            return False
        dirty = (broken & ~self.capped(rule.columns)).sum()
        return bool(dirty <= min(dirty_share * self.size, DIRTY_SHARE_OF_CHANCE * by_chance.sum()))

    def capped(self, names: Collection[str]) -> Flags:
        """The rows in which a column was cut off at a limit, as a release does to extremes."""
        return np.asarray(np.any([self._capped(name) for name in names], axis=0))

    def accept(self, rule: Rule) -> None:
        """Adds a found rule, which a gap breaks in any column that the real rows fill."""
        required = [name for name in rule.columns if not np.isnan(self.values[name]).any()]
        self.add(replace(rule, required=required))

    def add(self, rule: Rule) -> None:
        self.rules.append(rule)
        for name in rule.columns:
            self._by_column[name].append(rule)

    def _at_a_limit(self, name: str) -> Flags:
        values, rows = self.values[name], np.zeros(self.size, bool)
        if name not in self.categories:
            for end in (np.nanmin(values), np.nanmax(values)):
                at_end = values == end
                if 1 < at_end.sum() <= max(2 * MIN_PEOPLE, DIRTY_SHARE * self.size):
                    rows |= at_end
        return rows

    def _codes(self, name: str) -> Ints:
        return codes_of(self.values[name][:SCREENED_ROWS])

    def _decimals(self, name: str, share: float = 1.0) -> int:
        """Returns the decimals that are enough for this share of the column's values."""
        values = self.values[name]
        decimals = decimals_of_each(values[~np.isnan(values)][:SAMPLE_ROWS])
        return int(np.quantile(decimals, share, method="higher")) if len(decimals) else 0

    def _is_usable(self, name: str) -> bool:
        values = self.values[name]
        present = values[~np.isnan(values)]
        if not len(present) or np.abs(present).max() >= EXACT_IN_FLOAT:
            return False
        return len(present) < len(values) or bool(present.min() < present.max())


def codes_of(values: Floats | Ints) -> Ints:
    """Numbers the distinct values from 0. Missing is a value like any other."""
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])


def joint_codes(first: Ints, second: Ints) -> Ints:
    return codes_of(first.astype(np.int64) * (second.max(initial=0) + 1) + second)


def once_per_person(people: PeopleCounter, values: Floats | Ints) -> Ints:
    """Returns one row for each person and value."""
    if people.owners is None:
        return np.arange(len(values))
    groups = joint_codes(people.owners.astype(np.int64), codes_of(values))
    return np.sort(np.unique(groups, return_index=True)[1])


def _distinct_rows(frame: pd.DataFrame) -> Ints:
    """A repeated row is no fresh evidence of a rule."""
    hashes = row_hashes(frame)
    rows = np.unique(hashes, return_index=True)[1]
    if len(rows) * COMMON_REPEATS < len(frame):
        rows = hashes.argsort()
    return np.random.default_rng(0).permutation(rows)

"""Values of two columns that never meet, as an open loan never has a date of repayment.

A category is a state of its column. A number has four: missing, lowest, highest and in between.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from synthboard.tabular.encoding import Flags, Floats, Ints
from synthboard.tabular.people.counting import MIN_PEOPLE
from synthboard.tabular.rules.coding import Values
from synthboard.tabular.rules.expression import quoted
from synthboard.tabular.rules.rule import Repair, Rule, draw_columns
from synthboard.tabular.rules.search import (
    DIRTY_SHARE,
    LEAST_EVIDENCE,
    SCREENED_ROWS,
    Search,
    joint_codes,
    once_per_person,
)

MOST_STATES = 40
# Two states exclude each other if chance would bring them together in this many people's rows.
LEAST_EXPECTED = 1.5 * LEAST_EVIDENCE
# A rule is kept if this share of the shuffled rows that break it break no earlier rule.
LEAST_NEW = 0.25
BETWEEN, MISSING = 0, 1


@dataclass(frozen=True, kw_only=True)
class Exclusion(Rule):
    # The column that gives way, and the one that it follows.
    column: str
    given: str
    # For each of the two, the values of states 1, 2 and so on. Any other value has state 0.
    states: dict[str, list[float]]
    # For each of the two, the share of the real rows in each state that a repair may choose.
    shares: dict[str, list[float]]
    # For each state of `given`, whether it rules out each state of `column`.
    excluded: list[list[bool]]

    @property
    def columns(self) -> list[str]:
        return [self.column, self.given]

    @property
    def text(self) -> str:
        column, given = quoted(self.column), quoted(self.given)
        if np.array(self.excluded)[:, MISSING].any():
            return f"whether {column} is missing follows {given}"
        return f"{given} rules out some values of {column}"

    def explains(self, names: Collection[str]) -> bool:
        return False

    def contradicted(self, values: Values) -> Flags:
        column, given = (_states(values[name], self.states[name]) for name in self.columns)
        return np.asarray(np.array(self.excluded)[given, column])

    def adjust(self, values: Values, repair: Repair) -> None:
        """Draws a state that every exclusion on the column allows."""
        rows = np.flatnonzero(self.contradicted(values))
        if not len(rows):
            return
        name = self.column
        if name in repair.settled and self.given not in repair.settled:
            name = self.given
        weights = np.tile(self.shares[name], (len(rows), 1))
        for rule in repair.rules:
            if isinstance(rule, Exclusion) and name in rule.columns:
                narrower = weights * rule._allowed(name, values, rows)
                # Where the other columns allow nothing, later repairs must change those.
                weights = np.where(narrower.any(axis=1, keepdims=True), narrower, weights)
        allowed = self._allowed(name, values, rows)
        fallback = ~(weights * allowed).any(axis=1, keepdims=True)
        weights = np.where(fallback, self.shares[name], weights) * allowed
        states = draw_columns(weights, repair.rng)
        # State 0 has no value of its own, so it takes one from another sampled row.
        donors = values[name][_states(values[name], self.states[name]) == BETWEEN]
        drawn = np.append(np.nan, self.states[name])[states]
        if len(donors):
            drawn = np.where(states == BETWEEN, repair.rng.choice(donors, len(rows)), drawn)
        can_change = weights.any(axis=1) & ((states != BETWEEN) | (len(donors) > 0))
        values[name][rows[can_change]] = drawn[can_change]

    def _allowed(self, name: str, values: Values, rows: Ints) -> Flags:
        """For each of the rows, returns which states of the named column the other allows."""
        excluded, other = np.array(self.excluded), self.given
        if name == self.given:
            excluded, other = excluded.T, self.column
        return np.asarray(~excluded[_states(values[other][rows], self.states[other])])


def find_exclusions(search: Search) -> None:
    states = {name: _common_states(search, name) for name in search.names}
    codes = {name: _states(search.values[name], states[name]) for name in search.names}
    # A column follows those before it: categories first, and columns with gaps last.
    names = [name for name in search.names if codes[name].any()]
    names.sort(key=lambda n: (n not in search.categories, MISSING in codes[n], len(states[n])))
    shares = {name: _shares(search, codes[name], len(states[name]) + 1) for name in names}
    for count, column in enumerate(names):
        excluded = {}
        for given in names[:count]:
            sizes = len(shares[given]), len(shares[column])
            cells = _excluded(search, codes[given], codes[column], sizes)
            if cells.any() and not search.is_explained(column, given):
                excluded[given] = cells
        shuffled = np.roll(codes[column][:SCREENED_ROWS], 1)
        by_chance = {n: cells[codes[n][:SCREENED_ROWS], shuffled] for n, cells in excluded.items()}
        for given in _without_repeats(by_chance):
            rule = Exclusion(
                column=column,
                given=given,
                states={name: states[name] for name in (column, given)},
                shares={name: shares[name] for name in (column, given)},
                excluded=excluded[given].tolist(),
            )
            search.accept(rule)


def _common_states(search: Search, name: str) -> list[float]:
    values = search.values[name][:SCREENED_ROWS]
    if name not in search.categories:
        values = values[(values == np.fmin.reduce(values)) | (values == np.fmax.reduce(values))]
    counts = pd.Series(values).value_counts()
    return [np.nan, *counts.index[counts >= LEAST_EXPECTED][:MOST_STATES].tolist()]


def _states(values: Floats, states: list[float]) -> Ints:
    return np.asarray(pd.Index(states).get_indexer(values) + 1)


def _shares(search: Search, codes: Ints, size: int) -> list[float]:
    is_common = search.people.count(codes, size) >= MIN_PEOPLE
    return list((np.bincount(codes, minlength=size) * is_common / len(codes)).tolist())


def _excluded(search: Search, given: Ints, column: Ints, sizes: tuple[int, int]) -> Flags:
    """Returns which pairs of states are missing from the real rows, beyond chance."""

    def empty_cells(rows: Ints | slice, least_expected: float) -> Flags:
        cells = given[rows] * sizes[1] + column[rows]
        counts = np.bincount(cells, minlength=sizes[0] * sizes[1]).reshape(sizes)
        expected = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / len(cells)
        is_empty = (counts <= DIRTY_SHARE * expected) & (expected > 0)
        evidence = expected
        # Where a state always meets the same one, all its empty cells are evidence together.
        for axis in (0, 1):
            meets_one = (~is_empty & (expected > 0)).sum(axis, keepdims=True) == 1
            together = (expected * is_empty).sum(axis, keepdims=True)
            evidence = np.maximum(evidence, meets_one * together)
        return np.asarray(is_empty & (evidence >= least_expected))

    excluded = empty_cells(slice(SCREENED_ROWS // 2), LEAST_EXPECTED / 2)
    if excluded.any():
        excluded = empty_cells(slice(None), LEAST_EXPECTED)
    if excluded.any() and search.people.owners is not None:
        once = once_per_person(search.people, joint_codes(given, column))
        excluded &= empty_cells(once, LEAST_EXPECTED)
    return excluded


def _without_repeats(by_chance: dict[str, Flags]) -> list[str]:
    """Keeps the rule that catches most shuffled rows, and those that catch many other rows."""
    kept: list[str] = []
    caught: Flags | np.bool_ = np.False_
    for given, broken in sorted(by_chance.items(), key=lambda item: -item[1].sum()):
        if (broken & ~caught).sum() >= LEAST_NEW * broken.sum():
            kept.append(given)
            caught = caught | broken
    return kept

"""One or two columns that fix others, as a town fixes its state and postcode."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.tabular.encoding import Flags, Floats, Ints
from synthboard.tabular.people.counting import MIN_PEOPLE
from synthboard.tabular.rules.coding import POOLED, Values, same
from synthboard.tabular.rules.rule import Repair, Rule, in_words
from synthboard.tabular.rules.search import (
    DIRTY_SHARE,
    DIRTY_SHARE_OF_CHANCE,
    LEAST_EVIDENCE,
    SCREENED_ROWS,
    Search,
    codes_of,
    joint_codes,
    once_per_person,
)

# A key must have this many rows to a value, on average. A nearly unique one fixes anything.
LEAST_ROWS_PER_KEY = 3
# If at most this share of the rows have a key of their own, the real rows have shown every key.
UNSEEN_SHARE = 0.01
# If this share of the real rows have a common combination, a sample holds no other kind.
LEAST_COVERAGE = 0.8
# The pairs of rows, alike in one column, on which the other columns are compared.
PAIRS = 2000
# What it costs to change a drawn value. Keys are the harder to model, so they give way first.
KEY_COST, FIXED_COST, SETTLED_COST = 1.0, 1.5, 10.0
# Moving a number past this share of the rows costs as much as changing a category.
FAR = 0.2
CELLS_AT_ONCE = 2**21


@dataclass(frozen=True, kw_only=True)
class Lookup(Rule):
    keys: list[str]
    # Without any, the rule only says that the keys combine as in a real row.
    fixed: list[str]
    # For each column, its value in each real combination.
    combinations: dict[str, list[float]]
    # The share of the real rows that have each combination; 0 if fewer than five people do.
    shares: list[float]
    # Whether a key that no real row has breaks the rule.
    complete: bool
    # The numerical and datetime columns, in which a near value is better than a far one.
    ordered: list[str]

    @property
    def columns(self) -> list[str]:
        return self.keys + self.fixed

    @property
    def text(self) -> str:
        if not self.fixed:
            return f"{in_words(self.keys)} combine as in a real row"
        verb = "fixes" if len(self.keys) == 1 else "fix"
        return f"{in_words(self.keys)} {verb} {in_words(self.fixed)}"

    def contradicted(self, values: Values) -> Flags:
        found = self._positions(values)
        wrong = np.zeros(len(found), bool)
        for name in self.fixed:
            wrong |= ~same(values[name], np.array(self.combinations[name])[found])
        return np.where(found < 0, self.complete, wrong) & self._applies(values)

    def adjust(self, values: Values, repair: Repair) -> None:
        """Gives a row the nearest combination that at least five people have."""
        found, shares = self._positions(values), np.array(self.shares)
        is_unknown = found < 0
        if shares.sum() >= LEAST_COVERAGE:
            is_unknown |= shares[found] == 0
        must_move = self.contradicted(values) | (is_unknown & self._applies(values))
        rows = np.flatnonzero(must_move & shares.any())
        common = {n: np.array(column)[shares > 0] for n, column in self.combinations.items()}
        size = max(CELLS_AT_ONCE // len(shares), 1)
        for part in (rows[start : start + size] for start in range(0, len(rows), size)):
            drawn = {name: values[name][part] for name in self.columns}
            nearest = self._nearest(drawn, common, shares[shares > 0], repair)
            for name in self.columns:
                values[name][part] = common[name][nearest]

    def _nearest(self, drawn: Values, common: Values, shares: Floats, repair: Repair) -> Ints:
        # Among combinations that are about as near, this noise picks each as often as it occurs.
        noise = repair.rng.gumbel(size=(len(drawn[self.keys[0]]), len(shares)))
        costs = -0.05 * (np.log(shares) + noise)
        for name, own in drawn.items():
            differences = 1.0 - same(own[:, None], common[name])
            if name in self.ordered:
                order = common[name].argsort()
                below = np.append(0, shares[order].cumsum())
                ranks = [below[common[name][order].searchsorted(v)] for v in (own, common[name])]
                differences *= 0.1 + np.abs(ranks[0][:, None] - ranks[1]) / FAR
            cost = KEY_COST if name in self.keys else FIXED_COST
            costs += differences * (SETTLED_COST if name in repair.settled else cost)
        return np.asarray(costs.argmin(axis=1))

    def _applies(self, values: Values) -> Flags:
        has_key = _has_key([values[name] for name in self.keys])
        return has_key if self.fixed else np.ones_like(has_key)

    def _positions(self, values: Values) -> Ints:
        """Returns the position of each row's key among the combinations, or −1."""
        count = len(self.shares)
        codes = _key_codes([np.append(self.combinations[n], values[n]) for n in self.keys])
        # The combinations come first and all differ, so each one's code is its position.
        return np.where(codes[count:] < count, codes[count:], -1)


def lookup_of(search: Search, keys: list[str], fixed: list[str]) -> Lookup:
    """Returns the rule that gives each key the values that most of its rows have."""
    rows = _has_key([search.values[name] for name in keys]) | (not fixed)
    values = {name: search.values[name][rows] for name in keys + fixed}
    key, whole = _key_codes([values[name] for name in keys]), _key_codes(list(values.values()))
    typical, counts = commonest_rows(key, whole)
    people = search.people.take(rows).count(whole, whole.max() + 1)[whole[typical]]
    return Lookup(
        keys=keys,
        fixed=fixed,
        combinations={name: column[typical].tolist() for name, column in values.items()},
        shares=np.where(people >= MIN_PEOPLE, counts / len(key), 0).tolist(),
        complete=not fixed or bool((people == 1) @ counts <= UNSEEN_SHARE * len(key)),
        ordered=[name for name in values if name not in search.categories],
    )


def commonest_rows(key: Ints, other: Ints) -> tuple[Ints, Ints]:
    """For each key, returns a row with its commonest other value, and how many rows have that."""
    joint = joint_codes(key, other)
    counts = np.bincount(joint)
    first_rows = np.empty(len(counts), np.intp)
    first_rows[joint] = np.arange(len(joint))
    best = pd.Series(counts).groupby(key[first_rows]).idxmax().to_numpy()
    return first_rows[best], counts[best]


def fixes(search: Search, keys: Values, name: str) -> bool:
    """Whether the keys fix the named column, and do so far better than any one of them less."""
    rows = _has_key(list(keys.values())) & ~search.capped([name, *keys])
    if rows.sum() < LEAST_EVIDENCE:
        return False
    parts = [codes_of(each[rows]) for each in keys.values()]
    key, other = _key_codes(parts), codes_of(search.values[name][rows])
    dirty = _exceptions(key, other)
    # Where only one key has an unusual value, as a count of 0 may, that is an exclusion.
    unusual_keys = np.unique(key[other != np.bincount(other).argmax()])
    if dirty > DIRTY_SHARE * len(key) or len(unusual_keys) < min(key.max(), 2):
        return False
    # A person's rows agree with each other for reasons of their own, so they count once.
    once = once_per_person(search.people.take(rows), key)
    if len(once) < LEAST_ROWS_PER_KEY * (key.max() + 1):
        return False
    groups = [part[once] for part in parts] if len(keys) > 1 else [np.zeros(len(once), np.intp)]
    by_chance = min(_exceptions(key[once], _shuffled(other[once], group)) for group in groups)
    return by_chance >= LEAST_EVIDENCE and dirty <= DIRTY_SHARE_OF_CHANCE * by_chance


def find_lookups(search: Search) -> None:
    """Compares pairs of rows that agree in one column, to see which others then agree too."""
    names = search.names
    most_values = min(search.size, SCREENED_ROWS) / LEAST_ROWS_PER_KEY
    keys = [name for name in names if search.levels(name) <= most_values]
    # A key that most rows lack may stand for just a few people.
    keys = [name for name in keys if _has_key([search.values[name]]).mean() > 0.5]
    # Keys with most values go first, and of two that fix each other, the category.
    keys.sort(key=lambda name: (-search.levels(name), name not in search.categories))
    if not keys:
        return
    codes = np.array([search.codes(name) for name in names], np.int32).T.copy()
    differ = {key: _differences(search, key, codes) for key in keys}
    rates = {key: differ[key].sum(axis=0) / max(len(differ[key]), 1) for key in keys}
    by_chance = (codes != np.roll(codes, 1, axis=0)).mean(axis=0)
    fixed: dict[str, list[str]] = {}
    for key in keys:
        likely = [names[i] for i in np.flatnonzero(rates[key] < 0.1 * by_chance)]
        fixed[key] = [n for n in likely if n != key and fixes(search, _take(search, key), n)]
        _accept(search, [key], fixed[key])
    for pair, likely in _likely_pairs(names, differ, rates).items():
        columns = _take(search, *pair)
        if not search.is_explained(*pair):
            known = {name for key in pair for name in fixed[key]}
            new = [name for name in likely if name not in known and not _is_fixed(search, name)]
            _accept(search, list(pair), [name for name in new if fixes(search, columns, name)])


def _likely_pairs(
    names: list[str], differ: dict[str, Flags], rates: dict[str, Floats]
) -> dict[tuple[str, str], list[str]]:
    """Returns the pairs of keys that may fix other columns, those of fewest values first."""
    keys, likely = list(differ)[::-1], defaultdict(list)
    positions, alone = [names.index(key) for key in keys], np.array([rates[key] for key in keys])
    for count, finer in enumerate(keys):
        differs = differ[finer].astype(np.float32)
        agrees = 1 - differs[:, positions[:count]]
        expected = agrees.sum(axis=0)[:, None] * np.minimum(alone[:count], rates[finer])
        is_likely = (expected >= LEAST_EVIDENCE / 2) & (agrees.T @ differs <= 0.05 * expected)
        for coarser, other in np.argwhere(is_likely):
            likely[keys[coarser], finer].append(names[other])
    return likely


def _accept(search: Search, keys: list[str], fixed: list[str]) -> None:
    fixed = [name for name in fixed if not _is_covered(search, keys, name)]
    if fixed:
        search.accept(lookup_of(search, sorted(keys, key=search.names.index), fixed))


def _is_covered(search: Search, keys: list[str], name: str) -> bool:
    """Whether every row that obeys the accepted rules has the right value of the named column."""
    explaining = (rule for rule in search.rules if rule.explains([*keys, name]))
    return any(not isinstance(rule, Lookup) or _reaches_all(search, rule) for rule in explaining)


def _reaches_all(search: Search, rule: Lookup) -> bool:
    has_key = _has_key([search.values[key] for key in rule.keys])
    return bool(sum(rule.shares) >= LEAST_COVERAGE and has_key.all())


def _is_fixed(search: Search, name: str) -> bool:
    """Whether a rule already gives the column. A second pair of keys would add little."""
    lookups = [rule for rule in search.rules if isinstance(rule, Lookup)]
    return search.is_derived(name) or any(name in rule.fixed for rule in lookups)


def _differences(search: Search, key: str, codes: NDArray[np.int32]) -> Flags:
    """For pairs of rows with the same key, returns whether they differ in each column."""
    own = search.codes(key)
    rows = np.flatnonzero(_has_key([search.values[key][: len(codes)]]))
    rows = rows[own[rows].argsort(kind="stable")]
    pairs = np.flatnonzero(own[rows[1:]] == own[rows[:-1]])
    pairs = pairs[:: len(pairs) // PAIRS + 1]
    return np.asarray(codes[rows[pairs]] != codes[rows[pairs + 1]])


def _take(search: Search, *names: str) -> Values:
    return {name: search.values[name] for name in names}


def _has_key(keys: list[Floats]) -> Flags:
    return np.asarray(np.all([~np.isnan(key) & (key != POOLED) for key in keys], axis=0))


def _key_codes(columns: list[Floats] | list[Ints]) -> Ints:
    codes = codes_of(columns[0])
    for column in columns[1:]:
        codes = joint_codes(codes, codes_of(column))
    return codes


def _exceptions(key: Ints, other: Ints) -> int:
    """Counts the rows that lack the commonest other value of their key."""
    return len(key) - int(commonest_rows(key, other)[1].sum())


def _shuffled(values: Ints, groups: Ints) -> Ints:
    """Gives each row the value of the row before it in its group."""
    order, result = groups.argsort(kind="stable"), np.empty_like(values)
    result[order] = np.roll(values[order], 1)
    return result

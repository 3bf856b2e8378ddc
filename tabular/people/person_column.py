"""Finds the column that identifies each row's person, in a table with several rows per person.

Such a column has many values, and other columns are constant within each of them. So has a product
with its price, and values alone can't tell the two apart. The heading therefore sets how many
constant columns it takes.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from synthboard.common.seeds import stream
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.encoding import Ints
from synthboard.tabular.people import headings
from synthboard.tabular.people.identifiers import are_contacts
from synthboard.tabular.people.labels import are_ordinary

# With fewer values a column is a category, unless it plainly holds people.
MIN_VALUES, MIN_NAMED_VALUES = 25, 10
# A value that has more of the rows than this is no person.
MAX_SHARE = 1 / 3
COMMON_SHARE = 0.1
# Fewer repeats than this share of the rows are mistakes in a column of row ids.
MIN_REPEATS = 0.02
# Records have errors, so "constant" allows this share of the changes that chance would make.
MAX_CHANGES = 0.03
# A constant column counts if chance would make it so less than once in e to this power.
MIN_SURPRISE = 12
# A sample of this many times the square root of the rows has 450 pairs, if everyone has two rows.
SAMPLE_FACTOR, MIN_SAMPLE = 30, 5000
FIRST_PAIRS = 32
# Whole numbers that use this share of their range are a counter, not a measurement.
MIN_DENSITY = 0.5


@dataclass(frozen=True)
class PersonColumn:
    name: str
    # The columns that are constant within each of its values.
    constant: list[str]
    is_people: bool
    # The candidate with the greatest rank is the likeliest.
    rank: tuple[bool, bool, int, int]


def find_person_column(table: TypedTable, excluded: Collection[str]) -> PersonColumn | None:
    """Returns the likeliest column. It may be a mere lookup, which `is_people` tells."""
    size = max(MIN_SAMPLE, SAMPLE_FACTOR * math.isqrt(len(table)))
    # In random order too, since in a sorted file neighbours agree in whatever changes slowly.
    rows = stream(0, "people").choice(len(table), min(size, len(table)), replace=False)
    frame = table.frame.iloc[rows]
    candidates = list(_ColumnSearch(table, frame).candidates(excluded))
    best = max(candidates, key=lambda c: c.rank, default=None)
    if best is None or not best.is_people:
        return best
    # A phone number and a patient number tell the same people apart, but some have no phone.
    twins = [c for c in candidates if c.name in best.constant and best.name in c.constant]
    return max([best, *(c for c in twins if c.is_people)], key=lambda c: frame[c.name].count())


class _ColumnSearch:
    def __init__(self, table: TypedTable, sample: pd.DataFrame) -> None:
        self._table, self._sample = table, sample
        self._names = list(sample.columns)
        # (columns, rows); −1 where missing.
        self._codes = np.array([pd.factorize(column)[0] for _, column in sample.items()])
        self._chance = np.array([_chance_of_a_match(codes) for codes in self._codes])

    def candidates(self, excluded: Collection[str]) -> Iterator[PersonColumn]:
        for position, name in enumerate(self._names):
            if name not in excluded and (found := self._candidate(name, position)):
                yield found

    def _candidate(self, name: str, position: int) -> PersonColumn | None:
        column, codes = self._sample[name], self._codes[position]
        counts = np.bincount(codes[codes >= 0])
        if len(counts) < MIN_NAMED_VALUES or not self._can_be_id(name):
            return None
        # In a sample, both rows of a pair must have been drawn.
        fewest = MIN_REPEATS * len(codes) ** 2 / len(self._table)
        if counts.max() > MAX_SHARE * len(codes) or counts.sum() - len(counts) < fewest:
            return None
        is_text = column.dtype.kind == "O" and isinstance(column.dropna().iloc[0], str)
        surely = headings.names_people(name) or (
            is_text and are_contacts(pa.array(column.dropna().unique().tolist()))
        )
        if len(counts) < MIN_VALUES and not surely:
            return None
        constant = self._constant_within(position)
        likely = headings.may_name_people(name)
        if not surely and not constant:
            return None
        if self._table.schema.columns[name] == "numerical" and not surely and not likely:
            if not self._is_counter(name):
                return None
            # An age fixes an age group, but that makes nobody of one age one person.
            constant = [other for other in constant if not self._is_binning_of(other, name)]
        # Going by a column that is set aside anyway costs nothing.
        needed = 1 if likely or name not in self._table.schema.modelled().columns else 2
        is_people = surely or (len(constant) >= needed and not headings.names_things(name))
        if is_people and is_text and not surely:
            is_people = not _are_things(column, constant)
        rank = is_people, surely, len(counts), is_text
        return PersonColumn(name, constant, is_people, rank) if is_people or constant else None

    def _can_be_id(self, name: str) -> bool:
        dtype = self._sample[name].dtype
        values = dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
        form = self._table.formats.get(name)
        return values.kind in "iO" and not (form and form.counted)

    def _constant_within(self, position: int) -> list[str]:
        codes = self._codes[position]
        order = np.argsort(codes, kind="stable")
        same = (codes[order[1:]] == codes[order[:-1]]) & (codes[order[1:]] >= 0)
        first, second = order[:-1][same], order[1:][same]
        # A few pairs from all over rule out most columns.
        step = max(len(first) // FIRST_PAIRS, 1)
        alike = self._codes[:, first[::step]] == self._codes[:, second[::step]]
        missing = (self._codes[:, first[::step]] < 0) | (self._codes[:, second[::step]] < 0)
        constant = []
        for other in np.flatnonzero(((alike | missing).mean(axis=1) > 0.8) & (self._chance < 1)):
            one, two = self._codes[other, first], self._codes[other, second]
            known = (one >= 0) & (two >= 0)
            surprise = -known.sum() * math.log(self._chance[other])
            if other != position and surprise >= MIN_SURPRISE:
                changes = (one != two)[known].mean()
                if changes <= MAX_CHANGES * (1 - self._chance[other]):
                    constant.append(self._names[other])
        return constant

    def _is_counter(self, name: str) -> bool:
        column = self._table.frame[name].dropna()
        span = int(column.max()) - int(column.min()) + 1
        return bool(column.is_monotonic_increasing or column.nunique() >= MIN_DENSITY * span)

    def _is_binning_of(self, other: str, name: str) -> bool:
        """Whether each value of the other column covers one stretch of this one's numbers."""
        order = np.argsort(self._sample[name].to_numpy(float, na_value=np.nan), kind="stable")
        codes = self._codes[self._names.index(other), order]
        stretches, values = np.count_nonzero(np.diff(codes)) + 1, len(np.unique(codes))
        # A column with a value for each person has as many stretches too, but in no order.
        if stretches > values or values < self._sample[name].nunique() / 2:
            return bool(stretches <= values)
        ordered = pd.Index(self._sample[other].iloc[order].dropna())
        return bool(ordered.is_monotonic_increasing or ordered.is_monotonic_decreasing)


def _are_things(column: pd.Series, constant: list[str]) -> bool:
    """Whether texts that fix these columns are goods, offences or the like.

    People may go by ordinary words too, so something else must show it: a price, the heading, or
    a value that has more of the rows than any person would.
    """
    shares = column.value_counts(normalize=True)
    has_other_sign = (
        any(map(headings.names_price, constant))
        or headings.topic_of(str(column.name)) in headings.ABOUT_THINGS
        or shares.max() > COMMON_SHARE
    )
    return has_other_sign and are_ordinary(list(map(str, shares.index[shares > 0])))


def _chance_of_a_match(codes: Ints) -> float:
    counts = np.bincount(codes[codes >= 0])
    return float((counts**2).sum() / counts.sum() ** 2) if len(counts) else 1.0

"""Tests whether fragments of a person's row, a few columns each, occur in the synthetic table."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
import scipy

from synthboard.common.seeds import stream
from synthboard.common.threads import map_in_threads
from synthboard.metrics.privacy.attack.linkage import Linkage
from synthboard.metrics.privacy.attack.matching import match
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.resolutions import EXACT, RESOLUTIONS, PooledColumn
from synthboard.metrics.searches import REAL_SIDES, rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Float32s

# A view suggests rows to link only if fewer real rows than this share pair up in it by chance.
MAX_PAIRED_SHARE = 0.1
# How many sets of columns of each size are drawn: with exact values, and at each other resolution.
SETS_BY_SIZE = {2: (105, 10), 3: (40, 10), 5: (30, 8), 8: (30, 8), 13: (10, 3)}


class ColumnSet(NamedTuple):
    """A set of columns, numbered as in the encoding, at one resolution."""

    resolution: int
    columns: tuple[int, ...]


class FragmentMatches(NamedTuple):
    # Both are (views, people). `match` defines them.
    evidence: Float32s
    surprise: Float32s
    # The best linkage weights that the views lead to: with a synthetic row, and with a real one.
    links: Float32s


class Fragments:
    def __init__(
        self, tables: Tables, people: AttackedPeople, numbers: Sequence[PooledColumn]
    ) -> None:
        self._tables, self._people, self._numeric = tables, people, len(numbers)
        sides = [rows_of(tables, side) for side in (*REAL_SIDES, "synthetic")]
        categorical = len(sides[0].codes)
        self._columns = self._numeric + categorical
        # Each numeric column at every resolution, and then the categorical ones.
        first = self._numeric * RESOLUTIONS
        self._codes = np.empty((first + categorical, sum(map(len, sides))), np.int32)
        for column, each in enumerate(numbers):
            self._codes[column * RESOLUTIONS :][:RESOLUTIONS] = each.codes(len(people.owners))
        np.concatenate([side.codes for side in sides], axis=1, out=self._codes[first:])
        self._linkage = Linkage.of(numbers, self._codes[first:], len(people.owners))
        self._entropies: dict[int, float] = {}

    def families(self) -> Iterator[list[ColumnSet]]:
        """Yields the views that are always tried, grouped by resolution and size."""
        rng = stream(self._tables.seed, "fragments")
        for resolution in range(RESOLUTIONS if self._numeric else 1):
            for size, counts in {1: (self._columns, self._columns), **SETS_BY_SIZE}.items():
                sets = _column_sets(self._columns, size, counts[resolution != EXACT], rng)
                views = [ColumnSet(resolution, columns) for columns in sets]
                if views := [view for view in views if self._is_distinct(view)]:
                    yield views

    def nearby_views(self, view: ColumnSet) -> list[ColumnSet]:
        """Returns the views with one column more or fewer, or at another resolution."""
        sets = [sorted({*view.columns} ^ {column}) for column in range(self._columns)]
        near = [ColumnSet(view.resolution, tuple(columns)) for columns in sets if columns]
        near += [ColumnSet(resolution, view.columns) for resolution in range(RESOLUTIONS)]
        return [
            each if self._is_distinct(each) else ColumnSet(EXACT, each.columns) for each in near
        ]

    def match_views(self, views: Sequence[ColumnSet], link: bool = False) -> FragmentMatches:
        tables, people = self._tables, self._people
        evidence, surprise = np.empty((2, len(views), len(people.rows)), np.float32)
        per_member = len(tables.synthetic) / len(tables.train)

        def fill(place: int) -> list[Float32s]:
            view, partners = views[place], np.empty((2, len(people.rows)), np.int64)
            columns = np.array([self._code_row(view.resolution, column) for column in view.columns])
            found = evidence[place], surprise[place], partners
            match(self._codes, columns, people.owners, people.rows, per_member, *found)
            if link and (partners[1] >= 0).mean() < MAX_PAIRED_SHARE:
                return [self._linkage.weigh(people.rows, each) for each in partners]
            return []

        links = np.zeros((2, 2, len(people.rows)), np.float32)
        for weights in filter(None, map_in_threads(fill, range(len(views)), tables.threads)):
            np.maximum(links, weights, out=links)
        return FragmentMatches(people.mean(evidence), people.max(surprise), people.max(links))

    def shares(self, columns: tuple[int, ...]) -> dict[int, float]:
        """Returns each column's share of a fragment's entropy."""
        for column in set(columns) - self._entropies.keys():
            codes = self._codes[self._code_row(EXACT, column), self._people.rows]
            self._entropies[column] = scipy.stats.entropy(np.bincount(codes))
        total = sum(self._entropies[column] for column in columns) or 1
        return {column: self._entropies[column] / total for column in columns}

    def _code_row(self, resolution: int, column: int) -> int:
        if column < self._numeric:
            return column * RESOLUTIONS + resolution
        return column + self._numeric * (RESOLUTIONS - 1)

    def _is_distinct(self, view: ColumnSet) -> bool:
        """Whether the view differs from the exact one. Categories don't change with resolution."""
        return view.resolution == EXACT or view.columns[0] < self._numeric


def _column_sets(
    columns: int, size: int, limit: int, rng: np.random.Generator
) -> list[tuple[int, ...]]:
    """Returns all sets of that size, or a random choice if there are more than `limit`."""
    if comb(columns, size) <= limit:
        return list(combinations(range(columns), size))
    drawn = np.sort(rng.random((limit, columns)).argsort(axis=1)[:, :size], axis=1)
    return list(dict.fromkeys(map(tuple, drawn.tolist())))

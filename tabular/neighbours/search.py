"""Exact nearest-neighbour search in Gower distance.

The distance is the mean over columns of |a − b| / (the training range), capped at 1, for numbers,
and of 0 or 1 for categories and constant columns. Missing is 0 from missing and 1 from any value.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from synthboard.common.threads import map_in_threads
from synthboard.tabular.distinct import MISSING, Distinct, points_of
from synthboard.tabular.encoding import Encoded, Encoding, Flags, Float32s, Floats, Ints
from synthboard.tabular.neighbours import kernels
from synthboard.tabular.neighbours.layout import (
    COLUMNS_PER_PASS,
    ROWS_PER_BLOCK,
    Bytes,
    lay_out,
    positions,
)
from synthboard.tabular.neighbours.matching import match
from synthboard.tabular.neighbours.sieve import GAPS_PER_BYTE, MAX_GAP

ROWS_PER_TASK = 1024
TIES_AT_ONCE = 2_000_000
NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Both arrays are (query rows, k), closest first."""

    distances: Floats
    rows: Ints


def nearest(
    queries: Encoded, searched: Encoded, encoding: Encoding, k: int = 1, threads: int = 1
) -> Neighbours:
    """Finds the k closest searched rows to each query row. Ties go to the earlier row."""
    return Index(searched, encoding).nearest(queries, k, threads)


def load_kernels() -> None:
    """Compiles the kernels, or reads them from numba's cache, by searching one row."""
    row = Encoded(np.zeros((1, 1)), np.zeros((0, 1), np.int32))
    index = Index(row, Encoding([""], [], [0], np.zeros(1), np.ones(1), [], []))
    index.nearest(row)
    index.matches(row, row.numbers)


class Index:
    """A table made ready for many searches.

    With `squared`, a column adds min(gap², 2): neighbours are then those of the Euclidean
    distance between min-max scaled, one-hot rows.
    """

    def __init__(self, searched: Encoded, encoding: Encoding, squared: bool = False) -> None:
        if not len(searched):
            raise ValueError("there are no rows to search")
        points = points_of(searched)
        self.distinct = Distinct.of(points)
        if len(self.distinct) < len(points):
            points = points[self.distinct.first]
        self._low = np.nan_to_num(encoding.low)
        self._ranges = np.nan_to_num(encoding.high - encoding.low)
        widths = np.concatenate([self._ranges, np.zeros(len(searched.codes))])
        sieved_numbers = 0 if squared else len(self._low) + -len(self._low) % GAPS_PER_BYTE
        self._searched = kernels.SearchSpace(points, widths, squared, sieved_numbers)
        coarse = self._coarse(points)
        self._layout = lay_out(coarse, self._sieved(coarse))

    def nearest(self, queries: Encoded, k: int = 1, threads: int = 1) -> Neighbours:
        if not 1 <= k <= len(self.distinct.ids):
            raise ValueError(f"can't find {k} neighbours among {len(self.distinct.ids)} rows")
        points = points_of(queries)
        unique = Distinct.of(points)
        bounds = np.full((len(unique), min(k, len(self.distinct))), np.inf)
        found = self._search(points[unique.first], np.full(len(unique), -1), bounds, threads)
        distances, rows = self._with_repeats(found, k)
        return Neighbours(distances[unique.ids], rows[unique.ids])

    def ties(
        self, queries: Encoded, threads: int = 1, skipped: Ints | None = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Pairs each query row with every distinct row at its least distance.

        Yields (query rows, ids in `distinct`) in pieces of bounded size; a query row's pairs
        are all in one piece. `skipped` gives each query row an id to pass over, or −1.
        """
        points = points_of(queries)
        skipped = np.full(len(points), -1) if skipped is None else skipped
        found = self._search(points, skipped, np.full((len(points), 1), np.inf), threads)
        alone = np.flatnonzero(found.tied == 1)
        yield alone, found.rows[alone, 0]
        tied = np.flatnonzero(found.tied > 1)
        piece = np.cumsum(found.tied[tied]) // TIES_AT_ONCE
        for rows in np.split(tied, np.flatnonzero(np.diff(piece)) + 1):
            counts = found.tied[rows]
            bounds = found.distances[rows]
            again = self._search(points[rows], skipped[rows], bounds, threads, counts)
            yield rows.repeat(counts), again.ties

    def matches(self, queries: Encoded, tolerances: Floats, threads: int = 1) -> Flags:
        """Whether each query row has a row with its categories and nulls, and numbers close by.

        `tolerances` has the shape of `queries.numbers`.
        """

        def check(rows: Ints) -> Flags:
            points = points_of(queries.take(rows))
            allowed = np.zeros_like(points)
            allowed[:, : len(tolerances)] = np.nan_to_num(tolerances[:, rows].T, posinf=0)
            # A little wider, as a ± tolerance rounds differently from |a − b|.
            reach = allowed * (1 + 1e-9)
            boxes = np.stack([self._coarse(points - reach), self._coarse(points + reach)], axis=1)
            return match(self._searched.points, self._layout, points, allowed, boxes)

        return np.concatenate(map_in_threads(check, _tasks(np.arange(len(queries))), threads))

    def _coarse(self, points: Floats) -> Float32s:
        """Scales and clips, which keeps the order of values and never widens a capped gap."""
        numeric, columns = len(self._low), points.shape[1]
        coarse = np.zeros((len(points), columns + -columns % COLUMNS_PER_PASS), np.float32)
        numbers = points[:, :numeric]
        with np.errstate(over="ignore"):
            scaled = numbers - self._low
            scaled /= np.where(self._ranges > 0, self._ranges, 1)
        coarse[:, :numeric] = scaled.clip(-2, 3, out=scaled)
        coarse[:, :numeric][numbers == MISSING] = -4
        coarse[:, numeric:columns] = points[:, numeric:]
        # Two apart, so that differing categories reach either cap.
        coarse[:, numeric:columns] *= 2
        return coarse

    def _sieved(self, coarse: Float32s) -> Bytes:
        """Cuts values to bytes. Numbers are clipped and codes wrap, so a gap may only shrink.

        Squared gaps have no use for sums of plain ones, so their numbers are left out.
        """
        numeric, room = len(self._low), self._searched.sieved_numbers
        codes = coarse[:, numeric : len(self._searched.widths)]
        sieved = np.zeros((len(coarse), room + codes.shape[1]), np.uint8)
        numbers = slice(min(numeric, room))
        sieved[:, numbers] = coarse[:, numbers].clip(0, 1) * MAX_GAP
        sieved[:, room:] = codes.astype(np.int64) // 2
        return sieved

    def _search(
        self, points: Floats, skipped: Ints, bounds: Floats, threads: int, ties: Ints = NO_ROWS
    ) -> kernels.Results:
        """Searches within `bounds`. Given how many ties each row has, it lists them."""
        coarse = self._coarse(points)
        order = positions(self._layout.nodes, self._layout.thresholds, coarse)
        queries = kernels.Queries(
            points, coarse, self._sieved(coarse), order // ROWS_PER_BLOCK, skipped
        )
        found = kernels.Results(
            distances=bounds,
            rows=np.full(bounds.shape, -1),
            tied=np.zeros(len(points), np.int64),
            starts=np.cumsum(ties) - ties,
            ties=np.empty(ties.sum(), np.int64),
        )
        map_in_threads(
            lambda rows: kernels.search(self._searched, self._layout, queries, found, rows),
            _tasks(np.argsort(order)),
            threads,
        )
        return found

    def _with_repeats(self, found: kernels.Results, k: int) -> tuple[Floats, Ints]:
        """Expands the closest distinct rows into the closest rows."""
        counts = self.distinct.counts
        if k == 1 or counts.max() == 1:
            return found.distances, self.distinct.first[found.rows]
        room = np.minimum(counts[found.rows].cumsum(axis=1), k)
        taken = np.diff(room, axis=1, prepend=0).ravel()
        # For each of the k places: the distinct row found that fills it, and which of its repeats.
        slots = np.arange(len(taken)).repeat(taken).reshape(-1, k)
        repeats = np.arange(k) - (room.ravel() - taken)[slots]
        starts = (counts.cumsum() - counts)[found.rows.ravel()[slots]]
        by_id = np.argsort(self.distinct.ids, kind="stable")
        return found.distances.ravel()[slots], by_id[starts + repeats]


def _tasks(rows: Ints) -> list[Ints]:
    return np.split(rows, range(ROWS_PER_TASK, len(rows), ROWS_PER_TASK))

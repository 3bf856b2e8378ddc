"""A density for a column's ordinary numbers that is too plain to show any one of them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from synthboard.generators.columns.levels import Levels
from synthboard.generators.trees.noise import noisy_shares
from synthboard.tabular.encoding import Floats

# Kolmogorov's statistic that makes a piece uneven. An even one exceeds it one time in 300.
UNEVEN = 1.8
# The share of rows that must lie on a grid.
ON_GRID = 0.9
MIN_GRID_VALUES = 3
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Grid:
    """Evenly spaced values, such as whole years, tenths or thousands."""

    origin: float
    step: float

    @classmethod
    def of(cls, values: Floats, counts: Levels, least: int) -> Self | None:
        """From the values that at least `least` rows share."""
        shared = values[counts >= max(least, 2)]
        if len(shared) < MIN_GRID_VALUES:
            return None
        gaps, times = np.unique(
            [float(f"{gap:.7g}") for gap in np.diff(shared)], return_counts=True
        )
        grid = cls(float(values[counts.argmax()]), float(gaps[times.argmax()]))
        if np.ptp(values) / 2**40 >= grid.step:
            return None
        # The commonest value, often a zero, lies on any grid.
        on_grid = counts[grid.holds(values)].sum() - counts.max()
        return grid if on_grid >= ON_GRID * (counts.sum() - counts.max()) else None

    def places(self, values: Floats) -> Floats:
        return np.asarray(np.rint((values - self.origin) / self.step))

    def holds(self, values: Floats) -> NDArray[np.bool_]:
        off = (values - self.origin) / self.step - self.places(values)
        return np.asarray(np.abs(off) < TOLERANCE)


@dataclass(frozen=True, eq=False)
class Density:
    """Even between knots, and with a knot only where the rows call for one."""

    knots: Floats
    # The share of the rows below each knot.
    below: Floats
    grid: Grid | None
    # The grid's places that are skipped, since their values have weights of their own.
    holes: Floats

    @classmethod
    def of(
        cls,
        values: Floats,
        counts: Levels,
        grid: Grid | None,
        taken: Floats,
        least: int,
        rng: np.random.Generator,
    ) -> Self:
        """The outer knots lie inside the `least` − 1 lowest and highest rows."""
        rows, holes = values.repeat(counts), np.empty(0)
        if grid is not None:
            holes, places = grid.places(taken[grid.holds(taken)]), grid.places(rows)
            places -= holes.searchsorted(places)
            # Equal values are spread evenly over their step.
            first, last = places.searchsorted(places), places.searchsorted(places, "right")
            rows = places + (np.arange(len(rows)) - first + 0.5) / (last - first) - 0.5
        inner = rows[least - 1 : len(rows) - least + 1]
        # Each knot is a mean of neighbours, and so nobody's own value.
        width = min(3, least, len(inner))
        inner = np.convolve(inner, np.full(width, 1 / width), "valid")
        ranks = _knot_ranks(inner, 2 * least)
        edges = np.array([0, *ranks[1:-1] + (len(rows) - len(inner) + 1) / 2, len(rows)])
        below = np.append(0, noisy_shares(np.diff(edges), rng).cumsum())
        return cls(inner[ranks], below, grid, holes)

    def quantiles(self, shares: Floats) -> Floats:
        values = np.interp(shares, self.below, self.knots)
        if self.grid is None:
            return np.asarray(values)
        places = np.rint(values)
        places += (self.holes - np.arange(len(self.holes))).searchsorted(places, "right")
        return np.asarray(self.grid.origin + self.grid.step * places)


def _knot_ranks(rows: Floats, least: int) -> Levels:
    """Cuts each uneven piece, and then takes back the cuts that later ones made needless."""
    pieces = [(0, len(rows) - 1)]
    for low, high in pieces:
        if (cut := _cut(rows, low, high, least)) is not None:
            pieces += [(low, cut), (cut, high)]
    ranks, kept = [*sorted({low for low, _ in pieces}), len(rows) - 1], [0]
    for rank, following in pairwise(ranks[1:]):
        if _cut(rows, kept[-1], following, least) is not None:
            kept.append(rank)
    return np.array([*kept, len(rows) - 1])


def _cut(rows: Floats, low: int, high: int, least: int) -> int | None:
    """Where an uneven piece strays most, with at least `least` rows on either side."""
    if high - low < 2 * least or rows[high] <= rows[low]:
        return None
    ranks = np.arange(low + least, high - least + 1)
    expected = low + (rows[ranks] - rows[low]) / (rows[high] - rows[low]) * (high - low)
    strays = np.abs(ranks - expected)
    return int(ranks[strays.argmax()]) if strays.max() > UNEVEN * np.sqrt(high - low) else None

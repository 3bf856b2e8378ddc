"""Fits a density to a column's ordinary numbers that is too coarse to reveal any one of them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from synthboard.generators.columns.levels import Levels
from synthboard.generators.trees.noise import noisy_shares
from synthboard.tabular.encoding import Floats

# Kolmogorov's statistic that makes a piece uneven. An even one exceeds it one time in 300.
UNEVEN_STATISTIC = 1.8
# The share of rows that must lie on a grid.
ON_GRID = 0.9
MIN_GRID_VALUES = 3
TOLERANCE = 1e-4


@dataclass(frozen=True)
class ValueGrid:
    """Evenly spaced values, such as whole years, tenths or thousands."""

    origin: float
    step: float

    @classmethod
    def of(cls, values: Floats, counts: Levels, min_rows: int) -> Self | None:
        """Finds the grid of the values that at least `min_rows` rows share, if there is one."""
        shared = values[counts >= max(min_rows, 2)]
        if len(shared) < MIN_GRID_VALUES:
            return None
        rounded_gaps = [float(f"{gap:.7g}") for gap in np.diff(shared)]
        gaps, times = np.unique(rounded_gaps, return_counts=True)
        grid = cls(float(values[counts.argmax()]), float(gaps[times.argmax()]))
        if np.ptp(values) / 2**40 >= grid.step:
            return None
        # The commonest value, often a zero, lies on any grid.
        on_grid = counts[grid.holds(values)].sum() - counts.max()
        return grid if on_grid >= ON_GRID * (counts.sum() - counts.max()) else None

    def steps_to(self, values: Floats) -> Floats:
        return np.asarray(np.rint((values - self.origin) / self.step))

    def holds(self, values: Floats) -> NDArray[np.bool_]:
        off = (values - self.origin) / self.step - self.steps_to(values)
        return np.asarray(np.abs(off) < TOLERANCE)


@dataclass(frozen=True, eq=False)
class Density:
    """Is uniform between knots, and has a knot only where the rows call for one."""

    knots: Floats
    # The share of the rows below each knot.
    below: Floats
    grid: ValueGrid | None
    # The grid's steps that are skipped, since their values have weights of their own.
    holes: Floats

    @classmethod
    def of(
        cls,
        values: Floats,
        counts: Levels,
        grid: ValueGrid | None,
        taken: Floats,
        min_rows: int,
        rng: np.random.Generator,
    ) -> Self:
        """The outer knots lie inside the `min_rows` − 1 lowest and highest rows."""
        rows, holes = values.repeat(counts), np.empty(0)
        if grid is not None:
            holes, steps = grid.steps_to(taken[grid.holds(taken)]), grid.steps_to(rows)
            steps -= holes.searchsorted(steps)
            # Equal values are spread evenly over their step.
            first, last = steps.searchsorted(steps), steps.searchsorted(steps, "right")
            rows = steps + (np.arange(len(rows)) - first + 0.5) / (last - first) - 0.5
        inner = rows[min_rows - 1 : len(rows) - min_rows + 1]
        # Each knot is a mean of neighbours, and so nobody's own value.
        width = min(3, min_rows, len(inner))
        inner = np.convolve(inner, np.full(width, 1 / width), "valid")
        ranks = _knot_ranks(inner, 2 * min_rows)
        edges = np.array([0, *ranks[1:-1] + (len(rows) - len(inner) + 1) / 2, len(rows)])
        below = np.append(0, noisy_shares(np.diff(edges), rng).cumsum())
        return cls(inner[ranks], below, grid, holes)

    def quantiles(self, shares: Floats) -> Floats:
        values = np.interp(shares, self.below, self.knots)
        if self.grid is None:
            return np.asarray(values)
        steps = np.rint(values)
        steps += (self.holes - np.arange(len(self.holes))).searchsorted(steps, "right")
        return np.asarray(self.grid.origin + self.grid.step * steps)


def _knot_ranks(rows: Floats, min_rows: int) -> Levels:
    """Cuts each uneven piece, and then takes back the cuts that later ones made needless."""
    pieces = [(0, len(rows) - 1)]
    for low, high in pieces:
        if (cut := _best_cut(rows, low, high, min_rows)) is not None:
            pieces += [(low, cut), (cut, high)]
    ranks, kept = [*sorted({low for low, _ in pieces}), len(rows) - 1], [0]
    for rank, following in pairwise(ranks[1:]):
        if _best_cut(rows, kept[-1], following, min_rows) is not None:
            kept.append(rank)
    return np.array([*kept, len(rows) - 1])


def _best_cut(rows: Floats, low: int, high: int, min_rows: int) -> int | None:
    """Finds where an uneven piece deviates most, with at least `min_rows` on either side."""
    if high - low < 2 * min_rows or rows[high] <= rows[low]:
        return None
    ranks = np.arange(low + min_rows, high - min_rows + 1)
    expected = low + (rows[ranks] - rows[low]) / (rows[high] - rows[low]) * (high - low)
    deviations = np.abs(ranks - expected)
    return (
        int(ranks[deviations.argmax()])
        if deviations.max() > UNEVEN_STATISTIC * np.sqrt(high - low)
        else None
    )

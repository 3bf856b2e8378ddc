"""What may be told of one column: its common values, roughly how common, and a plain density.

Samples are drawn from this alone, so however many are drawn, they hold no rare category, no
extreme and no exact count.
"""

from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.generators.columns.levels import Column, Levels
from synthboard.generators.columns.precision import decimals_of, rounded
from synthboard.generators.trees.axis import Axis
from synthboard.generators.trees.density import Density, Grid
from synthboard.generators.trees.noise import noisy_shares
from synthboard.tabular.encoding import Floats

# A numeric column is modelled value by value if this few values hold this share of its rows.
FEW_VALUES, FEW_VALUES_SHARE = 32, 0.9
# In standard errors: how far a spike stands above the values beside it.
SPIKE = 4
# How finely the trees see a density.
CELLS = 200
# The rows of a rare category join categories within this share of the rows, either way.
REACH = 0.05
Flags = NDArray[np.bool_]


class Marginal(Protocol):
    # The training rows, as coarsely as the trees see them.
    column: Column

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Levels, pd.Series]:
        """Independent draws in ascending order: their levels in `column`, and their values."""


def marginal_of(column: Column, least: int, rng: np.random.Generator) -> Marginal:
    """`least` rows must share a value, or lie at or beyond a number, for it to be drawn."""
    counts = column.counts
    # A fixed threshold would tell whether a value has one row more or fewer.
    common = counts >= rng.integers(least, 2 * least, column.size)
    common[counts.argmax()] = counts.max() >= least
    if column.numeric and counts[int(column.has_gap) :].sum() >= 2 * least - 1:
        return _Numbers(column, common, least, rng)
    return _Categories(column, common, rng) if common.any() else _Withheld(column)


class _Withheld:
    """Every value is rare, so all are missing."""

    def __init__(self, column: Column) -> None:
        blank = column.values.iloc[:0].reindex([0])
        self.column = Column(column.name, column.numeric, blank, np.zeros_like(column.levels))

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Levels, pd.Series]:
        levels = np.zeros(rows, np.intp)
        return levels, self.column.decode(levels)


class _Categories:
    """The rows of rare categories go to common ones nearby, in proportion to their sizes."""

    def __init__(self, column: Column, common: Flags, rng: np.random.Generator) -> None:
        levels, rare = (common.cumsum() - 1)[column.levels], ~common[column.levels]
        ends = column.counts[common].cumsum() / (~rare).sum()
        places = np.append(0, ends)[levels[rare] + 1].clip(REACH, 1 - REACH)
        levels[rare] = ends[:-1].searchsorted(places + rng.uniform(-REACH, REACH, len(places)))
        values = column.decode(np.flatnonzero(common))
        self.column = Column(column.name, column.numeric, values, levels)
        self._shares = noisy_shares(self.column.counts, rng)

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Levels, pd.Series]:
        levels = np.arange(self.column.size).repeat(rng.multinomial(rows, self._shares))
        return levels, self.column.decode(levels)


class _Numbers:
    """Spikes, such as zeros, round amounts and the gap, beside a density for all the rest."""

    def __init__(self, column: Column, common: Flags, least: int, rng: np.random.Generator) -> None:
        self._axis, gap = Axis(column), int(column.has_gap)
        values, counts = self._axis.numbers[gap:], column.counts[gap:]
        self._grid = grid = Grid.of(values, counts, least)
        spiked = _spikes(values, counts, common[gap:], grid, rng)
        self._spikes = np.flatnonzero(np.append(common[:gap], spiked))
        weights, cuts = column.counts[self._spikes], self._axis.numbers[self._spikes]
        # Each spike is a cell of its own.
        cuts = np.append(cuts, np.nextafter(cuts, np.inf))
        self._density = None
        if (rest := counts[~spiked].sum()) >= 2 * least - 1:
            self._density = Density.of(
                values[~spiked], counts[~spiked], grid, values[spiked], least, rng
            )
            shares = np.append(np.linspace(0, 1, CELLS + 1)[1:-1], self._density.below[1:-1])
            weights, cuts = (
                np.append(weights, rest),
                np.append(cuts, self._density.quantiles(shares)),
            )
        self._shares, self._cuts = noisy_shares(weights, rng), np.unique(cuts)
        self.column = self._coarse(column)

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Levels, pd.Series]:
        counts = rng.multinomial(rows, self._shares)
        places: NDArray[Any] = self._spikes.repeat(counts[: len(self._spikes)])
        drawn = self._axis.numbers[places]
        if self._density is not None:
            new = self._density.quantiles(rng.random(counts[-1]))
            places, drawn = np.append(places, self._axis.places(new)), np.append(drawn, new)
        order = drawn.argsort(kind="stable")
        values = self._axis.values(places[order])
        cells = self._cuts.searchsorted(drawn[order], "right")
        return self._cells.searchsorted(cells).clip(max=len(self._cells) - 1), self._tidy(values)

    def _coarse(self, column: Column) -> Column:
        cells = self._cuts.searchsorted(self._axis.numbers, "right")
        self._cells, levels, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        middles = sizes.cumsum() - 1 - sizes // 2
        return Column(column.name, True, column.decode(middles), levels[column.levels])

    def _tidy(self, values: pd.Series) -> pd.Series:
        """Floats on a grid lose the error of their arithmetic."""
        if self._grid is None or values.dtype.kind != "f":
            return values
        numbers = values.to_numpy()
        neat = rounded(numbers, decimals_of(np.array([self._grid.origin, self._grid.step])).max())
        return pd.Series(np.where(np.isclose(numbers, neat, 1e-12, 0), neat, numbers))


def _spikes(
    values: Floats, counts: Levels, common: Flags, grid: Grid | None, rng: np.random.Generator
) -> Flags:
    """The values that get weights of their own. Each such weight tells a little of its rows."""
    if 0 < common.sum() <= FEW_VALUES and counts[common].sum() >= FEW_VALUES_SHARE * counts.sum():
        return common
    beside = np.zeros(len(values))
    if grid is not None:
        for step in (-grid.step, grid.step):
            low, high = (values.searchsorted(values + step * share) for share in (0.99, 1.01))
            beside += np.abs(np.subtract(*np.append(0, counts.cumsum())[[high, low]])) / 2
    heights = (counts - beside) / np.sqrt(counts)
    return np.asarray(common & (heights > SPIKE + rng.uniform(-0.5, 0.5, len(counts))))

"""What may be revealed of one column: its common values, noisy shares, and a coarse density.

Samples are drawn from this alone, so however many are drawn, they hold no rare category, no
extreme and no exact count.
"""

from typing import Protocol

import numpy as np
import pandas as pd

from synthboard.generators.columns.levels import LevelColumn, Levels
from synthboard.generators.columns.precision import decimals_of, rounded
from synthboard.generators.trees.density import Density, ValueGrid
from synthboard.generators.trees.noise import noisy_shares
from synthboard.generators.trees.numeric_axis import NumericAxis
from synthboard.tabular.encoding import Flags, Floats
from synthboard.tabular.people.counting import PeopleCounter

# A numeric column is modelled value by value if this few values hold this share of its rows.
FEW_VALUES, FEW_VALUES_SHARE = 32, 0.9
# A spike stands this many standard errors above its neighbours, which takes about 30 rows.
SPIKE_Z_SCORE = 5.5
# The trees see a density in this many cells, and it is drawn from in this many slices.
CELLS, SLICES = 200, 4000
# The rows of a rare category join categories within this share of the rows, either way.
MERGE_REACH = 0.05


class Marginal(Protocol):
    # The training rows, as coarsely as the trees see them.
    column: LevelColumn
    # How often each of its levels is to be drawn.
    shares: Floats

    def at(self, quantiles: Floats) -> tuple[Levels, pd.Series]:
        """Returns the levels in `column`, and the values, at these quantiles."""


def marginal_of(column: LevelColumn, people: PeopleCounter, rng: np.random.Generator) -> Marginal:
    """A value is only ever drawn if at least `people.min_people` people share it."""
    minimum, counts = people.min_people, people.count(column.levels, column.size)
    # A fixed threshold would tell whether a value has one row more or fewer.
    common = counts >= rng.integers(minimum, 2 * minimum, column.size)
    common[counts.argmax()] = counts.max() >= minimum
    if column.numeric and counts[int(column.has_missing) :].sum() >= 2 * minimum - 1:
        return _NumericMarginal(column, common, minimum, rng)
    if not common.any():
        # Every value is rare, so all are missing.
        blank = column.values.iloc[:0].reindex([0])
        column = LevelColumn(column.name, column.numeric, blank, np.zeros_like(column.levels))
        common = np.ones(1, bool)
    return _CategoricalMarginal(column, common, rng)


class _CategoricalMarginal:
    """The rows of rare categories go to common ones nearby, in proportion to their sizes."""

    def __init__(self, column: LevelColumn, common: Flags, rng: np.random.Generator) -> None:
        levels, rare = (common.cumsum() - 1)[column.levels], ~common[column.levels]
        ends = column.counts[common].cumsum() / (~rare).sum()
        positions = np.append(0, ends)[levels[rare] + 1].clip(MERGE_REACH, 1 - MERGE_REACH)
        levels[rare] = ends[:-1].searchsorted(
            positions + rng.uniform(-MERGE_REACH, MERGE_REACH, len(positions))
        )
        values = column.decode(np.flatnonzero(common))
        self.column = LevelColumn(column.name, column.numeric, values, levels)
        self.shares = noisy_shares(self.column.counts, rng)

    def at(self, quantiles: Floats) -> tuple[Levels, pd.Series]:
        levels = self.shares.cumsum()[:-1].searchsorted(quantiles, "right")
        return levels, self.column.decode(levels)


class _NumericMarginal:
    """Has spikes, such as zeros, round amounts and missing, beside a density for the rest."""

    def __init__(
        self, column: LevelColumn, common: Flags, minimum: int, rng: np.random.Generator
    ) -> None:
        self._axis, first = NumericAxis(column), int(column.has_missing)
        values, counts = self._axis.numbers[first:], column.counts[first:]
        self._grid = grid = ValueGrid.of(values, counts, minimum)
        spiked = _spikes(values, counts, common[first:], grid, rng)
        spikes = np.flatnonzero(np.append(common[:first], spiked))
        weights, numbers = column.counts[spikes], self._axis.numbers[spikes]
        # Each spike is a cell of its own.
        cuts, self._density = np.append(numbers, np.nextafter(numbers, np.inf)), None
        if (rest := counts[~spiked].sum()) < 2 * minimum - 1:
            shares = noisy_shares(weights, rng)
        else:
            self._density = density = Density.of(
                values[~spiked], counts[~spiked], grid, values[spiked], minimum, rng
            )
            cells = np.append(np.arange(1, CELLS) / CELLS, density.below[1:-1])
            cuts = np.append(cuts, density.quantiles(cells))
            numbers = np.append(numbers, density.quantiles((np.arange(SLICES) + 0.5) / SLICES))
            shares = noisy_shares(np.append(weights, rest), rng)
            shares = np.append(shares[:-1], np.full(SLICES, shares[-1] / SLICES))
        # A part is a spike or, after those, a slice. `_parts` lists them by value.
        self._spikes, self._parts = spikes, numbers.argsort(kind="stable")
        self._below = np.append(0, shares[self._parts].cumsum())
        self.column, self._levels = _coarsen(column, self._axis.numbers, np.unique(cuts), numbers)
        self.shares = np.bincount(self._levels, shares, self.column.size).astype(float)

    def at(self, quantiles: Floats) -> tuple[Levels, pd.Series]:
        ranks = self._below[1:-1].searchsorted(quantiles, "right")
        parts, positions = self._parts[ranks], np.zeros(len(quantiles))
        spiked = parts < len(self._spikes)
        positions[spiked] = self._spikes[parts[spiked]]
        if self._density is not None:
            within = (quantiles - self._below[ranks]) / np.diff(self._below)[ranks]
            shares = (parts - len(self._spikes) + within)[~spiked] / SLICES
            positions[~spiked] = self._axis.levels_at(self._density.quantiles(shares))
        return self._levels[parts], self._round_to_grid(self._axis.values(positions))

    def _round_to_grid(self, values: pd.Series) -> pd.Series:
        """Removes the error that arithmetic leaves in floats on a grid."""
        if self._grid is None or values.dtype.kind != "f":
            return values
        numbers = values.to_numpy()
        neat = rounded(numbers, decimals_of(np.array([self._grid.origin, self._grid.step])).max())
        return pd.Series(np.where(np.isclose(numbers, neat, 1e-12, 0), neat, numbers))


def _coarsen(
    column: LevelColumn, numbers: Floats, cuts: Floats, others: Floats
) -> tuple[LevelColumn, Levels]:
    """Returns the column with a level for each cell that has rows, and the levels of `others`."""
    cells = cuts.searchsorted(numbers, "right")
    filled, levels, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    middles = column.decode(sizes.cumsum() - 1 - sizes // 2)
    placed = filled[:-1].searchsorted(cuts.searchsorted(others, "right"))
    return LevelColumn(column.name, True, middles, levels[column.levels]), placed


def _spikes(
    values: Floats, counts: Levels, common: Flags, grid: ValueGrid | None, rng: np.random.Generator
) -> Flags:
    """Marks the values that get weights of their own. Each weight reveals a little of its rows."""
    if 0 < common.sum() <= FEW_VALUES and counts[common].sum() >= FEW_VALUES_SHARE * counts.sum():
        return common
    beside = np.zeros(len(values))
    if grid is not None:
        for step in (-grid.step, grid.step):
            low, high = (values.searchsorted(values + step * share) for share in (0.99, 1.01))
            beside += np.abs(np.subtract(*np.append(0, counts.cumsum())[[high, low]])) / 2
    heights = (counts - beside) / np.sqrt(counts)
    return np.asarray(common & (heights > SPIKE_Z_SCORE + rng.uniform(-0.5, 0.5, len(counts))))

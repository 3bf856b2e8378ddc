"""Codes each column at several resolutions, so that values still match after rounding or noise.

Scales come from all the real rows, and so say nothing of which were trained on.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synthboard.metrics.privacy.attack.alignment import aligned
from synthboard.metrics.searches import rows_of
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import rescale
from synthboard.tabular.encoding import Codes, Floats, Ints

# Bins of these widths, in standard deviations.
WIDTHS = (0.004, 0.02, 0.1, 0.4)
RANK_BINS = 24
# The resolutions, in order: exact, snapped, by rank, and then each width.
EXACT = 0
RESOLUTIONS = 3 + len(WIDTHS)


@dataclass(frozen=True, eq=False)
class PooledColumn:
    """One numeric column of the real rows followed by the synthetic ones."""

    # The distinct values in order, in standard deviations of the real ones.
    values: Floats
    # Each row's position in `values`, or one past the end where it is missing.
    positions: Codes
    # How many rows have each value.
    real: Codes
    synthetic: Codes

    @classmethod
    def of(cls, real: Floats, synthetic: Floats) -> Self:
        values, positions = np.unique(np.concatenate([real, synthetic]), return_inverse=True)
        values = values[~np.isnan(values)]
        counts = [
            np.bincount(part, minlength=len(values))[: len(values)]
            for part in np.split(positions, [len(real)])
        ]
        if counts[0].any():
            values = rescale(values, *values[counts[0] > 0][[0, -1]]).clip(-1e3, 1e3)
            values -= np.average(values, weights=counts[0])
            values /= np.sqrt(np.average(values**2, weights=counts[0])) or 1
        return cls(values, *(each.astype(np.int32) for each in (positions, *counts)))

    def codes(self, real_rows: int) -> list[Codes]:
        """Returns the rows' codes at each resolution."""
        real, synthetic = np.split(self.positions, [real_rows])
        ranked = [_rank_bins(self.real)[real], _rank_bins(self.synthetic)[synthetic]]
        # The offset keeps the bins' edges off the mean, where a column's commonest value may lie.
        binned = [np.floor(self.values / width + 0.37).clip(-2e9, 2e9) for width in WIDTHS]
        snapped, *coarser = (
            _with_missing(each)[self.positions] for each in (self._snapped(), *binned)
        )
        return [self.positions, snapped, np.concatenate(ranked), *coarser]

    def _snapped(self) -> Ints:
        """Snaps values to those of the side that has fewer: the closest, the lower or the higher.

        Whichever makes the two sides' histograms agree best undoes the rounding that was used.
        """
        steps = self.values[min(np.flatnonzero(self.real), np.flatnonzero(self.synthetic), key=len)]
        excess = self.real / max(self.real.sum(), 1) - self.synthetic / max(self.synthetic.sum(), 1)
        candidates = [
            ((steps[:-1] + steps[1:]) / 2).searchsorted(self.values),
            steps[1:].searchsorted(self.values, "right"),
            steps[:-1].searchsorted(self.values),
        ]
        return min(candidates, key=lambda cells: np.abs(np.bincount(cells, excess)).sum().round(9))


def pooled_column(tables: Tables, column: int) -> PooledColumn:
    train, holdout, synthetic = (
        rows_of(tables, side).numbers[column] for side in ("train", "holdout", "synthetic")
    )
    real = np.concatenate([train, holdout])
    return PooledColumn.of(real, aligned(real, synthetic))


def _rank_bins(counts: Codes) -> Codes:
    """Bins values by their rank in their own table, which a shift or a stretch doesn't change."""
    return _with_missing((counts.cumsum() - counts / 2) / max(counts.sum(), 1) * RANK_BINS)


def _with_missing(codes: Floats | Ints) -> Codes:
    return np.append(codes, np.iinfo(np.int32).min).astype(np.int32)

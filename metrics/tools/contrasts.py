"""Turns each column into a few standardised contrasts, which its own distribution doesn't change.

The correlations between two columns' contrasts are the pattern of their dependence, with its
signs, and are 0 if the two are independent.
"""

from collections.abc import Sequence

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.tools.columns import Counts, without_nan
from synthboard.metrics.tools.features import frequency_ranks
from synthboard.metrics.tools.rows import fingerprints, shuffled
from synthboard.tabular.encoding import Codes, Encoded, Floats

MAX_CATEGORIES = 20
NUMERIC_CONTRASTS = 3
# A contrast that sets only this many rows apart counts half, so that no one row makes a link.
FEW_ROWS = 10
MAX_COLUMNS = 300
MAX_ROWS = 50_000
MAX_VALUES = 20_000_000


class Contrasts:
    """The training rows choose the columns and categories. Each table is standardised alone."""

    def __init__(self, train: Encoded, sizes: Sequence[int], seed: int) -> None:
        self._seed, self._damping = seed, FEW_ROWS / len(train)
        self._groups = [
            frequency_ranks(np.bincount(codes, minlength=size), MAX_CATEGORIES)
            for codes, size in zip(train.codes, sizes, strict=True)
        ]
        self._steps = [
            _cdf_steps(np.unique(without_nan(values), return_counts=True)[1])
            for values in train.numbers
        ]
        widths = [NUMERIC_CONTRASTS] * len(self._steps) + [g.max() + 1 for g in self._groups]
        self.columns = np.sort(stream(seed, "contrasts").permutation(len(widths))[:MAX_COLUMNS])
        # Each contrast's column, and where each column's contrasts start.
        self.column_of = np.repeat(self.columns, np.array(widths)[self.columns])
        self.starts = self.column_of.searchsorted(self.columns)
        self.max_rows = min(MAX_ROWS, MAX_VALUES // len(self.column_of))

    def correlations(self, table: Encoded) -> Floats:
        if len(table) > self.max_rows:
            table = table.take(shuffled(fingerprints(table), self._seed)[: self.max_rows])
        values = np.zeros((len(self.column_of), len(table)))
        for column, block in zip(self.columns, np.split(values, self.starts[1:]), strict=True):
            if column < len(self._steps):
                block[:] = self._numeric_contrasts(table.numbers[column], self._steps[column])
            else:
                position = column - len(self._steps)
                groups = self._groups[position][table.codes[position]]
                block[:] = self._category_contrasts(groups, len(block))
        return np.asarray(values @ values.T / len(table))

    def _numeric_contrasts(self, values: Floats, real_steps: Floats) -> Floats:
        """Contrasts low with high, the ends with the middle, and missing with present."""
        known = ~np.isnan(values)
        slope, curvature = np.zeros((2, len(values)))
        if known.any():
            # Without ties, this has variance 1.
            rank = (_tied_ranks(values[known], real_steps) - 0.5) * np.sqrt(12)
            curve = rank**2 - np.mean(rank**2)
            slope[known] = rank
            curvature[known] = curve - rank * (curve @ rank) / (rank @ rank or 1)
        centred = np.array([slope, curvature, known - known.mean()])
        return np.asarray(centred / np.sqrt(centred.var(axis=1, keepdims=True) + self._damping))

    def _category_contrasts(self, groups: Codes, count: int) -> Floats:
        """Scales indicators so that their products are a contingency table's Pearson residuals."""
        members = groups == np.arange(count)[:, None]
        shares = members.mean(axis=1, keepdims=True)
        return np.asarray((members - shares) / np.sqrt(shares + self._damping))


def _cdf_steps(counts: Counts) -> Floats:
    """Returns the heights of an empirical CDF, from 0 to 1. An empty column counts as constant."""
    return np.append(0, counts.cumsum() / counts.sum() if len(counts) else 1.0)


def _tied_ranks(values: Floats, real_steps: Floats) -> Floats:
    """Returns ranks from 0 to 1 that are tied wherever the real ranks are.

    Otherwise a generator that blurs a mostly zero column would seem to lose that column's links.
    Each value gets the mean real rank over the stretch of the CDF that it takes up.
    """
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    steps = _cdf_steps(counts)
    areas = np.diff(np.interp(steps, real_steps, real_steps**2 / 2))
    return np.asarray((areas / np.diff(steps))[levels])

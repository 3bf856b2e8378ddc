"""Weighs how unlikely it is that two rows agree as well as they do, on whichever columns.

This is Fellegi and Sunter's weight for linking records. It finds part of a person's row among
columns that were changed, where a distance over all columns finds nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from synthboard.common.compiled import kernel
from synthboard.metrics.privacy.attack.resolutions import PooledColumn
from synthboard.tabular.encoding import Float32s, Ints

# The chance, before looking, that a linked row keeps a column's value, or one close to it.
KEEP_PROBABILITY = 0.25


@dataclass(frozen=True, eq=False)
class Linkage:
    """The values that pairs of rows are weighed by. Arrays are (rows, columns), real rows first."""

    # A value's rank among the real ones. Categories and missing lie too far apart to be close.
    ranks: Float32s
    # How many real rows would have a real row's value by chance, that row included.
    frequencies: Float32s

    @classmethod
    def of(cls, numbers: Sequence[PooledColumn], codes: NDArray[np.int32], real_rows: int) -> Self:
        ranks = np.empty((codes.shape[1], len(numbers) + len(codes)), np.float32)
        frequencies = np.empty((real_rows, ranks.shape[1]), np.float32)
        for column, value_codes in enumerate([*(each.positions for each in numbers), *codes]):
            counts = np.bincount(value_codes[:real_rows], minlength=value_codes.max() + 1)
            rank_of_code = np.arange(len(counts)) * float(real_rows)
            if column < len(numbers):
                rank_of_code = counts.cumsum() - counts / 2
                rank_of_code[len(numbers[column].values) :] = -real_rows
            # Good and Turing's estimate of how often a value that was seen once comes again.
            recurrence = min((2 * (counts == 2).sum() + 1) / ((counts == 1).sum() + 1), 1)
            ranks[:, column] = rank_of_code[value_codes]
            frequencies[:, column] = counts[value_codes[:real_rows]] + recurrence
        return cls(ranks, frequencies)

    def weigh(self, rows: Ints, partners: Ints) -> Float32s:
        """Returns the weight in nats of each real row with its partner, or 0 if that is −1.

        The first line counts close values too. The second counts only equal ones, since rows of
        correlated columns are often close in all of them by chance.
        """
        weights = np.zeros((2, len(rows)), np.float32)
        _weigh(self.ranks, self.frequencies, rows, partners, weights)
        return weights


@kernel
def _weigh(
    ranks: Float32s, frequencies: Float32s, rows: Ints, partners: Ints, weights: Float32s
) -> None:
    real_rows = len(frequencies)
    for place in range(len(rows)):
        row, partner = rows[place], partners[place]
        if partner < 0:
            continue
        # A real partner is left out of the counts, as a synthetic one never was in them.
        pair, close, equal = 1 + (partner < real_rows), 1.0, 1.0
        for column in range(ranks.shape[1]):
            gap = abs(ranks[row, column] - ranks[partner, column])
            as_close = 2 * gap + 2 - pair if gap > 0 else frequencies[row, column] - pair
            odds = (
                1
                - KEEP_PROBABILITY
                + KEEP_PROBABILITY * real_rows / min(max(as_close, 1 / real_rows), real_rows)
            )
            close *= odds
            equal *= 1.0 if gap > 0 else odds
            # A logarithm for each column would take most of the time.
            if close > 1e250 or column == ranks.shape[1] - 1:
                weights[0, place] += np.log(close)
                weights[1, place] += np.log(equal)
                close = equal = 1.0

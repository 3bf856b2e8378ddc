"""How unlikely it is that two rows agree as well as they do, on whichever columns they agree.

This is Fellegi and Sunter's weight for linking records. It finds part of a person's row among
columns that were changed, where a distance over all columns finds nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from synthboard.common.compiled import kernel
from synthboard.metrics.privacy.attack.resolutions import Numbers
from synthboard.tabular.encoding import Ints

Float32s = NDArray[np.float32]
# The chance, before looking, that a linked row keeps a column's value, or one close to it.
KEPT = 0.25


@dataclass(frozen=True, eq=False)
class Linkage:
    """Arrays are (rows, columns), the real rows first."""

    # A value's rank among the real ones. Categories and gaps lie too far apart to be close.
    ranks: Float32s
    # How many real rows would have a real row's value by chance, that row included.
    crowds: Float32s

    @classmethod
    def of(cls, numbers: Sequence[Numbers], codes: NDArray[np.int32], real_rows: int) -> Self:
        ranks = np.empty((codes.shape[1], len(numbers) + len(codes)), np.float32)
        crowds = np.empty((real_rows, ranks.shape[1]), np.float32)
        for column, places in enumerate([*(each.places for each in numbers), *codes]):
            counts = np.bincount(places[:real_rows], minlength=places.max() + 1)
            by_place = np.arange(len(counts)) * float(real_rows)
            if column < len(numbers):
                by_place = counts.cumsum() - counts / 2
                by_place[len(numbers[column].values) :] = -real_rows
            # Good and Turing's estimate of how often a value that was seen once comes again.
            again = min((2 * (counts == 2).sum() + 1) / ((counts == 1).sum() + 1), 1)
            ranks[:, column] = by_place[places]
            crowds[:, column] = counts[places[:real_rows]] + again
        return cls(ranks, crowds)

    def weigh(self, rows: Ints, partners: Ints) -> Float32s:
        """In nats, for each real row and its partner; 0 where the partner is −1.

        The first line counts close values too. The second counts only equal ones, since rows of
        correlated columns are often close in all of them by chance.
        """
        weights = np.zeros((2, len(rows)), np.float32)
        _weigh(self.ranks, self.crowds, rows, partners, weights)
        return weights


@kernel
def _weigh(
    ranks: Float32s, crowds: Float32s, rows: Ints, partners: Ints, weights: Float32s
) -> None:
    real = len(crowds)
    for place in range(len(rows)):
        row, partner = rows[place], partners[place]
        if partner < 0:
            continue
        # A real partner is left out of the counts, as a synthetic one never was in them.
        pair, close, equal = 1 + (partner < real), 1.0, 1.0
        for column in range(ranks.shape[1]):
            gap = abs(ranks[row, column] - ranks[partner, column])
            as_close = 2 * gap + 2 - pair if gap > 0 else crowds[row, column] - pair
            odds = 1 - KEPT + KEPT * real / min(max(as_close, 1 / real), real)
            close *= odds
            equal *= 1.0 if gap > 0 else odds
            # A logarithm for each column would take most of the time.
            if close > 1e250 or column == ranks.shape[1] - 1:
                weights[0, place] += np.log(close)
                weights[1, place] += np.log(equal)
                close = equal = 1.0

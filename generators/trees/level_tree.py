"""A column's levels as a binary tree, so that drawing a value is a few yes-or-no choices."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synthboard.generators.columns.levels import LevelColumn, Levels
from synthboard.tabular.encoding import Floats

# A part with fewer training rows is not halved again.
MIN_ROWS = 10


@dataclass(frozen=True, eq=False)
class LevelTree:
    """Node i holds the training rows of rank `start[i]` up to `stop[i]`. Node 0 is the root."""

    start: Levels
    # Where the upper half starts.
    cut: Levels
    stop: Levels
    # The lower half, which the upper half follows; 0 for a leaf.
    child: Levels

    @classmethod
    def of(cls, column: LevelColumn, bins: int) -> Self:
        """Halves until a part has under 1 / `bins` of the rows and little of the variance.

        The second rule resolves long tails, whose few rows decide a column's correlations.
        """
        edges = np.append(0, column.counts.cumsum())
        values = _sorted_values(column)
        parts, cuts, children = [(0, column.size)], [], []
        for low, high in parts:
            part = values[edges[low] : edges[high]]
            coarse = len(part) * bins > len(values) or part.var() * len(part) * bins > len(values)
            cut = low
            if high - low > 1 and len(part) >= MIN_ROWS and (coarse or not column.numeric):
                off_centre = np.abs(edges[low + 1 : high] - (edges[low] + edges[high]) / 2)
                cut = low + 1 + (0 if low == 0 and column.has_missing else int(off_centre.argmin()))
            cuts.append(cut)
            children.append(len(parts) if cut > low else 0)
            if cut > low:
                parts += [(low, cut), (cut, high)]
        start, stop = edges[np.array(parts)].T
        return cls(start, edges[cuts], stop, np.array(children))

    def choices(self, ranks: Levels) -> tuple[Levels, Levels, Levels]:
        """Returns the row, node and depth of each choice on the way to these ranks."""
        rows, nodes = np.arange(len(ranks)), np.zeros(len(ranks), np.intp)
        found: list[Levels] = []
        while (inner := self.child[nodes] > 0).any():
            rows, nodes = rows[inner], nodes[inner]
            found.append(np.array([rows, nodes, np.full(len(rows), len(found))]))
            nodes = self.child[nodes] + (ranks[rows] >= self.cut[nodes])
        rows, nodes, depths = np.hstack(found)
        return rows, nodes, depths


def _sorted_values(column: LevelColumn) -> Floats:
    """Returns the standardised training values in ascending order, or zeros for categories."""
    if not column.numeric or column.size - column.has_missing < 2:
        return np.zeros(len(column.levels))
    values = column.positions.repeat(column.counts)
    return np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1))

"""Adversarial random forests (Watson, Blesch, Kapar and Wright 2023)."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.generators.columns.levels import LevelColumn, Levels, RowGroups, as_columns
from synthboard.generators.columns.precision import interpolate
from synthboard.generators.setting_checks import require_at_least
from synthboard.generators.trees.ordering import with_like_categories_adjacent
from synthboard.tabular.encoding import Floats
from synthboard.tabular.schema import Schema


@dataclass
class Arf:
    """Grows forests until the columns are independent within each leaf, then draws them so."""

    trees: int = 10
    min_leaf: int = 5
    max_rounds: int = 10
    tolerance: float = 0.0

    version: ClassVar[int] = 1
    imports: ClassVar[tuple[str, ...]] = ("sklearn.ensemble", "scipy.special")
    iterations: ClassVar[str] = "max_rounds"

    def __post_init__(self) -> None:
        require_at_least(self, trees=1, min_leaf=1, max_rounds=1, tolerance=0)

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._columns = with_like_categories_adjacent(as_columns(data, schema))
        real = np.column_stack([column.levels for column in self._columns]).astype(np.float32)
        self._leaves = _Leaves([np.zeros(len(real), np.intp)], [_unbounded(1, real.shape[1])])
        accuracies: list[float] = []
        for _ in range(self.max_rounds):
            leaves = self._leaves.pick(len(real), rng)
            fake = np.column_stack([values[self._leaves.donors(leaves, rng)] for values in real.T])
            forest = self._discriminate(real, fake, rng)
            # Once a forest can't tell the rows apart any better, the one that made them is kept.
            if accuracies and not 0.5 + self.tolerance < forest.oob_score_ <= accuracies[-1]:
                break
            accuracies.append(forest.oob_score_)
            by_tree = [_prune(tree, real, self.min_leaf) for tree in forest]
            self._leaves = _Leaves(by_tree, map(_node_bounds, forest))

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        leaves = self._leaves.pick(rows, rng)
        columns = enumerate(self._columns)
        return pd.DataFrame({c.name: self._leaves.values(c, i, leaves, rng) for i, c in columns})

    def _discriminate(
        self, real: NDArray[Any], fake: NDArray[Any], rng: np.random.Generator
    ) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(
            self.trees,
            min_samples_leaf=self.min_leaf,
            oob_score=True,
            random_state=int(rng.integers(2**31)),
        )
        with warnings.catch_warnings():
            # Such rows all get one label, which is right for half of them, as a guess would be.
            warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
            return forest.fit(np.vstack([real, fake]), np.repeat([1, 0], len(real)))


def _prune(tree: Any, real: NDArray[Any], min_leaf: int) -> Levels:
    """Sends branches with too few real rows to their siblings, and returns each row's leaf."""
    nodes = tree.tree_
    counts = np.bincount(tree.decision_path(real).indices, minlength=nodes.node_count)
    left, right = counts[nodes.children_left], counts[nodes.children_right]
    thin = (nodes.children_left >= 0) & (np.minimum(left, right) < min_leaf)
    nodes.threshold[thin] = np.where(left < right, -np.inf, np.inf)[thin]
    return np.asarray(tree.apply(real))


def _unbounded(nodes: int, columns: int) -> NDArray[np.float32]:
    return np.tile(np.array([-np.inf, np.inf], np.float32), (nodes, columns, 1))


def _node_bounds(tree: Any) -> NDArray[np.float32]:
    """Returns, by node and column, the lower and upper bound that the splits above it set."""
    nodes = tree.tree_
    bounds, parents = _unbounded(nodes.node_count, nodes.n_features), np.zeros(1, np.intp)
    while len(parents := parents[nodes.children_left[parents] >= 0]):
        left, right = nodes.children_left[parents], nodes.children_right[parents]
        column, threshold = nodes.feature[parents], nodes.threshold[parents]
        bounds[left] = bounds[right] = bounds[parents]
        bounds[left, column, 1] = np.minimum(bounds[left, column, 1], threshold)
        bounds[right, column, 0] = np.maximum(bounds[right, column, 0], threshold)
        parents = np.concatenate([left, right])
    return bounds


class _Leaves:
    """The training rows in each leaf of a forest, and the leaf's bounds."""

    def __init__(self, by_tree: list[Levels], bounds: Iterable[NDArray[np.float32]]) -> None:
        self._rows = len(by_tree[0])
        tagged = [leaves * len(by_tree) + tree for tree, leaves in enumerate(by_tree)]
        self._labels = pd.factorize(np.concatenate(tagged))[0]
        self._groups = RowGroups(self._labels)
        # In the order of first appearance, as the labels are.
        pairs = zip(bounds, by_tree, strict=True)
        self._bounds = np.concatenate([box[pd.unique(leaves)] for box, leaves in pairs])

    def pick(self, count: int, rng: np.random.Generator) -> Levels:
        """Draws leaves in proportion to their training rows."""
        return rng.choice(self._labels, count)

    def donors(self, leaves: Levels, rng: np.random.Generator) -> Levels:
        return self._groups.draw(leaves, rng) % self._rows

    def values(
        self, column: LevelColumn, position: int, leaves: Levels, rng: np.random.Generator
    ) -> pd.Series:
        """Draws categories and missing by their shares, and numbers from a truncated normal."""
        drawn = column.levels[self.donors(leaves, rng)]
        first = int(column.has_missing)
        if not column.numeric or column.size - first < 2:
            return column.decode(drawn)
        levels = column.levels[self._groups.members % self._rows]
        positions, starts = column.positions, self._groups.starts
        present = levels >= first
        count = np.maximum(np.add.reduceat(present, starts, dtype=np.intp), 1)
        numbers = np.where(present, positions[levels], 0)
        mean = np.add.reduceat(numbers, starts) / count
        squares = np.where(present, numbers - mean.repeat(self._groups.sizes), 0) ** 2
        spread = np.sqrt(np.add.reduceat(squares, starts) / np.maximum(count - 1, 1))
        # A side that no split bounds ends where the column does.
        grid = np.arange(first, column.size)
        low, high = np.interp(self._bounds[leaves, position].T, grid, positions[first:])
        share = _truncated_normal(mean[leaves], spread[leaves], low, high, rng)
        level = np.interp(low + share * (high - low), positions[first:], grid)
        below = np.minimum(level.astype(np.intp), column.size - 2)
        # Missing stays missing, and a leaf of one value gives exactly that.
        lowest = np.minimum.reduceat(np.where(present, levels, column.size), starts)
        kept = (drawn < first) | (lowest == np.maximum.reduceat(levels, starts))[leaves]
        start, end = np.where(kept, drawn, below), np.where(kept, drawn, below + 1)
        return interpolate(column, start, end, level - below)


def _truncated_normal(
    mean: Floats, spread: Floats, low: Floats, high: Floats, rng: np.random.Generator
) -> Floats:
    """Draws from truncated normals, each as a share of the way from `low` to `high`."""
    from scipy.special import ndtr, ndtri

    with np.errstate(all="ignore"):
        below, above = (low - mean) / spread, (high - mean) / spread
        drawn = ndtri(ndtr(below) + rng.random(len(mean)) * (ndtr(above) - ndtr(below)))
        return np.asarray(np.nan_to_num((drawn - below) / (above - below)).clip(0, 1))

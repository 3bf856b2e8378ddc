"""Sequential trees, as in synthpop (Nowok, Raab and Dibben 2016)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.common.errors import InputError
from synthboard.generators.columns.levels import LevelColumn, Levels, RowGroups, as_columns
from synthboard.generators.setting_checks import require_at_least
from synthboard.generators.trees.numeric_axis import NumericAxis
from synthboard.generators.trees.ordering import column_sequence, with_like_categories_adjacent
from synthboard.generators.trees.smoothing import SMOOTHERS
from synthboard.tabular.schema import Schema

# A classification tree's time and memory grow with its classes.
MAX_CLASSES = 64


@dataclass
class Cart:
    """Each column takes its value from a training row in the same leaf of that column's tree."""

    min_leaf: int = 10
    max_predictors: int = 30
    smoothing: str = "none"

    version: ClassVar[int] = 1
    imports: ClassVar[tuple[str, ...]] = ("sklearn.tree",)

    def __post_init__(self) -> None:
        require_at_least(self, min_leaf=1, max_predictors=1)
        if self.smoothing not in ("none", *SMOOTHERS):
            raise InputError(
                f"generator.smoothing must be none, density or spline, not {self.smoothing}."
            )

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        self._columns = with_like_categories_adjacent(as_columns(data, schema))
        levels = np.array([column.levels for column in self._columns], np.float32)
        self._steps = []
        patterns = np.zeros(len(data), np.intp)
        steps = column_sequence(self._columns, schema.target, self.max_predictors)
        for position, predictors in steps:
            column = self._columns[position]
            patterns = pd.factorize(patterns * column.size + column.levels)[0]
            features = levels[predictors].T
            tree = self._grow(features, column, patterns, seed)
            self._steps.append((position, predictors, tree, RowGroups(_leaves(tree, features))))

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        # A smoothed number lies between two levels, and later trees see it there.
        drawn, values = np.zeros((len(self._columns), rows)), {}
        for position, predictors, tree, leaves in self._steps:
            column = self._columns[position]
            donors = leaves.draw(_leaves(tree, drawn[predictors].T), rng)
            drawn[position] = levels = column.levels[donors]
            if column.numeric and self.smoothing in SMOOTHERS:
                axis, known = NumericAxis(column), levels >= column.has_missing
                smooth = SMOOTHERS[self.smoothing](axis.numbers[levels[known]], rng)
                drawn[position, known] = axis.levels_at(smooth)
                values[position] = axis.values(drawn[position])
            else:
                values[position] = column.decode(levels)
        return pd.DataFrame({column.name: values[i] for i, column in enumerate(self._columns)})

    def _grow(
        self, features: NDArray[Any], column: LevelColumn, patterns: Levels, seed: int
    ) -> Any:
        """Fits the column's tree. Returns None if there is nothing to split."""
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        if not features.shape[1] or column.size == 1 or len(features) < 2 * self.min_leaf:
            return None
        # Rows that are equal so far are fitted once, with a weight: the same tree, sooner.
        _, rows, weights = np.unique(patterns, return_index=True, return_counts=True)
        levels = column.levels[rows]
        outcome: NDArray[Any]
        if column.numeric or column.size > MAX_CLASSES:
            kind, outcome = DecisionTreeRegressor, column.ranks[levels]
            if column.has_missing:
                outcome = np.column_stack([outcome, levels == 0])
        else:
            kind, outcome = DecisionTreeClassifier, levels
        min_share = (self.min_leaf - 0.5) / len(features)
        tree = kind(min_weight_fraction_leaf=min_share, random_state=seed)
        return tree.fit(features[rows], outcome, sample_weight=weights)


def _leaves(tree: Any, features: NDArray[Any]) -> Levels:
    return np.zeros(len(features), np.intp) if tree is None else tree.apply(features)

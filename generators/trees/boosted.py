"""Column by column, from gradient-boosted conditional distributions."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from synthboard.generators.columns.levels import Column, Levels, as_columns
from synthboard.generators.columns.precision import between
from synthboard.generators.settings import require_at_least, require_between
from synthboard.generators.trees.ordering import sequence, with_like_categories_adjacent
from synthboard.tabular.schema import Schema

# A number that fewer training rows share is not repeated as it is.
COMMON = 3
# Each model stops once it no longer improves on a tenth of its rows, so that it does not memorise.
REGULARISATION = {
    "early_stopping": True,
    "n_iter_no_change": 10,
    "tol": 1e-4,
    "l2_regularization": 5.0,
    "max_features": 0.5,
}


@dataclass
class Boosted:
    """Learns how the columns depend on each other. Each column's own histogram is kept."""

    rounds: int = 200
    learning_rate: float = 0.12
    leaves: int = 16
    min_leaf: int = 20
    bins: int = 64
    max_predictors: int = 30
    target_models: int = 5

    imports: ClassVar[tuple[str, ...]] = (
        "sklearn.ensemble",
        "sklearn.linear_model",
        "scipy.special",
    )
    iterations: ClassVar[str] = "rounds"

    def __post_init__(self) -> None:
        require_at_least(self, rounds=1, leaves=2, min_leaf=1, bins=2)
        require_at_least(self, max_predictors=1, target_models=1)
        require_between(self, learning_rate=(0, 1))

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        from synthboard.generators.trees.conditional import Conditional, normal_scores

        rng = np.random.default_rng(seed)
        boosting = REGULARISATION | {
            "max_iter": self.rounds,
            "learning_rate": self.learning_rate,
            "max_leaf_nodes": self.leaves,
            "min_samples_leaf": self.min_leaf,
        }
        self._columns = columns = with_like_categories_adjacent(as_columns(data, schema))
        self._scores = [normal_scores(column) for column in columns]
        table = np.array([s[c.levels] for s, c in zip(self._scores, columns, strict=True)])
        self._steps = []
        steps = sequence(columns, schema.target, self.max_predictors, target_last=True)
        for position, predictors in steps:
            models = self.target_models if columns[position].name == schema.target else 1
            conditional = Conditional(columns[position], self.bins, boosting, models)
            conditional.fit(table[predictors].T, rng)
            self._steps.append((position, predictors, conditional))

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        batches = math.ceil(rows / len(self._columns[0].levels))
        levels = np.hstack([self._batch(rng) for _ in range(batches)])[:, :rows]
        pairs = zip(self._columns, levels, strict=True)
        return pd.DataFrame({column.name: _blurred(column, row, rng) for column, row in pairs})

    def _batch(self, rng: np.random.Generator) -> Levels:
        """The levels of as many rows as the training table has."""
        shape = len(self._columns), len(self._columns[0].levels)
        levels, table = np.zeros(shape, np.intp), np.zeros(shape)
        for position, predictors, conditional in self._steps:
            levels[position] = conditional.draw(table[predictors].T, rng)
            table[position] = self._scores[position][levels[position]]
        return levels


def _blurred(column: Column, levels: Levels, rng: np.random.Generator) -> pd.Series:
    """The values, with each rare number moved to somewhere between its two neighbours."""
    if not column.numeric:
        return column.decode(levels)
    rare = (column.counts[levels] < COMMON) & (levels > column.has_gap) & (levels < column.size - 1)
    return between(column, levels - rare, levels + rare, rng.random(len(levels)))

"""Column by column, from gradient-boosted conditional distributions."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from synthboard.generators.columns.extremes import clip_extremes
from synthboard.generators.columns.levels import as_columns
from synthboard.generators.setting_checks import require_at_least, require_between
from synthboard.generators.trees.marginal import marginal_of
from synthboard.generators.trees.ordering import column_sequence, with_like_categories_adjacent
from synthboard.tabular.encoding import Ints
from synthboard.tabular.people.counting import PeopleCounter
from synthboard.tabular.schema import Schema

# Odds are calibrated on the rows that are drawn together, and that takes this many.
MIN_BATCH_ROWS = 2000
# Each model stops once it no longer improves on a tenth of its rows, so that it does not memorise.
REGULARISATION = {"early_stopping": True, "l2_regularization": 5.0, "max_features": 0.5}
# What the models remember adds up over the columns, so all but the target's stop sooner, and have
# half as many leaves, each with at least this share of the rows or this many.
LEAF_SHARE, AMPLE_LEAF = 0.025, 100


@dataclass
class Boosted:
    """Learns how the columns depend on each other. No rare value or extreme is kept."""

    rounds: int = 200
    learning_rate: float = 0.12
    leaves: int = 16
    min_leaf: int = 20
    bins: int = 64
    max_predictors: int = 30
    target_models: int = 5
    min_count: int = 5

    version: ClassVar[int] = 3
    imports: ClassVar[tuple[str, ...]] = (
        "sklearn.ensemble",
        "sklearn.linear_model",
        "scipy.special",
    )
    iterations: ClassVar[str] = "rounds"
    collapse_advice: ClassVar[str] = (
        "Rare values are withheld. To keep more, lower generator.min_count."
    )

    def __post_init__(self) -> None:
        require_at_least(self, rounds=1, leaves=2, min_leaf=1, bins=2)
        require_at_least(self, max_predictors=1, target_models=1, min_count=1)
        require_between(self, learning_rate=(0, 1))
        self._people: Ints | None = None

    def set_people(self, people: Ints) -> None:
        self._people = people

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        from synthboard.generators.trees.conditional import Conditional, normal_scores

        rng = np.random.default_rng(seed)
        people = PeopleCounter(self._people, self.min_count)
        if self._people is not None:
            # A density leaves out the outermost rows, which may all be one person's.
            data = data.assign(
                **{name: clip_extremes(data[name], people) for name in schema.numeric}
            )
        real = with_like_categories_adjacent(as_columns(data, schema))
        self._marginals = [marginal_of(column, people, rng) for column in real]
        self._batch_rows = max(len(data), MIN_BATCH_ROWS)
        columns = [marginal.column for marginal in self._marginals]
        self._scores = [normal_scores(column) for column in columns]
        table = np.array([s[c.levels] for s, c in zip(self._scores, columns, strict=True)])
        self._steps = []
        steps = column_sequence(real, schema.target, self.max_predictors, target_last=True)
        for position, predictors in steps:
            is_target = columns[position].name == schema.target
            models = self.target_models if is_target else 1
            boosting = self._boosting(len(data), is_target)
            conditional = Conditional(columns[position], self.bins, boosting, models)
            conditional.fit(table[predictors].T, rng)
            self._steps.append((position, predictors, conditional))

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        batches = math.ceil(rows / self._batch_rows)
        made = pd.concat([self._batch(rng) for _ in range(batches)], ignore_index=True)
        return made[:rows]

    def _boosting(self, rows: int, is_target: bool) -> dict[str, Any]:
        leaf = max(self.min_leaf, 0 if is_target else min(int(LEAF_SHARE * rows), AMPLE_LEAF))
        return REGULARISATION | {
            "max_iter": self.rounds,
            "learning_rate": self.learning_rate,
            "max_leaf_nodes": self.leaves if is_target else max(self.leaves // 2, 2),
            "min_samples_leaf": leaf,
            "n_iter_no_change": 10 if is_target else 4,
            "tol": 1e-4 if is_target else float(np.clip(2 / rows, 1e-4, 3e-4)),
        }

    def _batch(self, rng: np.random.Generator) -> pd.DataFrame:
        table, values = np.zeros((len(self._marginals), self._batch_rows)), {}
        for position, predictors, conditional in self._steps:
            marginal = self._marginals[position]
            quantiles = conditional.draw(marginal.shares, table[predictors].T, rng)
            levels, values[position] = marginal.at(quantiles)
            table[position] = self._scores[position][levels]
        return pd.DataFrame({m.column.name: values[i] for i, m in enumerate(self._marginals)})

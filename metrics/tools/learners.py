"""The models that utility and detection train, behind one `fit`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from synthboard.common.errors import ShareableError
from synthboard.common.plugins import locate
from synthboard.metrics.tools.features import Features
from synthboard.tabular.encoding import Encoded, Floats

# A packaged name, or an estimator's `_target_` and settings, or one such for each role.
LearnerConfig = Literal["boosting", "linear", "forest"] | Mapping[str, Any]
# Gives a number for each row, or a (rows, classes) array of scores.
Predictor = Callable[[Encoded], Floats]

ESTIMATOR_ROLES = ("classifier", "regressor")
# Histogram boosting takes 255 categories, and one stands for all the rest.
MAX_CATEGORIES = 254
MAX_DENSE_CATEGORIES = 50
FEW_CATEGORIES = 3
FEW_ROWS = 100
ROWS_PER_CATEGORY = 50
SMALL_TABLE = 2000


@dataclass(frozen=True, eq=False)
class Learner:
    config: LearnerConfig
    features: Features
    # Sizes the model, so that it is the same one whichever table it is then trained on.
    real_rows: int
    seed: int
    # A smaller model, for metrics that train many.
    quick: bool = False

    def fit(
        self, table: Encoded, columns: list[int], labels: Floats, classes: int = 0
    ) -> Predictor:
        """Learns `labels` from `columns`: numbers, or class numbers below `classes`."""
        columns = [column for column in columns if _varies(table, column)]
        if not columns or len(labels) < 2 or labels.min() == labels.max():
            return _constant_model(labels, classes)
        estimator = self._estimator(classes > 0, columns)
        estimator.fit(self._matrix(table, columns), labels.astype(int) if classes else labels)

        def predict(rows: Encoded) -> Floats:
            matrix = self._matrix(rows, columns)
            if classes:
                return _class_scores(estimator, matrix, classes)
            return np.asarray(estimator.predict(matrix))

        return predict

    def _matrix(self, table: Encoded, columns: list[int]) -> Any:
        if self.config == "boosting":
            return self.features.for_boosting(table, *self._nominal_and_ordered(columns))
        matrix = self.features.one_hot(table, columns)
        return matrix if self.config == "linear" else matrix.toarray()

    def _nominal_and_ordered(self, columns: list[int]) -> tuple[list[int], list[int]]:
        """Returns the columns that boosting splits as sets, and those that it splits in order.

        It ignores a category of few rows in a set, so thinly spread columns go both ways. Where
        categories or rows are very few, sets add nothing to the order but their cost.
        """
        sizes = {column: self.features.categories(column) for column in columns}
        nominal = [c for c in columns if sizes[c] > FEW_CATEGORIES and self.real_rows > FEW_ROWS]
        max_categories = min(MAX_CATEGORIES, self.real_rows / ROWS_PER_CATEGORY)
        return nominal, [c for c in columns if c not in nominal or sizes[c] > max_categories]

    def _estimator(self, classify: bool, columns: list[int]) -> Any:
        from sklearn import ensemble, linear_model

        if not isinstance(self.config, str):
            return _configured_estimator(self.config, classify, self.seed)
        if self.config == "linear" and classify:
            return linear_model.LogisticRegression(max_iter=1000)
        if self.config == "linear":
            return linear_model.Ridge()
        if self.config == "forest":
            forest = ensemble.RandomForestClassifier if classify else ensemble.RandomForestRegressor
            trees = 30 if self.quick else 100
            return forest(trees, min_samples_leaf=3, max_features=0.3, random_state=self.seed)
        boosting = ensemble.HistGradientBoostingRegressor
        if classify:
            boosting = ensemble.HistGradientBoostingClassifier
        nominal, _ = self._nominal_and_ordered(columns)
        small = self.real_rows < SMALL_TABLE
        rounds, rate, leaves = 60, 0.15, 31
        if small or self.quick:
            rounds, rate, leaves = 20, 0.25, 8 if small else 16
        return boosting(
            max_iter=rounds,
            learning_rate=rate,
            max_leaf_nodes=leaves,
            min_samples_leaf=leaf_rows(self.real_rows),
            # Without it, the steps for a class of a few rows grow without bound.
            l2_regularization=1.0 if small else 5.0,
            categorical_features=list(range(len(nominal))) or None,
            max_bins=min(self.real_rows, MAX_CATEGORIES) + 1,
            early_stopping=False,
            random_state=self.seed,
        )


def make_learner(
    config: LearnerConfig, train: Encoded, sizes: list[int], seed: int, quick: bool = False
) -> Learner:
    max_categories = MAX_CATEGORIES if config in ("boosting", "linear") else MAX_DENSE_CATEGORIES
    return Learner(config, Features(train, sizes, max_categories), len(train), seed, quick)


def leaf_rows(table_rows: int) -> int:
    """Returns the fewest rows in a boosted leaf. The usual 20 would leave a tiny table unsplit."""
    return min(max(table_rows // 15, 2), 20)


def _configured_estimator(config: Mapping[str, Any], classify: bool, seed: int) -> Any:
    from sklearn import base

    role = ESTIMATOR_ROLES[0] if classify else ESTIMATOR_ROLES[1]
    settings = dict(config if "_target_" in config else config.get(role, {}))
    estimator = locate(settings.pop("_target_"))(**settings) if "_target_" in settings else None
    if estimator is None or base.is_classifier(estimator) != classify:
        raise ShareableError(
            f"This target needs a {role}. Name one under `learner._target_`, or one of each "
            "under `learner.classifier._target_` and `learner.regressor._target_`."
        )
    if estimator.get_params().get("random_state", 0) is None:
        estimator.set_params(random_state=seed)
    return estimator


def _class_scores(estimator: Any, matrix: Any, classes: int) -> Floats:
    """Returns (rows, classes) scores. A class that was never seen gets the lowest in every row."""
    if hasattr(estimator, "predict_proba"):
        known, lowest = estimator.predict_proba(matrix), 0.0
    else:
        known, lowest = estimator.decision_function(matrix), -np.inf
        known = np.column_stack([-known, known]) if known.ndim == 1 else known
    scores = np.full((len(known), classes), lowest)
    scores[:, estimator.classes_] = known
    return scores


def _constant_model(labels: Floats, classes: int) -> Predictor:
    rows = max(len(labels), 1)
    if classes:
        shares = np.bincount(labels.astype(int), minlength=classes) / rows
        return lambda table: np.tile(shares, (len(table), 1))
    return lambda table: np.full(len(table), labels.sum() / rows)


def _varies(table: Encoded, column: int) -> bool:
    numeric = len(table.numbers)
    values = table.numbers[column] if column < numeric else table.codes[column - numeric]
    return bool((values != values[:1]).any() and not np.isnan(values).all())

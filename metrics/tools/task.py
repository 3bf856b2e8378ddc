"""Predicting one column from the others, and how well a model does it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthboard.metrics.tools.features import Scale, commonest
from synthboard.metrics.tools.learners import Learner, Model
from synthboard.metrics.tools.matrices import mid_ranks
from synthboard.tabular.encoding import Encoded, Encoding, Floats

# Rarer classes are pooled, since boosting grows a tree for each class in every round.
TARGET_CLASSES = 30
OTHER_CLASSES = 10


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that have a target, and their labels: class numbers, or standardised values."""

    table: Encoded
    labels: Floats


class Task:
    """`column` counts the encoding's numeric columns first. Classes and scale come from `train`."""

    def __init__(self, train: Encoded, encoding: Encoding, column: int, most_classes: int) -> None:
        self._position = column - len(encoding.numeric)
        self._column = column
        self.inputs = [i for i in range(len(train.numbers) + len(train.codes)) if i != column]
        self.classes = 0
        if self._position < 0:
            self.scale = Scale.of(train.numbers[column])
            return
        counts = np.bincount(train.codes[self._position], minlength=encoding.sizes[self._position])
        missing = len(encoding.categories[self._position])
        counts[missing] = 0
        self._class_of = commonest(counts, most_classes).astype(float)
        self._class_of[missing] = np.nan
        # The last class holds the pooled and the unseen categories.
        self.classes = min(most_classes, int(np.count_nonzero(counts))) + 1
        self.real_counts = np.bincount(self._class_of[counts > 0].astype(int), counts[counts > 0])

    def examples(self, table: Encoded) -> Examples:
        if self.classes:
            labels = self._class_of[table.codes[self._position]]
        else:
            labels = self.scale(table.numbers[self._column])
        known = np.flatnonzero(~np.isnan(labels))
        return Examples(table if len(known) == len(table) else table.take(known), labels[known])

    def fit(self, learner: Learner, table: Encoded) -> Model:
        examples = self.examples(table)
        return learner.fit(examples.table, self.inputs, examples.labels, self.classes)

    def can_judge(self, labels: Floats, least_rows: int = 1) -> bool:
        """Whether skill is defined on these labels."""
        if self.classes:
            return bool(self.judged_classes(labels, least_rows))
        return len(labels) > 1 and labels.min() < labels.max()

    def judged_classes(self, labels: Floats, least_rows: int = 1) -> list[int]:
        """Those with `least_rows` in training, that some but not all of these labels have."""
        counts = np.bincount(labels.astype(int), minlength=self.classes)[: len(self.real_counts)]
        judged = (self.real_counts >= least_rows) & (counts > 0) & (counts < len(labels))
        return [int(each) for each in np.flatnonzero(judged)]

    def skill(self, labels: Floats, predicted: Floats, least_rows: int = 1) -> float:
        """2 · AUC − 1, each class against the rest, or R²."""
        if self.classes:
            classes = self.judged_classes(labels, least_rows)
            return 2 * float(np.mean([auc(labels == c, predicted[:, c]) for c in classes])) - 1
        return float(1 - np.mean((labels - predicted) ** 2) / labels.var())

    def luck(self, labels: Floats, standard_errors: float, least_rows: int = 1) -> float:
        """The skill that lies this far above chance, where nothing links labels and inputs."""
        rows = len(labels)
        if not self.classes:
            return standard_errors**2 / rows
        counts = np.bincount(labels.astype(int))[self.judged_classes(labels, least_rows)]
        variances = (rows + 1) / (3 * counts * (rows - counts))
        # Two classes give the same AUC twice.
        independent = max(len(counts) - 1, 1)
        return float(standard_errors * np.sqrt(variances.mean() / independent))

    def measures(self, labels: Floats, predicted: Floats) -> dict[str, float]:
        """The headline measure comes first."""
        skill = self.skill(labels, predicted)
        if not self.classes:
            errors, unit = np.abs(labels - predicted), self.scale.unit
            rmse, mae = np.sqrt(np.mean(errors**2)) * unit, errors.mean() * unit
            return {"rmse": float(rmse), "mae": float(mae), "r2": skill, "skill": skill}
        guesses = predicted.argmax(axis=1)
        f1 = [_f1(labels == c, guesses == c) for c in self.judged_classes(labels)]
        accuracy = float(np.mean(guesses == labels))
        return {
            "auc": (skill + 1) / 2,
            "f1": float(np.mean(f1)),
            "accuracy": accuracy,
            "skill": skill,
        }


def auc(positive: NDArray[np.bool_], scores: NDArray[Any]) -> float:
    """By ranks. scikit-learn's checks of its input cost more than a small table's whole sum."""
    ranks = mid_ranks(np.unique(scores, return_inverse=True)[1])
    positives, negatives = np.count_nonzero(positive), np.count_nonzero(~positive)
    return float((ranks[positive].sum() - positives**2 / 2) / (positives * negatives))


def _f1(actual: NDArray[np.bool_], guessed: NDArray[np.bool_]) -> float:
    return float(2 * (actual & guessed).sum() / (actual.sum() + guessed.sum()))

"""Predicting one column from the others, and how well a model does it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthboard.metrics.tools.features import Scale, commonest
from synthboard.metrics.tools.input_selection import most_telling
from synthboard.metrics.tools.learners import Learner, Model
from synthboard.metrics.tools.matrices import ranks
from synthboard.tabular.encoding import Encoded, Encoding, Floats

# Rarer classes are pooled, since boosting grows a tree for each class in every round.
TARGET_CLASSES = 30
OTHER_CLASSES = 10
# What a model reads of a wide table, where a metric trains many.
OTHER_INPUTS = 50
# A class of fewer rows counts towards skill in proportion, since its AUC is mostly chance.
FULL_CLASS_ROWS = 50
# In standard deviations. Skill takes values beyond this to be here, so that no one row decides it.
FAR = 4.0

Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that have a target, and their labels: class numbers, or standardised values."""

    table: Encoded
    labels: Floats


class Task:
    """`column` counts the encoding's numeric columns first. Classes and scale come from `train`."""

    def __init__(
        self,
        train: Encoded,
        encoding: Encoding,
        column: int,
        most_classes: int,
        most_inputs: int | None = None,
    ) -> None:
        self._position = column - len(encoding.numeric)
        self._column = column
        self.inputs = [i for i in range(len(train.numbers) + len(train.codes)) if i != column]
        self._most_inputs = most_inputs or len(self.inputs)
        self.classes = 0
        if self._position < 0:
            self.scale = Scale.of(train.numbers[column])
            self._learnt_range, self._judged_range = _ranges(self.examples(train).labels)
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
        labels = examples.labels if self.classes else examples.labels.clip(*self._learnt_range)
        inputs = most_telling(examples.table, self.inputs, labels, self.classes, self._most_inputs)
        return learner.fit(examples.table, inputs, labels, self.classes)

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
        """2 · AUC − 1, each class against the rest, or R²; either with no row counting for much."""
        if self.classes:
            classes, weights = self._class_weights(labels, least_rows)
            areas = [auc(labels == c, predicted[:, c]) for c in classes]
            return 2 * float(np.average(areas, weights=weights)) - 1
        near, guessed = (values.clip(*self._judged_range) for values in (labels, predicted))
        return _r2(near, guessed) if np.ptp(near) else _r2(labels, predicted)

    def luck(self, labels: Floats, standard_errors: float, least_rows: int = 1) -> float:
        """The skill that lies this far above chance, where nothing links labels and inputs."""
        rows = len(labels)
        if not self.classes:
            return standard_errors**2 / rows
        classes, weights = self._class_weights(labels, least_rows)
        counts = np.bincount(labels.astype(int))[classes]
        variances = (rows + 1) / (3 * counts * (rows - counts))
        # Two classes give the same AUC twice.
        independent = max(weights.sum() ** 2 / (weights @ weights) - 1, 1)
        variance = np.average(variances, weights=weights**2) / independent
        return float(standard_errors * np.sqrt(variance))

    def rank_agreement(self, labels: Floats, predicted: Floats) -> float:
        """A correlation of ranks. Over shuffles of n labels it has mean 0, variance 1 / (n − 1)."""
        if self.classes:
            actual = (labels == np.arange(self.classes)[:, None]).astype(float)
            guessed = np.array([ranks(scores) for scores in predicted.T])
        else:
            actual, guessed = ranks(labels)[None], ranks(predicted)[None]
        actual -= actual.mean(axis=1, keepdims=True)
        guessed -= guessed.mean(axis=1, keepdims=True)
        spread = np.sum((actual @ actual.T) * (guessed @ guessed.T))
        return float(np.sum(actual * guessed) / np.sqrt(spread)) if spread > 0 else 0.0

    def measures(self, labels: Floats, predicted: Floats) -> dict[str, float]:
        """The headline measure comes first."""
        skill = self.skill(labels, predicted)
        if not self.classes:
            errors, unit = np.abs(labels - predicted), self.scale.unit
            rmse, mae = float(np.sqrt(np.mean(errors**2)) * unit), float(errors.mean() * unit)
            return {"rmse": rmse, "mae": mae, "r2": _r2(labels, predicted), "skill": skill}
        guesses, classes = predicted.argmax(axis=1), self.judged_classes(labels)
        return {
            "auc": float(np.mean([auc(labels == c, predicted[:, c]) for c in classes])),
            "f1": float(np.mean([_f1(labels == c, guesses == c) for c in classes])),
            "accuracy": float(np.mean(guesses == labels)),
            "skill": skill,
        }

    def _class_weights(self, labels: Floats, least_rows: int) -> tuple[list[int], Floats]:
        classes = self.judged_classes(labels, least_rows)
        rows = np.minimum(np.bincount(labels.astype(int))[classes], self.real_counts[classes])
        return classes, np.minimum(rows, FULL_CLASS_ROWS)


def auc(positive: NDArray[np.bool_], scores: NDArray[Any]) -> float:
    """By ranks. scikit-learn's checks of its input cost more than a small table's whole sum."""
    positives, negatives = np.count_nonzero(positive), np.count_nonzero(~positive)
    return float((ranks(scores)[positive].sum() - positives**2 / 2) / (positives * negatives))


def _ranges(labels: Floats) -> tuple[Range, Range]:
    """What labels are clipped to, to be learnt and to be judged. One wild value would ruin both."""
    inner = np.sort(labels)[1:-1]
    if not len(inner) or inner[0] == inner[-1]:
        return (-np.inf, np.inf), (-np.inf, np.inf)
    width, reach = inner[-1] - inner[0], FAR * inner.std()
    return (inner[0] - width, inner[-1] + width), (inner.mean() - reach, inner.mean() + reach)


def _r2(labels: Floats, predicted: Floats) -> float:
    return float(1 - np.mean((labels - predicted) ** 2) / labels.var())


def _f1(actual: NDArray[np.bool_], guessed: NDArray[np.bool_]) -> float:
    return float(2 * (actual & guessed).sum() / (actual.sum() + guessed.sum()))

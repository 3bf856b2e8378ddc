"""The task of predicting one column from the others, and measures of a model's skill at it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from synthboard.metrics.tools.features import Standardiser, frequency_ranks
from synthboard.metrics.tools.input_selection import most_associated
from synthboard.metrics.tools.learners import Learner, Predictor
from synthboard.metrics.tools.matrices import ranks
from synthboard.tabular.encoding import Encoded, Encoding, Flags, Floats

# Rarer classes are pooled, since boosting grows a tree for each class in every round.
TARGET_CLASSES = 30
QUICK_CLASSES = 10
# Where a metric trains many models, each reads at most this many columns.
QUICK_INPUTS = 50
# A class of fewer rows counts towards skill in proportion, since its AUC is mostly chance.
FULL_CLASS_ROWS = 50
# Skill clips labels at this many standard deviations, so that no one row decides it.
MAX_DEVIATIONS = 4.0

Interval = tuple[float, float]


class Examples(NamedTuple):
    """The rows that have a target, and their labels: class numbers, or standardised values."""

    table: Encoded
    labels: Floats


class TargetTask:
    """Predicts `column`, numbered as in the encoding. Classes and scale come from `train`."""

    def __init__(
        self,
        train: Encoded,
        encoding: Encoding,
        column: int,
        max_classes: int,
        max_inputs: int | None = None,
    ) -> None:
        self._position = column - len(encoding.numeric)
        self._column = column
        self.inputs = [i for i in range(len(train.numbers) + len(train.codes)) if i != column]
        self._max_inputs = max_inputs or len(self.inputs)
        self.classes = 0
        if self._position < 0:
            self.scale = Standardiser.of(train.numbers[column])
            self._learnt_range, self._judged_range = _clipping_ranges(self.examples(train).labels)
            return
        counts = np.bincount(train.codes[self._position], minlength=encoding.sizes[self._position])
        missing = len(encoding.categories[self._position])
        counts[missing] = 0
        self._class_of = frequency_ranks(counts, max_classes).astype(float)
        self._class_of[missing] = np.nan
        # The last class holds the pooled and the unseen categories.
        self.classes = min(max_classes, int(np.count_nonzero(counts))) + 1
        self.real_counts = np.bincount(self._class_of[counts > 0].astype(int), counts[counts > 0])

    def examples(self, table: Encoded) -> Examples:
        if self.classes:
            labels = self._class_of[table.codes[self._position]]
        else:
            labels = self.scale(table.numbers[self._column])
        known = np.flatnonzero(~np.isnan(labels))
        return Examples(table if len(known) == len(table) else table.take(known), labels[known])

    def fit(self, learner: Learner, table: Encoded) -> Predictor:
        examples = self.examples(table)
        labels = examples.labels if self.classes else examples.labels.clip(*self._learnt_range)
        inputs = most_associated(
            examples.table, self.inputs, labels, self.classes, self._max_inputs
        )
        return learner.fit(examples.table, inputs, labels, self.classes)

    def can_judge(self, labels: Floats, min_rows: int = 1) -> bool:
        """Whether skill is defined on these labels."""
        if self.classes:
            return bool(self.judged_classes(labels, min_rows))
        return len(labels) > 1 and labels.min() < labels.max()

    def judged_classes(self, labels: Floats, min_rows: int = 1) -> list[int]:
        """Lists the classes with `min_rows` in training that some but not all labels have."""
        counts = np.bincount(labels.astype(int), minlength=self.classes)[: len(self.real_counts)]
        judged = (self.real_counts >= min_rows) & (counts > 0) & (counts < len(labels))
        return [int(each) for each in np.flatnonzero(judged)]

    def skill(self, labels: Floats, predicted: Floats, min_rows: int = 1) -> float:
        """Returns 2 · AUC − 1 over the classes, or R², so that no single row counts for much."""
        if self.classes:
            classes, weights = self._class_weights(labels, min_rows)
            aucs = [auc(labels == c, predicted[:, c]) for c in classes]
            return 2 * float(np.average(aucs, weights=weights)) - 1
        near, guessed = (values.clip(*self._judged_range) for values in (labels, predicted))
        return _r2(near, guessed) if np.ptp(near) else _r2(labels, predicted)

    def chance_skill(self, labels: Floats, standard_errors: float, min_rows: int = 1) -> float:
        """Returns the skill that lies so many standard errors above what chance gives."""
        rows = len(labels)
        if not self.classes:
            return standard_errors**2 / rows
        classes, weights = self._class_weights(labels, min_rows)
        counts = np.bincount(labels.astype(int))[classes]
        variances = (rows + 1) / (3 * counts * (rows - counts))
        # Two classes give the same AUC twice.
        independent = max(weights.sum() ** 2 / (weights @ weights) - 1, 1)
        variance = np.average(variances, weights=weights**2) / independent
        return float(standard_errors * np.sqrt(variance))

    def rank_agreement(self, labels: Floats, predicted: Floats) -> float:
        """Returns a rank correlation. For n shuffled labels: mean 0, variance 1 / (n − 1)."""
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
        """Returns the usual measures of a model's error, with the headline one first."""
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

    def _class_weights(self, labels: Floats, min_rows: int) -> tuple[list[int], Floats]:
        classes = self.judged_classes(labels, min_rows)
        rows = np.minimum(np.bincount(labels.astype(int))[classes], self.real_counts[classes])
        return classes, np.minimum(rows, FULL_CLASS_ROWS)


def auc(positive: Flags, scores: NDArray[Any]) -> float:
    """Computes the AUC by ranks, since scikit-learn's input checks cost more than the sum."""
    positives, negatives = np.count_nonzero(positive), np.count_nonzero(~positive)
    return float((ranks(scores)[positive].sum() - positives**2 / 2) / (positives * negatives))


def _clipping_ranges(labels: Floats) -> tuple[Interval, Interval]:
    """Returns the ranges that labels are clipped to for learning and for judging."""
    inner = np.sort(labels)[1:-1]
    if not len(inner) or inner[0] == inner[-1]:
        return (-np.inf, np.inf), (-np.inf, np.inf)
    width, margin = inner[-1] - inner[0], MAX_DEVIATIONS * inner.std()
    return (inner[0] - width, inner[-1] + width), (inner.mean() - margin, inner.mean() + margin)


def _r2(labels: Floats, predicted: Floats) -> float:
    return float(1 - np.mean((labels - predicted) ** 2) / labels.var())


def _f1(actual: Flags, guessed: Flags) -> float:
    return float(2 * (actual & guessed).sum() / (actual.sum() + guessed.sum()))

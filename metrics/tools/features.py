"""Encoded tables as a learner's input, on scales and categories fitted to the training rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from synthboard.metrics.tools.columns import Counts, rescale, without_nan
from synthboard.tabular.encoding import Codes, Encoded, Floats

# In standard deviations. Learners work in single precision, or stall on values far beyond this.
FARTHEST = 1e4
# Beyond this, the midpoint of two values overflows when histogram boosting bins them.
LARGEST = 1e300


@dataclass(frozen=True)
class Scale:
    """Standardises one numeric column, at any magnitude."""

    low: float
    high: float
    # In units of the range.
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        values = without_nan(values)
        if not len(values):
            return cls(0.0, 0.0, 0.0, 1.0)
        low, high = values.min(), values.max()
        scaled = rescale(values, low, high)
        return cls(low, high, scaled.mean(), scaled.std() or 1.0)

    @property
    def unit(self) -> float:
        """One standard deviation, in the column's own units."""
        return (self.high / 2 - self.low / 2) * self.deviation * 2

    def __call__(self, values: Floats) -> Floats:
        standard = (rescale(values, self.low, self.high) - self.mean) / self.deviation
        return standard.clip(-FARTHEST, FARTHEST)


def commonest(counts: Counts, most: int) -> Codes:
    """Maps each code to its rank by count. Absent codes, and those past `most`, share the next."""
    kept = min(most, int(np.count_nonzero(counts)))
    ranks = np.full(len(counts), kept, np.int32)
    ranks[np.argsort(-counts, kind="stable")[:kept]] = np.arange(kept)
    return ranks


class Features:
    """Columns are numbered as in the encoding: the numeric ones, then the categorical ones."""

    def __init__(self, train: Encoded, sizes: list[int], most_categories: int) -> None:
        self._scales = [Scale.of(values) for values in train.numbers]
        self._most_categories = most_categories
        self._ranks = [
            commonest(np.bincount(codes, minlength=size), size)
            for codes, size in zip(train.codes, sizes, strict=True)
        ]
        self._categories = [0] * len(self._scales)
        self._categories += [int(np.count_nonzero(np.bincount(codes))) for codes in train.codes]

    def __len__(self) -> int:
        return len(self._scales) + len(self._ranks)

    def categories(self, column: int) -> int:
        """How many the training rows have; 0 for a numeric column."""
        return self._categories[column]

    def plain(self, table: Encoded, nominal: list[int], ordered: list[int]) -> Floats:
        """Pooled categories; then numbers as they are, or categories in order of frequency."""
        features = [self._pooled(table, column) for column in nominal] + [
            self._ranked(table, column)
            if self._is_categorical(column)
            else table.numbers[column].clip(-LARGEST, LARGEST)
            for column in ordered
        ]
        return np.array(features, float).T

    def one_hot(self, table: Encoded, columns: list[int]) -> Any:
        """A sparse matrix of standardised numbers, flags for missing ones, and categories."""
        values = np.ones((len(columns), len(table)))
        places = np.empty(values.shape, np.int32)
        width = 0
        for value, place, column in zip(values, places, columns, strict=True):
            if self._is_categorical(column):
                place[:] = width + self._pooled(table, column)
                width += min(self.categories(column), self._most_categories) + 1
            else:
                missing = np.isnan(table.numbers[column])
                value[:] = np.where(missing, 1, self._scales[column](table.numbers[column]))
                place[:] = width + missing
                width += 2
        starts = np.arange(len(table) + 1) * len(columns)
        entries = values.T.ravel(), places.T.ravel(), starts
        return scipy.sparse.csr_matrix(entries, shape=(len(table), width))

    def _is_categorical(self, column: int) -> bool:
        return column >= len(self._scales)

    def _pooled(self, table: Encoded, column: int) -> Codes:
        return np.minimum(self._ranked(table, column), self._most_categories)

    def _ranked(self, table: Encoded, column: int) -> Codes:
        position = column - len(self._scales)
        return np.asarray(self._ranks[position][table.codes[position]])

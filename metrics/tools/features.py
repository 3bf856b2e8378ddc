"""Turns encoded tables into a learner's input, with scales fitted on the training rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from synthboard.metrics.tools.columns import Counts, rescale, without_nan
from synthboard.tabular.encoding import Codes, Encoded, Floats

# Standardised values are clipped here, since learners overflow or stall on far larger ones.
MAX_STANDARDISED = 1e4
# Beyond this, the midpoint of two values overflows when histogram boosting bins them.
LARGEST = 1e300


@dataclass(frozen=True)
class Standardiser:
    """Standardises one numeric column, at any magnitude."""

    low: float
    high: float
    # The mean and standard deviation are in units of the range.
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
        return standard.clip(-MAX_STANDARDISED, MAX_STANDARDISED)


def frequency_ranks(counts: Counts, limit: int) -> Codes:
    """Maps each code to its rank by count. Absent codes, and those past `limit`, share the next."""
    kept = min(limit, int(np.count_nonzero(counts)))
    ranks = np.full(len(counts), kept, np.int32)
    ranks[np.argsort(-counts, kind="stable")[:kept]] = np.arange(kept)
    return ranks


class Features:
    """Builds input matrices. Columns are numbered as in the encoding: numeric, then categorical."""

    def __init__(self, train: Encoded, sizes: list[int], max_categories: int) -> None:
        self._scales = [Standardiser.of(values) for values in train.numbers]
        self._max_categories = max_categories
        self._ranks = [
            frequency_ranks(np.bincount(codes, minlength=size), size)
            for codes, size in zip(train.codes, sizes, strict=True)
        ]
        self._categories = [0] * len(self._scales)
        self._categories += [int(np.count_nonzero(np.bincount(codes))) for codes in train.codes]

    def __len__(self) -> int:
        return len(self._scales) + len(self._ranks)

    def categories(self, column: int) -> int:
        """Returns how many categories the training rows have, which is 0 for a numeric column."""
        return self._categories[column]

    def for_boosting(self, table: Encoded, nominal: list[int], ordered: list[int]) -> Floats:
        """Returns pooled `nominal` columns, then `ordered` ones as numbers or frequency ranks."""
        features = [self._pooled(table, column) for column in nominal] + [
            self._ranked(table, column)
            if self._is_categorical(column)
            else table.numbers[column].clip(-LARGEST, LARGEST)
            for column in ordered
        ]
        return np.array(features, float).T

    def one_hot(self, table: Encoded, columns: list[int]) -> Any:
        """Returns a sparse matrix of standardised numbers, missing flags and one-hot categories."""
        values = np.ones((len(columns), len(table)))
        indices = np.empty(values.shape, np.int32)
        width = 0
        for value, index, column in zip(values, indices, columns, strict=True):
            if self._is_categorical(column):
                index[:] = width + self._pooled(table, column)
                width += min(self.categories(column), self._max_categories) + 1
            else:
                missing = np.isnan(table.numbers[column])
                value[:] = np.where(missing, 1, self._scales[column](table.numbers[column]))
                index[:] = width + missing
                width += 2
        starts = np.arange(len(table) + 1) * len(columns)
        entries = values.T.ravel(), indices.T.ravel(), starts
        return scipy.sparse.csr_matrix(entries, shape=(len(table), width))

    def _is_categorical(self, column: int) -> bool:
        return column >= len(self._scales)

    def _pooled(self, table: Encoded, column: int) -> Codes:
        return np.minimum(self._ranked(table, column), self._max_categories)

    def _ranked(self, table: Encoded, column: int) -> Codes:
        position = column - len(self._scales)
        return np.asarray(self._ranks[position][table.codes[position]])

"""Single columns of the training and synthetic rows, in the forms that column metrics share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.tabular.encoding import Floats

Counts = NDArray[np.intp]
NEEDS_NUMERIC = "a numeric column with values"
NEEDS_VARYING = "a numeric column that is not constant"
NEEDS_CATEGORICAL = "a categorical column with values"
# Scaled values are clipped here: as good as infinitely far, yet the square is still a float.
MAX_SCALED = 1e100


@dataclass(frozen=True, eq=False)
class NumericColumn:
    """A numeric column without its missing values. `real` is never empty; `synthetic` may be."""

    real: Floats
    synthetic: Floats
    low: float
    high: float

    def scaled(self) -> tuple[Floats, Floats]:
        return rescale(self.real, self.low, self.high), rescale(self.synthetic, self.low, self.high)


def rescale(values: Floats, low: float | Floats, high: float | Floats) -> Floats:
    """Maps `low` to 0 and `high` to 1, so that no magnitude overflows or vanishes if squared."""
    half_range = np.divide(high, 2) - np.divide(low, 2)
    scaled = values / 2
    scaled -= np.divide(low, 2)
    with np.errstate(over="ignore"):
        scaled /= np.where(half_range > 0, half_range, 0.5)
    return np.clip(scaled, -MAX_SCALED, MAX_SCALED, out=scaled)


def without_nan(values: Floats) -> Floats:
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def numeric_columns(tables: Tables) -> dict[str, NumericColumn]:
    """Returns the numeric columns that have a value in the training rows."""
    encoded = tables.encoded
    encoding = encoded.encoding
    rows = (encoded.train.numbers, encoded.synthetic.numbers, encoding.low, encoding.high)
    return {
        name: NumericColumn(without_nan(real), without_nan(synthetic), low, high)
        for name, real, synthetic, low, high in zip(encoding.numeric, *rows, strict=True)
        if not np.isnan(low)
    }


def varying_columns(tables: Tables) -> dict[str, NumericColumn]:
    return {name: c for name, c in numeric_columns(tables).items() if c.low < c.high}


@once_per_cell
def frequencies(tables: Tables) -> dict[str, tuple[Counts, Counts]]:
    """Returns each categorical column's real and synthetic counts, by code."""
    encoded, encoding = tables.encoded, tables.encoded.encoding
    rows = encoded.train.codes, encoded.synthetic.codes, encoding.sizes
    return {
        name: (np.bincount(real, minlength=size), np.bincount(synthetic, minlength=size))
        for name, real, synthetic, size in zip(encoding.categorical, *rows, strict=True)
    }


def category_counts(tables: Tables) -> dict[str, tuple[Counts, Counts]]:
    """Returns the counts without missing values, for the columns that have a real value."""
    counts = {}
    for name, (real, synthetic) in frequencies(tables).items():
        missing_code = len(tables.train[name].cat.categories)
        if real[:missing_code].any():
            counts[name] = np.delete(real, missing_code), np.delete(synthetic, missing_code)
    return counts


def matrix_names(tables: Tables) -> list[str]:
    """Returns the column names in the order of encoded tables: numeric, then categorical."""
    return tables.schema.numeric + tables.schema.categorical


def in_table_order(tables: Tables, values: dict[str, float]) -> dict[str, float]:
    return {name: values[name] for name in tables.schema.columns if name in values}

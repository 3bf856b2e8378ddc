"""Single columns of the training and synthetic rows, in the forms that column metrics share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Floats

Counts = NDArray[np.intp]
NUMERIC = "a numeric column with values"
VARYING = "a numeric column that is not constant"
CATEGORICAL = "a categorical column with values"
# In units of the real range: as good as infinitely far, yet its square is still a float.
FARTHEST = 1e100


@dataclass(frozen=True, eq=False)
class Numbers:
    """A numeric column without its missing values. `real` is never empty; `synthetic` may be."""

    real: Floats
    synthetic: Floats
    low: float
    high: float

    def scaled(self) -> tuple[Floats, Floats]:
        return rescale(self.real, self.low, self.high), rescale(self.synthetic, self.low, self.high)


@dataclass(frozen=True, eq=False)
class Frequencies:
    """A categorical column's counts by code."""

    real: Counts
    synthetic: Counts
    missing_code: int

    def present(self) -> tuple[Counts, Counts]:
        """Without the missing values."""
        return np.delete(self.real, self.missing_code), np.delete(self.synthetic, self.missing_code)


def rescale(values: Floats, low: float | Floats, high: float | Floats) -> Floats:
    """With `low` at 0 and `high` at 1, so that no magnitude overflows or vanishes when squared."""
    half_range = np.divide(high, 2) - np.divide(low, 2)
    scaled = values / 2
    scaled -= np.divide(low, 2)
    with np.errstate(over="ignore"):
        scaled /= np.where(half_range > 0, half_range, 0.5)
    return np.clip(scaled, -FARTHEST, FARTHEST, out=scaled)


def without_nan(values: Floats) -> Floats:
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def numeric_columns(tables: Tables) -> dict[str, Numbers]:
    """Those with a value in the training rows."""
    encoded = tables.encoded
    encoding = encoded.encoding
    rows = (encoded.train.numbers, encoded.synthetic.numbers, encoding.low, encoding.high)
    return {
        name: Numbers(without_nan(real), without_nan(synthetic), low, high)
        for name, real, synthetic, low, high in zip(encoding.numeric, *rows, strict=True)
        if not np.isnan(low)
    }


def varying_columns(tables: Tables) -> dict[str, Numbers]:
    return {name: c for name, c in numeric_columns(tables).items() if c.low < c.high}


def frequencies(tables: Tables) -> dict[str, Frequencies]:
    """Of every categorical column."""

    def count() -> dict[str, Frequencies]:
        encoded = tables.encoded
        encoding = encoded.encoding
        return {
            name: Frequencies(
                np.bincount(encoded.train.codes[i], minlength=encoding.sizes[i]),
                np.bincount(encoded.synthetic.codes[i], minlength=encoding.sizes[i]),
                missing_code=len(encoding.categories[i]),
            )
            for i, name in enumerate(encoding.categorical)
        }

    return tables.shared("frequencies", count)


def category_counts(tables: Tables) -> dict[str, tuple[Counts, Counts]]:
    """Real and synthetic counts without the missing, for columns that have a real value."""
    counts = {name: column.present() for name, column in frequencies(tables).items()}
    return {name: pair for name, pair in counts.items() if pair[0].any()}


def matrix_names(tables: Tables) -> list[str]:
    """The columns in the order that matrices over encoded tables have them."""
    return tables.schema.numeric + tables.schema.categorical


def in_table_order(tables: Tables, values: dict[str, float]) -> dict[str, float]:
    return {name: values[name] for name in tables.schema.columns if name in values}

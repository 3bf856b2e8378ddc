"""Finds what a column can hold, from public knowledge and noisy histograms alone.

Only the column's name, kind and type are taken as known. Every other look at its rows goes through
`Budget.frequent_keys`, apart from `Domain.encode`, which treats each row by itself.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.generators.columns.levels import Levels
from synthboard.generators.columns.number_scale import TIME_STEPS, NumberScale
from synthboard.generators.columns.precision import decimals_of, rounded
from synthboard.generators.private.budget import Budget
from synthboard.tabular.encoding import Floats, as_floats
from synthboard.tabular.schema import Kind, Schema

ZOOMS = 2
ZOOM_BINS = 8
# A narrower range is taken only if it holds this share of what the wider one did.
ZOOM_KEEPS = 0.9


@dataclass(frozen=True, eq=False)
class Intervals:
    """Equal parts of the range between two bounds."""

    bounds: pd.Series
    count: int
    # Decimals for floats, an index into `TIME_STEPS` for datetimes.
    precision: int

    def encode(self, column: pd.Series) -> Levels:
        """Values outside the bounds go to the ends, and missing values to −1."""
        scale, low, high = self._scale()
        with np.errstate(over="ignore"):
            parts = (scale.encode(column).clip(low, high) - low) / ((high - low) or 1) * self.count
        return np.asarray(np.nan_to_num(np.minimum(parts, self.count - 1), nan=-1), np.intp)

    def decode(self, parts: Levels, rng: np.random.Generator) -> pd.Series:
        scale, low, high = self._scale()
        values = scale.decode(low + (parts + rng.random(len(parts))) / self.count * (high - low))
        if values.dtype.kind == "f":
            values = pd.Series(rounded(values.to_numpy(), self.precision))
        return values.astype(self.bounds.dtype).clip(*self.bounds)

    def _scale(self) -> tuple[NumberScale, float, float]:
        scale = NumberScale.of(self.bounds)
        if self.bounds.dtype.kind == "M":
            scale = replace(scale, step=TIME_STEPS[self.precision])
        low, high = scale.encode(self.bounds)
        return scale, low, high


@dataclass(frozen=True, eq=False)
class Domain:
    """Codes stand for exact values first, then for intervals."""

    values: pd.Series
    intervals: Intervals | None = None

    @property
    def size(self) -> int:
        return len(self.values) + (self.intervals.count if self.intervals else 0)

    def ranks(self, kind: Kind, rng: np.random.Generator) -> Floats:
        """Returns each code's rank, from −1 to 1. It is 0 for categories and for missing."""
        if kind == "categorical" or self.size < 2:
            # A column of which nothing is known still has one code, which stands for missing.
            return np.zeros(max(self.size, 1))
        ranks = pd.Series(as_floats(self.decode(np.arange(self.size), rng))).rank().to_numpy()
        return np.asarray(np.nan_to_num(2 * (ranks - 1) / (self.size - 1) - 1))

    def encode(self, column: pd.Series) -> Levels:
        """Returns each value's code, or −1 if it has none."""
        codes = pd.factorize(pd.concat([self.values, column]), use_na_sentinel=False)[0]
        exact = np.asarray(codes[len(self.values) :])
        parts = self.intervals.encode(column) if self.intervals else np.full(len(column), -1)
        others = np.where(parts < 0, -1, len(self.values) + parts)
        return np.where(exact < len(self.values), exact, others)

    def decode(self, codes: Levels, rng: np.random.Generator) -> pd.Series:
        if not self.size:
            return self.values.reindex(range(len(codes)))
        pool, inexact = self.values, codes >= len(self.values)
        if self.intervals:
            pool = pd.concat([pool, self.intervals.decode(codes[inexact] - len(pool), rng)])
        picks = np.where(inexact, len(self.values) + inexact.cumsum() - 1, codes)
        return pool.take(picks).reset_index(drop=True)


def histograms_needed(schema: Schema) -> int:
    unbounded = [name for name in schema.numeric if name not in schema.public]
    return len(schema.categorical) + 2 * len(schema.numeric) + (1 + ZOOMS) * len(unbounded)


def domain_of(column: pd.Series, schema: Schema, bins: int, budget: Budget) -> Domain:
    name = str(column.name)
    # Frequent values: categories, missing, and a number's spikes, such as 0.
    common = pd.Series(budget.frequent_keys(column).index, dtype=column.dtype)
    if column.dtype.kind == "f":
        # The sign of a zero is that of the first row to have one.
        common += 0.0
    if name in schema.categorical:
        listed = _public_values(schema.public.get(name, []), column)
        return Domain(pd.concat([listed, common]).drop_duplicates().reset_index(drop=True))
    spikes = Domain(common[: 2 * bins])
    rest = column[spikes.encode(column) < 0].dropna()
    precisions = budget.frequent_keys(pd.Series(_precisions(column.dropna())))
    precision = int(max(precisions.index, default=0))
    if name in schema.public:
        bounds = _public_values(schema.public[name], column)
        if len(bounds) != 2 or bounds.hasnans or bounds[0] > bounds[1]:
            raise ShareableError(f"The `public` entry of '{name}' must be [low, high].")
    elif (found := _private_bounds(as_floats(rest), budget)) is not None:
        bounds = _from_floats(found, column.dtype, precision)
    else:
        return spikes
    if column.dtype.kind == "i":
        bins = min(bins, int(bounds[1]) - int(bounds[0]) + 1)
    return Domain(spikes.values, Intervals(bounds, bins, precision))


def _public_values(values: list[Any], column: pd.Series) -> pd.Series:
    is_text = pd.api.types.infer_dtype(column) == "string"
    if is_text and not all(isinstance(value, str) for value in values):
        raise ShareableError(f"'{column.name}' holds text, so put its `public` values in quotes.")
    try:
        return pd.Series(values, dtype=object).astype(column.dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise ShareableError(
            f"The `public` values of '{column.name}' don't fit its type, {column.dtype}.",
            str(error),
        ) from error


def _precisions(present: pd.Series) -> Levels:
    if present.dtype.kind != "M":
        return decimals_of(as_floats(present))
    ticks = present.astype(np.int64).to_numpy()
    return np.asarray(sum(ticks % step != 0 for step in TIME_STEPS))


def _private_bounds(values: Floats, budget: Budget) -> Floats | None:
    """Finds a range that holds most values: first by sign and power of two, then by zooming in."""
    octaves = budget.frequent_keys(pd.Series(np.ldexp(np.sign(values), np.frexp(values)[1] - 1)))
    if octaves.empty:
        return None
    inner = octaves.index.to_numpy()
    outer = 2 * inner.clip(-np.finfo(float).max / 2, np.finfo(float).max / 2)
    low, high = min(inner.min(), outer.min()), max(inner.max(), outer.max())
    for _ in range(ZOOMS):
        share = np.linspace(0, 1, ZOOM_BINS + 1)
        edges = low * (1 - share) + high * share
        inside = values[(values >= low) & (values <= high)]
        parts = budget.frequent_keys(pd.Series(edges[1:-1].searchsorted(inside, "right")))
        if parts.sum() >= ZOOM_KEEPS * octaves.sum():
            low, high = edges[parts.index.min()], edges[parts.index.max() + 1]
    return np.array([low, high])


def _from_floats(bounds: Floats, dtype: Any, precision: int) -> pd.Series:
    if dtype.kind == "f":
        return pd.Series(rounded(bounds, precision))
    scale = NumberScale(dtype)
    if dtype.kind == "M":
        scale = NumberScale(dtype, unit=TIME_STEPS[1], step=TIME_STEPS[precision])
    return scale.decode(bounds).astype(dtype)

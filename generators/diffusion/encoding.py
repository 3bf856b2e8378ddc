"""Encodes a table as normal scores and category codes, and decodes it again."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.preprocessing import QuantileTransformer

from synthboard.common.errors import ShareableError
from synthboard.generators.columns.levels import LevelColumn, Levels
from synthboard.generators.columns.number_scale import NumberScale
from synthboard.generators.columns.precision import decimals_of, rounded
from synthboard.tabular.encoding import Floats
from synthboard.tabular.schema import Schema

ROWS_PER_QUANTILE, MIN_QUANTILES, MAX_QUANTILES = 30, 10, 1000
MAX_LEVELS = 10_000


@dataclass(frozen=True)
class DiffusionRows:
    """Both arrays are (rows, columns), and either may have no column."""

    numbers: Floats
    codes: Levels


class DiffusionEncoder:
    def __init__(self, data: pd.DataFrame, schema: Schema, snap_up_to: int = 0) -> None:
        """A whole-number column with at most `snap_up_to` values gets only those values back."""
        self._names = list(data)
        # A constant is exact as a category, and has no quantiles.
        varying = [name for name in schema.numeric if data[name].nunique() > 1]
        self._numbers = {name: _QuantileColumn(data[name], snap_up_to) for name in varying}
        self._categories = [LevelColumn.of(data[n], False) for n in data if n not in self._numbers]
        incomplete = [name for name in varying if data[name].hasnans]
        self._missing = [LevelColumn.of(data[name].isna(), False) for name in incomplete]
        coded = self._categories + self._missing
        _refuse_too_wide(coded)
        self.sizes = [column.size for column in coded]
        scores = [number.scores for number in self._numbers.values()]
        self.rows = DiffusionRows(
            np.array(scores, float).reshape(-1, len(data)).T,
            np.array([column.levels for column in coded], np.intp).reshape(-1, len(data)).T,
        )

    def decode(self, rows: DiffusionRows) -> pd.DataFrame:
        if not np.isfinite(rows.numbers).all():
            raise ShareableError("Sampling diverged. Train longer, or at a lower learning rate.")
        numbers = zip(self._numbers.items(), rows.numbers.T, strict=True)
        result = {name: number.decode(scores) for (name, number), scores in numbers}
        for column, codes in zip(self._categories + self._missing, rows.codes.T, strict=True):
            values, name = column.decode(codes), column.name
            result[name] = _with_missing(result[name], values) if name in self._numbers else values
        return pd.DataFrame({name: result[name] for name in self._names})


class _QuantileColumn:
    def __init__(self, column: pd.Series, snap_up_to: int) -> None:
        self._scale = NumberScale.of(column)
        values = self._scale.encode(column)
        self._seen = np.unique(values[~np.isnan(values)])
        self._decimals = int(decimals_of(self._seen).max())
        self._snaps = self._decimals == 0 and len(self._seen) <= snap_up_to
        quantiles = np.clip(len(values) // ROWS_PER_QUANTILE, MIN_QUANTILES, MAX_QUANTILES)
        self._normal = QuantileTransformer(
            n_quantiles=min(quantiles, len(values)), output_distribution="normal", subsample=None
        )
        filled = np.where(np.isnan(values), np.nanmean(values), values)
        self.scores = self._normal.fit_transform(filled[:, None])[:, 0]

    def decode(self, scores: Floats) -> pd.Series:
        values = self._normal.inverse_transform(scores[:, None])[:, 0]
        if self._snaps:
            values = self._seen[np.searchsorted((self._seen[1:] + self._seen[:-1]) / 2, values)]
        return self._scale.decode(rounded(values, self._decimals))


def _with_missing(values: pd.Series, missing: pd.Series) -> pd.Series:
    return (values.astype("Int64") if values.dtype.kind == "i" else values).mask(missing)


def _refuse_too_wide(columns: list[LevelColumn]) -> None:
    if (total := sum(column.size for column in columns)) > MAX_LEVELS:
        widest = max(columns, key=lambda column: column.size)
        raise ShareableError(
            f"The diffusion models take at most {MAX_LEVELS:,} categories, and this table has "
            f"{total:,}, {widest.size:,} of them in '{widest.name}'. Pool its rare categories, "
            "declare it id or text under `columns`, or use a tree generator."
        )

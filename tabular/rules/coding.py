"""Turns a table's columns into the float arrays that rules work on, and back."""

import numpy as np
import pandas as pd

from synthboard.tabular.encoding import EXACT_IN_FLOAT, Floats, as_floats
from synthboard.tabular.people.counting import OTHER
from synthboard.tabular.schema import Schema

# Column name → its values. NaN is a missing value, and dates are seconds since 1970.
Values = dict[str, Floats]
# The code of the category that a release pools rare ones into. It can't fix another column.
POOLED = -0.5
# Stands for invented text among numbered categories. A gap would let it pass most rules.
NO_NUMBER = 1e30


class Coding:
    """Codes for the categories of a typed frame. A category that is a number stands for itself."""

    def __init__(self, frame: pd.DataFrame, schema: Schema) -> None:
        self.kinds = schema.modelled().columns
        self._labels = {
            name: frame[name].cat.categories
            for name in schema.categorical
            if not _are_exact_numbers(frame[name].cat.categories)
        }

    def is_number(self, name: str) -> bool:
        """Whether arithmetic on the column means something."""
        return self.kinds[name] != "datetime" and name not in self._labels

    def encode(self, frame: pd.DataFrame) -> Values:
        return {name: self._encode(frame[name]) for name in self.kinds}

    def updated(self, frame: pd.DataFrame, values: Values) -> pd.DataFrame:
        """Returns a copy of the frame that holds these values. Unchanged cells stay as they are."""
        result = frame.copy()
        for name, before in self.encode(frame).items():
            changed = ~same(before, values[name])
            if changed.any():
                result[name] = self._decode(frame[name], values[name], changed)
        return result

    def _encode(self, column: pd.Series) -> Floats:
        if self.kinds[str(column.name)] != "categorical":
            return as_floats(column)
        labels = column.cat.categories
        if column.name in self._labels:
            known = self._labels[str(column.name)]
            codes = known.get_indexer(labels).astype(float)
            unknown = codes < 0
            codes[unknown] = len(known) + np.arange(unknown.sum())
            codes[labels.isin([OTHER])] = POOLED
        else:
            codes = pd.to_numeric(labels, errors="coerce").fillna(NO_NUMBER).to_numpy(float)
        return np.asarray(np.append(codes, np.nan)[column.cat.codes])

    def _decode(self, column: pd.Series, values: Floats, changed: np.ndarray) -> pd.Series:
        if self.kinds[str(column.name)] == "datetime":
            times = pd.Series((values * 1e6).round().astype("datetime64[us]"), column.index)
            return column.mask(changed, times.dt.tz_localize(column.dt.tz))
        if column.name not in self._labels:
            return pd.Series(values, column.index)
        labels = dict(enumerate(self._labels[str(column.name)].astype(object))) | {POOLED: OTHER}
        decoded = column.to_numpy(object)
        decoded[changed] = [labels.get(code) for code in values[changed]]
        return pd.Series(decoded, column.index)


def same(first: Floats, second: Floats) -> np.ndarray:
    """Where the values are equal or both missing."""
    return np.asarray((first == second) | (np.isnan(first) & np.isnan(second)))


def _are_exact_numbers(labels: pd.Index) -> bool:
    if labels.inferred_type not in ("integer", "floating", "boolean"):
        return False
    return bool((np.abs(labels.to_numpy(float)) < EXACT_IN_FLOAT).all())

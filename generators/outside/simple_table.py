"""A table as every package can take it: finite numbers, and categories as harmless text."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from synthboard.generators.columns.number_scale import NumberScale
from synthboard.tabular.schema import Kind, Schema

# What parts the clauses of a row that is written as a sentence.
SEPARATORS = re.compile(r",|\bis\b|\s")
GAP = "missing"
# Words that would be read back as a gap.
TAKEN = ("", "None", "placeholder")


class SimpleTable:
    """Names and categories become codes, or with `as_words`, stay readable for a language model.

    A gap is one more category. A column with a single value is set aside, as some packages fail
    on it.
    """

    def __init__(self, data: pd.DataFrame, schema: Schema, as_words: bool) -> None:
        self._order, self._as_words = list(data), as_words
        self._fixed = {n: data[n].iloc[:1] for n in data if data[n].nunique(dropna=False) < 2}
        varying = [name for name in data if name not in self._fixed]
        self._names = dict(zip(varying, self._spelt(varying, "column"), strict=True))
        self._scales: dict[str, NumberScale] = {}
        self._categories: dict[str, pd.Series] = {}
        categorical = set(schema.categorical)
        self.frame = pd.DataFrame(
            {
                simple: self._labels(data[name])
                if name in categorical
                else self._numbers(data[name])
                for name, simple in self._names.items()
            }
        )
        kinds: dict[str, Kind] = {
            simple: "categorical" if name in categorical else "numerical"
            for name, simple in self._names.items()
        }
        self.schema = Schema(kinds, self._names.get(schema.target or ""))

    def restored(self, made: pd.DataFrame) -> pd.DataFrame:
        made = made.reset_index(drop=True)
        return pd.DataFrame({name: self._restored(name, made) for name in self._order})

    def _labels(self, column: pd.Series) -> pd.Series:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        labels = self._spelt(values, "value")
        self._categories[str(column.name)] = pd.Series(values, index=labels, dtype=object)
        return pd.Series(np.array(labels, object)[codes])

    def _numbers(self, column: pd.Series) -> pd.Series:
        scale = self._scales[str(column.name)] = NumberScale.of(column)
        numbers = pd.Series(scale.encode(column))
        return numbers.astype("Int64") if scale.is_whole else numbers

    def _restored(self, name: str, made: pd.DataFrame) -> pd.Series:
        if name in self._fixed:
            return self._fixed[name].repeat(len(made)).reset_index(drop=True)
        column = made[self._names[name]]
        if name in self._scales:
            return self._scales[name].decode(pd.to_numeric(column).to_numpy(float, na_value=np.nan))
        known = self._categories[name]
        values = column.map(known.to_dict()).astype(object)
        # A word that the model made up is scored as the unknown category that it is.
        is_text = self._as_words and pd.api.types.infer_dtype(known) == "string"
        return values.where(column.isin(known.index), column) if is_text else values

    def _spelt(self, values: Iterable[Any], stem: str) -> list[str]:
        """A different text for each."""
        if not self._as_words:
            return [f"{stem}{place}" for place, _ in enumerate(values)]
        words = dict.fromkeys(TAKEN)
        for value in values:
            word = GAP if pd.isna(value) else " ".join(filter(None, SEPARATORS.split(str(value))))
            while word in words:
                word += "_"
            words[word] = None
        return list(words)[len(TAKEN) :]

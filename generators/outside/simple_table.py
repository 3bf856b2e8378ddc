"""Converts a table to what every package accepts: finite numbers, and categories as safe text."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from synthboard.generators.columns.number_scale import NumberScale
from synthboard.tabular.schema import Kind, Schema

# These separate the clauses of a row that is written as a sentence.
SEPARATORS = re.compile(r",|\bis\b|\s")
MISSING_WORD = "missing"
# Words that would be read back as missing.
RESERVED_WORDS = ("", "None", "placeholder")


class SimpleTable:
    """Names and categories become codes, or with `as_words`, stay readable for a language model.

    Missing is one more category. A column with a single value is set aside, as some packages fail
    on it.
    """

    def __init__(self, data: pd.DataFrame, schema: Schema, as_words: bool) -> None:
        self._order, self._as_words = list(data), as_words
        self._constants = {n: data[n].iloc[:1] for n in data if data[n].nunique(dropna=False) < 2}
        varying = [name for name in data if name not in self._constants]
        self._names = dict(zip(varying, self._distinct_texts(varying, "column"), strict=True))
        self._scales: dict[str, NumberScale] = {}
        self._categories: dict[str, pd.Series] = {}
        columns = {}
        kinds: dict[str, Kind] = {}
        for name, simple in self._names.items():
            if name in schema.categorical:
                columns[simple], kinds[simple] = self._encode_categories(data[name]), "categorical"
            else:
                columns[simple], kinds[simple] = self._encode_numbers(data[name]), "numerical"
        self.frame = pd.DataFrame(columns)
        self.schema = Schema(kinds, self._names.get(schema.target or ""))

    def restored(self, sampled: pd.DataFrame) -> pd.DataFrame:
        sampled = sampled.reset_index(drop=True)
        return pd.DataFrame({name: self._restore_column(name, sampled) for name in self._order})

    def _encode_categories(self, column: pd.Series) -> pd.Series:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        labels = self._distinct_texts(values, "value")
        self._categories[str(column.name)] = pd.Series(values, index=labels, dtype=object)
        return pd.Series(np.array(labels, object)[codes])

    def _encode_numbers(self, column: pd.Series) -> pd.Series:
        scale = self._scales[str(column.name)] = NumberScale.of(column)
        numbers = pd.Series(scale.encode(column))
        return numbers.astype("Int64") if scale.is_whole else numbers

    def _restore_column(self, name: str, sampled: pd.DataFrame) -> pd.Series:
        if name in self._constants:
            return self._constants[name].repeat(len(sampled)).reset_index(drop=True)
        column = sampled[self._names[name]]
        if name in self._scales:
            return self._scales[name].decode(pd.to_numeric(column).to_numpy(float, na_value=np.nan))
        known = self._categories[name]
        values = column.map(known.to_dict()).astype(object)
        # A word that the model made up is scored as the unknown category that it is.
        is_text = self._as_words and pd.api.types.infer_dtype(known) == "string"
        return values.where(column.isin(known.index), column) if is_text else values

    def _distinct_texts(self, values: Iterable[Any], stem: str) -> list[str]:
        if not self._as_words:
            return [f"{stem}{place}" for place, _ in enumerate(values)]
        words = dict.fromkeys(RESERVED_WORDS)
        for value in values:
            parts = [MISSING_WORD] if pd.isna(value) else SEPARATORS.split(str(value))
            word = " ".join(filter(None, parts))
            while word in words:
                word += "_"
            words[word] = None
        return list(words)[len(RESERVED_WORDS) :]

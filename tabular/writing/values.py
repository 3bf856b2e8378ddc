"""Writes a typed column as text, with the real column's formats and its marker for missing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.dataset import TypedTable, plain_frame
from synthboard.tabular.exchange import as_written
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.reading.cells import PROBE_ROWS, as_text, cells_of, to_text
from synthboard.tabular.reading.notation import MISSING_MARKERS
from synthboard.tabular.schema import Schema
from synthboard.tabular.writing.dates import date_style, format_date
from synthboard.tabular.writing.numbers import NumberStyle
from synthboard.tabular.writing.originals import OriginalTable

DATES_COMPARED = 200


class ColumnStyle:
    """How one column of `table` is written in the original, or else the plainest way."""

    def __init__(self, table: TypedTable, name: str, original: OriginalTable) -> None:
        self._kind, self._notation = table.schema.columns[name], original.notation
        self._format = table.formats.get(name, ColumnFormat())
        self._table = TypedTable(
            table.frame[[name]], Schema({name: self._kind}), None, {name: self._format}
        )
        self._name, column = name, table.frame[name]
        cells = cells_of(name, original.raw.frame.get(name, pd.Series([], dtype=object)))
        # Whether the real file has the values as text, as opposed to holding numbers or dates.
        self.from_text = cells.is_text and not cells.is_empty
        values = column.cat.categories if self._kind == "categorical" else column
        self.is_text = values.dtype == object
        texts = cells.rows().to_pandas() if self.from_text else pd.Series([], dtype=object)
        counts = texts.fillna("").value_counts()
        markers = ["", *self._notation.missing, *self._format.missing]
        # Among categories of text, NA is a value like any other.
        if not (self.is_text and self._kind == "categorical"):
            markers += MISSING_MARKERS.to_pylist()
        is_missing = counts.index.isin(markers)
        # A column that was left empty must not be filled with a word such as "none".
        markers_used = [] if self._kind == "text" else counts.index[is_missing]
        self.missing_text: str = next(iter(markers_used), "")
        # The commonest first.
        self._texts: list[str] = counts.index[~is_missing].tolist()

    def written(self) -> pd.Series:
        """Returns the column as text, with None for missing."""
        column = as_written(self._table)[self._name]
        codes, values = pd.factorize(column)
        texts: Sequence[str | None]
        if self._kind == "datetime":
            texts = self._format_dates(pd.Series(values))
        else:
            texts = list(map(self._formatter(), values.tolist()))
        return pd.Series(np.array([*texts, None], object)[codes])

    def _formatter(self) -> Callable[[Any], str | None]:
        if self.is_text or self._format.counted:
            return str
        if self._kind == "numerical":
            style = NumberStyle.of(self._sample_texts(PROBE_ROWS), self._notation.decimals)
            return style.written if self.from_text else to_text
        if self._kind != "categorical":
            return to_text
        # The real spellings are reused, so that TRUE stays TRUE, and 1.0 stays 1.0.
        texts = self._texts[:PROBE_ROWS][::-1]
        spellings = dict(zip(self._parse(texts), texts, strict=False))
        return lambda value: spellings.get(value) or to_text(value)

    def _format_dates(self, moments: pd.Series) -> list[str]:
        texts = self._sample_texts(DATES_COMPARED)
        pairs = [(x, t) for x, t in zip(texts, self._parse(texts), strict=False) if pd.notna(t)]
        if pairs and (style := date_style(*zip(*pairs, strict=True))):
            return list(map(partial(format_date, style=style), moments))
        return list(as_text(cells_of(self._name, moments)).rows().to_pylist())

    def _sample_texts(self, count: int) -> list[str]:
        """Samples from all over the column, since its first dates may all be in one January."""
        picks = np.random.default_rng(0).permutation(len(self._texts))[:count]
        return [self._texts[position] for position in picks]

    def _parse(self, texts: list[str]) -> list[Any]:
        """Reads the texts as the real column's were read. Returns none if these few can't be."""
        with suppress(InputError):
            frame = pd.DataFrame({self._name: pd.Series(texts, dtype=object)})
            read = conform(frame, self._table, self._notation)
            if self._kind == "categorical":
                return list(plain_frame(read.frame)[self._name])
            formats = {self._name: replace(self._format, writes_code=False)}
            return list(as_written(replace(read, formats=formats))[self._name])
        return []

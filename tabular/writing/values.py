"""A typed column as text, with the real column's formats and its marker for a gap."""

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
from synthboard.tabular.reading.cells import PROBE_ROWS, as_text, cells_of, spell
from synthboard.tabular.reading.notation import MISSING_MARKERS
from synthboard.tabular.schema import Schema
from synthboard.tabular.writing.dates import date_style, written_date
from synthboard.tabular.writing.numbers import NumberStyle
from synthboard.tabular.writing.originals import OriginalTable

DATES_COMPARED = 200


class ColumnStyle:
    """How one column of `table` is written in the original. Without one, the plainest way."""

    def __init__(self, table: TypedTable, name: str, original: OriginalTable) -> None:
        self._kind, self._spelling = table.schema.columns[name], original.spelling
        self._form = table.formats.get(name, ColumnFormat())
        self._own = TypedTable(
            table.frame[[name]], Schema({name: self._kind}), None, {name: self._form}
        )
        self._name, column = name, table.frame[name]
        cells = cells_of(name, original.raw.frame.get(name, pd.Series([], dtype=object)))
        # Whether the real file spells the values, as opposed to holding numbers or dates.
        self.is_spelt = cells.is_text and not cells.is_empty
        values = column.cat.categories if self._kind == "categorical" else column
        self.is_text = values.dtype == object
        texts = cells.rows().to_pandas() if self.is_spelt else pd.Series([], dtype=object)
        counts = texts.fillna("").value_counts()
        markers = ["", *self._spelling.missing, *self._form.missing]
        # Among categories of text, NA is a value like any other.
        if not (self.is_text and self._kind == "categorical"):
            markers += MISSING_MARKERS.to_pylist()
        is_gap = counts.index.isin(markers)
        # A column that was left empty must not be filled with a word such as "none".
        self.gap: str = "" if self._kind == "text" else next(iter(counts.index[is_gap]), "")
        # The commonest first.
        self._texts: list[str] = counts.index[~is_gap].tolist()

    def written(self) -> pd.Series:
        """None for a gap."""
        column = as_written(self._own)[self._name]
        codes, values = pd.factorize(column)
        texts: Sequence[str | None]
        if self._kind == "datetime":
            texts = self._dates(pd.Series(values))
        else:
            texts = list(map(self._speller(), values.tolist()))
        return pd.Series(np.array([*texts, None], object)[codes])

    def _speller(self) -> Callable[[Any], str | None]:
        if self.is_text or self._form.counted:
            return str
        if self._kind == "numerical":
            style = NumberStyle.of(self._some(PROBE_ROWS), self._spelling.decimals)
            return style.written if self.is_spelt else spell
        if self._kind != "categorical":
            return spell
        # So that TRUE stays TRUE, and 1.0 stays 1.0.
        texts = self._texts[:PROBE_ROWS][::-1]
        spellings = dict(zip(self._typed(texts), texts, strict=False))
        return lambda value: spellings.get(value) or spell(value)

    def _dates(self, moments: pd.Series) -> list[str]:
        texts = self._some(DATES_COMPARED)
        pairs = [(x, t) for x, t in zip(texts, self._typed(texts), strict=False) if pd.notna(t)]
        if pairs and (style := date_style(*zip(*pairs, strict=True))):
            return list(map(partial(written_date, style=style), moments))
        return list(as_text(cells_of(self._name, moments)).rows().to_pylist())

    def _some(self, count: int) -> list[str]:
        """From all over the column: its first dates may all be in one January."""
        picks = np.random.default_rng(0).permutation(len(self._texts))[:count]
        return [self._texts[place] for place in picks]

    def _typed(self, texts: list[str]) -> list[Any]:
        """As the real column's were read; nothing if these few can't be."""
        with suppress(InputError):
            frame = pd.DataFrame({self._name: pd.Series(texts, dtype=object)})
            read = conform(frame, self._own, self._spelling)
            if self._kind == "categorical":
                return list(plain_frame(read.frame)[self._name])
            forms = {self._name: replace(self._form, writes_code=False)}
            return list(as_written(replace(read, formats=forms))[self._name])
        return []

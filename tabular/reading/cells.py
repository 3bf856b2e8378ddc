"""A column of any origin as an Arrow array of text, numbers, booleans or timestamps."""

import datetime
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.column_format import ColumnFormat

# How many first values are looked at before a whole column is worked on.
PROBE_ROWS = 2000
PADDING = " \t\r\n\0\u00a0\u202f\u3000\ufeff"
MAX_SHOWN = 40
MAX_CELL_BYTES, CELL_LIMIT = 2**24, "the limit of 16 MiB for a cell"
MAX_MEAN_BYTES = 1000
UNIFORM_OBJECTS = ("string", "integer", "floating", "boolean")


@dataclass(frozen=True)
class Cells:
    """One column's values. Row i holds `values[codes[i]]`, so repeated text is parsed once."""

    name: str
    values: pa.Array
    # None where `values` has an entry per row.
    codes: pa.Array | None
    # What to call each row in a message.
    labels: pd.Index
    # What has been decided about the column so far.
    format: ColumnFormat = field(default_factory=ColumnFormat)

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.values.type))

    @property
    def is_number(self) -> bool:
        return self.values.type in (pa.int64(), pa.float64())

    @property
    def is_empty(self) -> bool:
        return bool(self.values.null_count == len(self.values))

    def with_values(self, values: pa.Array) -> Self:
        return replace(self, values=values)

    def with_format(self, **decisions: Any) -> Self:
        return replace(self, format=replace(self.format, **decisions))

    def per_row(self, per_value: pa.Array) -> pa.Array:
        return per_value if self.codes is None else take_values(per_value, self.codes)

    def rows(self) -> pa.Array:
        return self.per_row(self.values)

    def value_in(self, row: int) -> pa.Scalar:
        return self.values[row if self.codes is None else self.codes[row].as_py()]

    def without(self, unwanted: pa.Array) -> Self:
        """Makes the values that this mask marks missing."""
        if not any_of(unwanted):
            return self
        null = pa.scalar(None, self.values.type)
        return self.with_values(pc.if_else(unwanted, null, self.values))

    def error(self, bad: pa.Array, problem: str) -> InputError:
        """Returns an error that names the first row whose value this mask marks."""
        rows = pc.indices_nonzero(self.per_row(bad))
        first = rows[0].as_py()
        more = f" (and {len(rows) - 1} more)" if len(rows) > 1 else ""
        value = excerpt(self.value_in(first).as_py())
        return InputError(
            f"Column '{self.name}', row {self.labels[first]}{more}: {value} {problem}"
        )


def exact_cells(name: str, column: pd.Series) -> Cells:
    """Keeps the values as they are, except that times with a zone become UTC."""
    cells = Cells(name, _as_arrow(column), None, column.index)
    values = cells.values
    if zone := getattr(values.type, "tz", None):
        return cells.with_values(values.cast(pa.timestamp("us", "UTC"))).with_format(zone=zone)
    if cells.is_text and len(pc.unique(values[:PROBE_ROWS])) < 0.9 * PROBE_ROWS:
        encoded = values.dictionary_encode(null_encoding="encode")
        return replace(cells, values=encoded.dictionary, codes=encoded.indices)
    return cells


def cells_of(name: str, column: pd.Series) -> Cells:
    """Trims text and puts it in composed Unicode form. An empty cell becomes missing."""
    cells = exact_cells(name, column)
    if not cells.is_text:
        return cells
    if any_of(long := pc.greater(pc.binary_length(cells.values), MAX_CELL_BYTES)):
        raise cells.error(
            long,
            f"is longer than {CELL_LIMIT}. Shorten it, or list the column under dataset.drop.",
        )
    values = pc.utf8_trim(cells.values, PADDING)
    if not all_of(pc.string_is_ascii(values)):
        composed = pa.array(values.to_pandas().str.normalize("NFC"), pa.string())
        values = pc.replace_substring(composed, "\u00a0", " ")
    return cells.with_values(values).without(pc.equal(values, ""))


def as_text(cells: Cells) -> Cells:
    if cells.is_text:
        return cells
    if pa.types.is_timestamp(cells.values.type):
        text = pc.replace_substring(cells.values.cast(pa.string()), ".000000", "")
        return cells.with_values(pc.replace_substring_regex(text, " 00:00:00$", ""))
    encoded = cells.rows().dictionary_encode(null_encoding="encode")
    values = pa.array(map(to_text, encoded.dictionary.to_pylist()), pa.string())
    return replace(cells, values=values, codes=encoded.indices)


def to_text(value: Any) -> str | None:
    """Converts a value to text, with one spelling for equal values such as 1 and 1.0."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return None
    if isinstance(value, float | np.floating) and -(2**53) < value < 2**53 and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def excerpt(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN] + "…")


def take_values(values: pa.Array, places: pa.Array) -> pa.Array:
    """Avoids Arrow's `take` for very long texts, where it reserves gigabytes."""
    if not pa.types.is_string(values.type) or values.nbytes <= MAX_MEAN_BYTES * len(values):
        return values.take(places)
    texts = np.array([*values.to_pylist(), None], object)
    return pa.array(texts[places.cast(pa.int64()).fill_null(-1).to_numpy()], pa.string())


def any_of(mask: pa.Array) -> bool:
    return bool(pc.any(mask, min_count=0).as_py())


def all_of(mask: pa.Array) -> bool:
    """Whether all entries are true, not counting the missing ones."""
    return bool(pc.all(mask, min_count=0).as_py())


def all_match(text: pa.Array, pattern: str) -> bool:
    return all(all_of(pc.match_substring_regex(part, pattern)) for part in _head_and_tail(text))


def any_match(text: pa.Array, pattern: str) -> bool:
    return any(any_of(pc.match_substring_regex(part, pattern)) for part in _head_and_tail(text))


def _head_and_tail(text: pa.Array) -> list[pa.Array]:
    """Splits a long column, since its first values usually decide a test."""
    return [text[:PROBE_ROWS], text[PROBE_ROWS:]] if len(text) > PROBE_ROWS else [text]


def _as_arrow(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        categories = _as_arrow(column.cat.categories.to_series())
        return take_values(categories, pa.array(codes, mask=codes < 0))
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype == object:
        uniform = pd.api.types.infer_dtype(column) in UNIFORM_OBJECTS
    else:
        uniform = not isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype)
    try:
        if uniform:
            return _canonical_type(pa.array(column, from_pandas=True))
    except (pa.ArrowException, OverflowError):
        # Such as whole numbers past 64 bits. As text, they lose nothing.
        pass
    return pa.array(map(to_text, column.astype(object)), pa.string())


def _canonical_type(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    kind, types = values.type, pa.types
    if types.is_dictionary(kind):
        return _canonical_type(take_values(values.dictionary, values.indices))
    if types.is_boolean(kind):
        return values
    if types.is_integer(kind):
        return values.cast(pa.int64())
    if types.is_floating(kind):
        # Through its shortest spelling, a float32's 0.1 stays 0.1.
        floats = (values if kind == pa.float64() else values.cast(pa.string())).cast(pa.float64())
        return pc.if_else(pc.is_nan(floats), pa.scalar(None, pa.float64()), floats)
    if types.is_timestamp(kind) or types.is_date(kind):
        return values.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
    if types.is_duration(kind):
        encoded = values.cast(pa.duration("us"), safe=False).dictionary_encode()
        return pa.array(map(str, encoded.dictionary.to_pandas()), pa.string()).take(encoded.indices)
    if types.is_time(kind) or types.is_nested(kind):
        return pa.array(map(to_text, values.to_pylist()), pa.string())
    return values.cast(pa.string())

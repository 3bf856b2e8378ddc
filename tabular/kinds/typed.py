"""Checks rows that are typed already, such as a generator's. Nothing is guessed or repaired."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import ShareableError
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.kinds.columns import as_ids, categories_of, column_of
from synthboard.tabular.reading.cells import Cells, all_of, any_of, as_text, exact_cells
from synthboard.tabular.reading.notation import Notation
from synthboard.tabular.reading.numbers import prefer_int
from synthboard.tabular.schema import Kind

INT64_LIMIT = 2.0**63


def check_typed(frame: pd.DataFrame, like: TypedTable) -> TypedTable:
    """Returns the columns of `like`, which the frame must all have, in its order and dtypes."""
    return table_like(like, lambda name: exact_cells(name, frame[name]), len(frame))


def table_like(like: TypedTable, cells_named: Callable[[str], Cells], rows: int) -> TypedTable:
    typed = {
        name: _typed_like(cells_named(name), like.frame[name], kind)
        for name, kind in like.schema.columns.items()
    }
    return replace(like, frame=pd.DataFrame(typed, index=pd.RangeIndex(rows), copy=False))


def _typed_like(cells: Cells, real: pd.Series, kind: Kind) -> Any:
    if kind == "numerical":
        return _column_like(_numbers_like(cells, real.dtype.kind), real)
    if kind == "datetime":
        types = [pa.timestamp("us"), pa.timestamp("us", "UTC")]
        if not pa.types.is_timestamp(cells.values.type):
            cells = _cast(as_text(cells), types, "dates")
        return column_of(cells.with_values(cells.values.cast(types[real.dt.tz is not None])))
    if kind == "categorical":
        return categories_of(_labels_like(cells, real.cat.categories))
    cells = as_ids(cells, Notation()) if real.dtype.kind == "i" else as_text(cells)
    return _column_like(cells, real)


def _column_like(cells: Cells, real: pd.Series) -> Any:
    column = column_of(cells)
    is_nullable = real.dtype == "Int64" and column.dtype.kind == "i"
    return pd.array(column, "Int64") if is_nullable else column


def _numbers_like(cells: Cells, dtype_kind: str) -> Cells:
    if pa.types.is_boolean(cells.values.type):
        cells = cells.with_values(cells.values.cast(pa.int64()))
    elif not cells.is_number:
        # A column of Python objects of several types arrives as their spellings.
        cells = _cast(booleans_as_digits(as_text(cells)), [pa.int64(), pa.float64()], "numbers")
    if any_of(infinite := pc.invert(pc.is_finite(cells.values))):
        raise ShareableError(
            f"Column '{cells.name}' holds values that are not finite.",
            str(cells.error(infinite, "is infinite or no number.")),
        )
    if dtype_kind == "f":
        return cells.with_values(cells.values.cast(pa.float64(), safe=False))
    return cells.with_values(prefer_int(cells.values, INT64_LIMIT))


def _labels_like(cells: Cells, real: pd.Index) -> Cells:
    if real.empty and cells.is_number:
        return _numbers_like(cells, "i")
    if real.empty and pa.types.is_boolean(cells.values.type):
        return cells
    if real.empty or real.inferred_type == "string":
        return as_text(cells)
    cells = _numbers_like(cells, real.dtype.kind)
    is_boolean = pc.or_(pc.equal(cells.values, 0), pc.equal(cells.values, 1))
    if real.inferred_type == "boolean" and all_of(is_boolean):
        return cells.with_values(cells.values.cast(pa.bool_()))
    return cells


def booleans_as_digits(cells: Cells) -> Cells:
    if not cells.is_text:
        return cells
    text = pc.replace_substring_regex(cells.values, "(?i)^true$", "1")
    return cells.with_values(pc.replace_substring_regex(text, "(?i)^false$", "0"))


def _cast(cells: Cells, types: list[pa.DataType], what: str) -> Cells:
    reason = ""
    for wanted in types:
        try:
            return cells.with_values(cells.values.cast(wanted))
        except pa.ArrowInvalid as error:
            reason = str(error)
    raise ShareableError(f"Column '{cells.name}' must hold {what}, and has other values.", reason)

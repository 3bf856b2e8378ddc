"""Types synthetic rows as their real table is typed. Values are checked, never repaired."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.dataset import Table
from synthboard.tabular.kinds.columns import (
    ANSWER_WORDS,
    DOTTED_CLOCK,
    as_dates,
    as_ids,
    as_kind,
    as_numbers,
    categories_of,
    column_of,
)
from synthboard.tabular.kinds.infer import with_decimals
from synthboard.tabular.kinds.names import listed, with_clean_names
from synthboard.tabular.reading.cells import Cells, all_of, as_text, cells_of
from synthboard.tabular.reading.numbers import narrowed
from synthboard.tabular.reading.spelling import Spelling
from synthboard.tabular.schema import Kind

INT64_LIMIT = 2.0**63


def conform(frame: pd.DataFrame, like: Table, spelling: Spelling | None = None) -> Table:
    """The columns of `like`, in its order and with its kinds. Other columns are left out."""
    frame = with_clean_names(frame)
    if missing := [name for name in like.schema.columns if name not in frame.columns]:
        raise InputError(
            f"Missing columns: {listed(missing)}. It needs every modelled column of the real "
            f"table, and has {listed(frame.columns) or 'none'}."
        )
    spelling = spelling or with_decimals(Spelling(), frame, like.schema.of_kind("numerical"))
    typed = {
        name: _like(
            spelling.corrected(cells_of(name, frame[name])), like.frame[name], kind, spelling
        )
        for name, kind in like.schema.columns.items()
    }
    typed_frame = pd.DataFrame(typed, index=pd.RangeIndex(len(frame)), copy=False)
    return replace(like, frame=typed_frame)


def _like(cells: Cells, real: pd.Series, kind: Kind, spelling: Spelling) -> Any:
    if kind == "numerical":
        return _column_like(_numbers_like(as_numbers(cells, spelling), real.dtype.kind), real)
    if kind == "datetime":
        cells = as_dates(cells, spelling)
        zone = None if real.dt.tz is None else "UTC"
        return column_of(cells.holding(cells.values.cast(pa.timestamp("us", zone))))
    if kind == "categorical":
        return _categories_like(cells, real.cat.categories, spelling)
    return _column_like(as_ids(cells, spelling) if real.dtype.kind == "i" else as_text(cells), real)


def _column_like(cells: Cells, real: pd.Series) -> Any:
    column = column_of(cells)
    return (
        pd.array(column, "Int64") if real.dtype == "Int64" and column.dtype.kind == "i" else column
    )


def _numbers_like(cells: Cells, dtype_kind: str) -> Cells:
    if dtype_kind == "f":
        return cells.holding(cells.values.cast(pa.float64(), safe=False))
    return cells.holding(narrowed(cells.values, INT64_LIMIT))


def _categories_like(cells: Cells, real: pd.Index, spelling: Spelling) -> Any:
    if real.empty:
        return as_kind(cells, "categorical", spelling)
    if real.inferred_type == "string":
        return categories_of(_respelt(as_text(cells), real))
    cells = _numbers_like(as_numbers(_truths_as_digits(cells), spelling), real.dtype.kind)
    is_truth = pc.or_(pc.equal(cells.values, 0), pc.equal(cells.values, 1))
    if real.inferred_type == "boolean" and all_of(is_truth):
        cells = cells.holding(cells.values.cast(pa.bool_()))
    return categories_of(cells)


def _truths_as_digits(cells: Cells) -> Cells:
    if not cells.is_text:
        return cells
    text = pc.replace_substring_regex(cells.values, "(?i)^true$", "1")
    return cells.holding(pc.replace_substring_regex(text, "(?i)^false$", "0"))


def _respelt(cells: Cells, real: pd.Index) -> Cells:
    """An unseen value that is only another spelling of one real category becomes that category."""
    written = pc.unique(cells.values).drop_null()
    unseen = written.filter(pc.invert(pc.is_in(written, pa.array(real, pa.string()))))
    if not len(unseen):
        return cells
    keys = real.map(_meaning)
    meant = dict(zip(keys[~keys.duplicated(False)], real[~keys.duplicated(False)], strict=True))
    changes = {
        value: meant[key] for value in unseen.to_pylist() if (key := _meaning(value)) in meant
    }
    return Spelling(replace={cells.name: changes}).corrected(cells)


def _meaning(value: str) -> str:
    if value.lower() in ANSWER_WORDS:
        return value.lower()
    # A tool that reads codes as numbers writes 02139 as 2139, or as 2139.0.
    number = re.sub(r"^(-?)0*(\d+)(\.0+)?$", r"\1\2", value)
    return re.sub(DOTTED_CLOCK, r"\1:\2:\3", number)

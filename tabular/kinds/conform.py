"""Reads a user's holdout or sample by the decisions that were taken for the real table."""

import re
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.kinds.columns import ANSWER_WORDS, as_dates, as_ids, as_labels, as_numbers
from synthboard.tabular.kinds.names import listed, with_clean_names
from synthboard.tabular.kinds.time_counts import as_time_counts
from synthboard.tabular.kinds.typed import booleans_as_digits, table_like
from synthboard.tabular.reading.cells import Cells, as_text, cells_of
from synthboard.tabular.reading.notation import MISSING_MARKERS, Notation
from synthboard.tabular.reading.numbers import with_decimals
from synthboard.tabular.reading.times import DOTTED_CLOCK
from synthboard.tabular.reading.zones import localised

# Categories that pandas and R read as missing, and so write back as empty cells.
LOST_BY_TOOLS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None"]


def conform(frame: pd.DataFrame, like: TypedTable, notation: Notation | None = None) -> TypedTable:
    """Reads the columns of `like`, in its order and with its kinds. Others are left out."""
    frame = with_clean_names(frame)
    if missing := [name for name in like.schema.columns if name not in frame.columns]:
        raise InputError(
            f"Missing columns: {listed(missing)}. It needs every modelled column of the real "
            f"table, and has {listed(frame.columns) or 'none'}."
        )
    own = notation or with_decimals(Notation(), frame, like.schema.of_kind("numerical"))
    codes = {name: each.missing for name, each in like.formats.items() if each.missing}
    own = replace(own, missing_codes={**own.missing_codes, **codes})

    def read(name: str) -> Cells:
        return _read(own.corrected(cells_of(name, frame[name])), like, own)

    return table_like(like, read, len(frame))


def _read(cells: Cells, like: TypedTable, notation: Notation) -> Cells:
    real, kind = like.frame[cells.name], like.schema.columns[cells.name]
    written = like.formats.get(cells.name, ColumnFormat())
    if kind == "numerical" and written.counted:
        return as_time_counts(replace(cells, format=written))
    if kind == "numerical":
        return as_numbers(cells, notation)
    if kind == "datetime":
        return _read_dates(cells, real, written, notation)
    if kind == "categorical":
        return _read_categories(cells, real, written, notation)
    return as_ids(cells, notation) if real.dtype.kind == "i" else cells


def _read_dates(cells: Cells, real: pd.Series, written: ColumnFormat, notation: Notation) -> Cells:
    zone = None if real.dt.tz is None else written.zone or "UTC"
    if not pa.types.is_timestamp(cells.values.type):
        # Two-digit years fall in the hundred years around the real ones.
        first = (real.min().year + real.max().year + 1) // 2 - 50 if real.count() else None
        cells = replace(cells, format=replace(written, zone=zone, first_year=first))
        return as_dates(cells, notation)
    if cells.values.type.tz is None:
        return localised(cells.with_format(zone=zone), cells.values, None)
    return cells


def _read_categories(
    cells: Cells, real: pd.Series, written: ColumnFormat, notation: Notation
) -> Cells:
    categories = real.cat.categories
    if categories.empty:
        return as_labels(cells, notation)
    if categories.inferred_type != "string":
        return as_numbers(booleans_as_digits(cells), notation)
    labels = {code: label for code, label in written.labels.items() if code not in categories}
    cells = Notation(replace={cells.name: labels}).corrected(as_text(cells))
    cells = _match_spellings(cells, categories)
    if real.hasnans:
        markers = set(MISSING_MARKERS.to_pylist()) - set(categories)
        return cells.without(pc.is_in(cells.values, pa.array(markers, pa.string())))
    lost = categories.intersection(LOST_BY_TOOLS)
    if len(lost) == 1 and lost[0] not in cells.values.unique().to_pylist():
        return cells.with_values(cells.values.fill_null(lost[0]))
    return cells


def _match_spellings(cells: Cells, real: pd.Index) -> Cells:
    """Maps an unseen value that is only another spelling of one real category to it."""
    written = pc.unique(cells.values).drop_null()
    unseen = written.filter(pc.invert(pc.is_in(written, pa.array(real, pa.string()))))
    if not len(unseen):
        return cells
    keys = real.map(_canonical_text)
    is_unique = ~keys.duplicated(False)
    real_by_key = dict(zip(keys[is_unique], real[is_unique], strict=True))
    changes = {
        value: real_by_key[key]
        for value in unseen.to_pylist()
        if (key := _canonical_text(value)) in real_by_key
    }
    return Notation(replace={cells.name: changes}).corrected(cells)


def _canonical_text(value: str) -> str:
    if value.lower() in ANSWER_WORDS:
        return value.lower()
    # A tool that reads codes as numbers writes 02139 as 2139, or as 2139.0.
    number = re.sub(r"^(-?)0*(\d+)(\.0+)?$", r"\1\2", value)
    clock = re.sub(DOTTED_CLOCK, r"\1:\2:\3", number)
    return re.sub(r"^0?(\d\d?:\d\d)(:00)?$", r"\1", clock)

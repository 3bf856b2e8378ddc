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
from synthboard.tabular.kinds.time_counts import as_counted
from synthboard.tabular.kinds.typed import table_like, truths_as_digits
from synthboard.tabular.reading.cells import Cells, as_text, cells_of
from synthboard.tabular.reading.notation import MISSING_MARKERS, Spelling
from synthboard.tabular.reading.numbers import with_decimals
from synthboard.tabular.reading.times import DOTTED_CLOCK
from synthboard.tabular.reading.zones import placed

# Categories that pandas and R read as missing, and so write back as gaps.
LOST_BY_TOOLS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None"]


def conform(frame: pd.DataFrame, like: TypedTable, spelling: Spelling | None = None) -> TypedTable:
    """The columns of `like`, in its order and with its kinds. Other columns are left out."""
    frame = with_clean_names(frame)
    if missing := [name for name in like.schema.columns if name not in frame.columns]:
        raise InputError(
            f"Missing columns: {listed(missing)}. It needs every modelled column of the real "
            f"table, and has {listed(frame.columns) or 'none'}."
        )
    own = spelling or with_decimals(Spelling(), frame, like.schema.of_kind("numerical"))
    codes = {name: form.missing for name, form in like.formats.items() if form.missing}
    own = replace(own, missing_codes={**own.missing_codes, **codes})

    def read(name: str) -> Cells:
        return _read(own.corrected(cells_of(name, frame[name])), like, own)

    return table_like(like, read, len(frame))


def _read(cells: Cells, like: TypedTable, spelling: Spelling) -> Cells:
    real, kind = like.frame[cells.name], like.schema.columns[cells.name]
    form = like.formats.get(cells.name, ColumnFormat())
    if kind == "numerical":
        return (
            as_counted(replace(cells, form=form)) if form.counted else as_numbers(cells, spelling)
        )
    if kind == "datetime":
        return _dates(cells, real, form, spelling)
    if kind == "categorical":
        return _categories(cells, real, form, spelling)
    return as_ids(cells, spelling) if real.dtype.kind == "i" else cells


def _dates(cells: Cells, real: pd.Series, form: ColumnFormat, spelling: Spelling) -> Cells:
    zone = None if real.dt.tz is None else form.zone or "UTC"
    if not pa.types.is_timestamp(cells.values.type):
        # Two-digit years fall in the hundred years around the real ones.
        first = (real.min().year + real.max().year + 1) // 2 - 50 if real.count() else None
        return as_dates(replace(cells, form=replace(form, zone=zone, first_year=first)), spelling)
    if cells.values.type.tz is None:
        return placed(cells.decided(zone=zone), cells.values, None)
    return cells


def _categories(cells: Cells, real: pd.Series, form: ColumnFormat, spelling: Spelling) -> Cells:
    known = real.cat.categories
    if known.empty:
        return as_labels(cells, spelling)
    if known.inferred_type != "string":
        return as_numbers(truths_as_digits(cells), spelling)
    labels = {code: label for code, label in form.labels.items() if code not in known}
    cells = _respelt(Spelling(replace={cells.name: labels}).corrected(as_text(cells)), known)
    if real.hasnans:
        markers = MISSING_MARKERS.filter(
            pc.invert(pc.is_in(MISSING_MARKERS, pa.array(known, pa.string())))
        )
        return cells.without(pc.is_in(cells.values, markers))
    lost = known.intersection(LOST_BY_TOOLS)
    if len(lost) == 1 and lost[0] not in cells.values.unique().to_pylist():
        return cells.holding(cells.values.fill_null(lost[0]))
    return cells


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
    clock = re.sub(DOTTED_CLOCK, r"\1:\2:\3", number)
    return re.sub(r"^0?(\d\d?:\d\d)(:00)?$", r"\1", clock)

"""Finds the table in a grid of cells: its header, and the rows and columns that hold data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, takewhile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.config import TableConfig
from synthboard.tabular.kinds.names import check_width, clean_name
from synthboard.tabular.reading.cells import PADDING
from synthboard.tabular.reading.notation import MISSING_MARKERS

HEAD_ROWS = 100
NUMBER = re.compile(r"[-+]?(\d*+[.,])?\d++(e[-+]?\d+)?", re.IGNORECASE)
TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
FOOTNOTE = re.compile(
    r"((foot)?notes?|(data )?sources?|quellen?)( ?\d+)? ?:|[*†‡©¹#] |\*\w|[(\[]?\w[)\]] ",
    re.IGNORECASE,
)
MAX_FOOTNOTES = 200
# A lone cell under this many empty rows is no row of the table.
MIN_STRAY_GAP = 100
TIME_UNIT = re.compile(
    r"[(\[]?(hh?|mm|dd|yy|yyyy)([-:/. ](hh|mm|ss|dd|yy|yyyy))+[)\]]?", re.IGNORECASE
)
YEARS = set(range(1900, 2101))
CellGrid = Sequence[Sequence[Any]]


@dataclass(frozen=True, eq=False)
class RawTable:
    """A table before typing. The index holds the row numbers that messages use."""

    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    separator: str | None = None
    # Column → {code in the file: its label in the frame, or "" for a missing code}.
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    # The sheet of a workbook, and the encoding of a text file.
    sheet: str = ""
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Header:
    # Empty for a column that has none.
    names: list[str]
    # How many rows come before the first row of data.
    rows_before_data: int
    notes: list[str]


def find_header(head: CellGrid, config: TableConfig) -> Header:
    rows = [[clean_name(cell) for cell in row] for row in head]
    if not any(map(any, rows)):
        raise InputError("The file is empty. It needs a header and rows of data.")
    check_width(max(sum(map(bool, row)) for row in rows))
    start = _table_start(rows, bool(config.names)) if config.skip_rows is None else config.skip_rows
    if not 0 <= start < len(rows):
        raise InputError(f"dataset.skip_rows={start} leaves no table. Lower it.")
    notes = []
    if config.skip_rows is None and not config.names and any(map(any, rows[:start])):
        notes.append(f"The table starts in row {start + 1}. If not, set dataset.skip_rows.")
    if config.names:
        return Header(list(config.names), start, [])
    if config.skip_rows is None and _is_data(rows[start], rows[start + 1 :]):
        notes.append(
            f"Row {start + 1} looks like data, so the columns were numbered. Name them under "
            f"dataset.names or, if that row is the header, set dataset.skip_rows={start}."
        )
        return Header([""] * len(rows[start]), start, notes)
    # A dash is the unit of a plain number.
    missing = {*MISSING_MARKERS.to_pylist(), *map(str, config.missing)} - {"-"}
    if _is_units(rows[start + 1 :], missing):
        notes.append(
            f"Row {start + 2} looks like units, and was left out. To read it, list the columns "
            f"under dataset.names and set dataset.skip_rows={start + 1}."
        )
        return Header(rows[start], start + 2, notes)
    return Header(rows[start], start + 1, notes)


def drop_non_data(raw: RawTable) -> RawTable:
    """Drops empty rows, repeated headers, unnamed empty columns, totals, notes and stray cells."""
    frame, notes = raw.frame, list(raw.notes)
    empty = np.ones(len(frame), bool)
    for _, column in frame.items():
        empty[empty] = _are_blank(column if empty.all() else column[empty])
        if not empty.any():
            break
    filled = np.flatnonzero(~empty)
    if count := _count_stray_rows(frame, filled):
        notes.append(
            f"The last {count} row(s), from row {frame.index[filled[-count]]}, hold only stray "
            "cells, beside the table or far below it, and were left out."
        )
        filled = filled[:-count]
    if count := _count_footnotes(frame, filled):
        notes.append(
            f"The last {count} row(s), from row {frame.index[filled[-count]]}, look like notes "
            "under the table, and were left out."
        )
        filled = filled[:-count]
    if len(filled) and _ends_in_totals(frame, filled[-1]):
        notes.append(f"Row {frame.index[filled[-1]]} holds totals, and was left out.")
        filled = filled[:-1]
    if len(repeats := _repeated_headers(frame)):
        notes.append(f"Row {frame.index[repeats[0]]} repeats the header, and was left out.")
        empty[repeats], filled = True, np.setdiff1d(filled, repeats)
    # A slice copies nothing.
    frame = frame.iloc[: len(filled)] if not empty[: len(filled)].any() else frame.iloc[filled]
    used = [name != "" or not _are_blank(column).all() for name, column in frame.items()]
    return RawTable(frame if all(used) else frame.loc[:, used], notes, raw.separator)


def _table_start(rows: list[list[str]], headerless: bool) -> int:
    """Finds the first row that labels every used column, or else the first that fills most."""
    filled = [sum(map(bool, row)) for row in rows]
    used = len({i for row in rows for i, cell in enumerate(row) if cell})
    if not headerless and used in filled:
        full = filled.index(used)
        has_numbers = any(map(NUMBER.fullmatch, rows[full]))
        if not has_numbers and not _count_recurring(rows[full], rows[full + 1 :]):
            return full
    # Above an index, the header has an empty first cell.
    counts = [n + (n > 0 and not row[0]) for n, row in zip(filled, rows, strict=True)]
    return next(i for i, count in enumerate(counts) if count > max(counts) / 2)


def _count_recurring(row: list[str], below: list[list[str]]) -> int:
    """Counts the row's cells that occur again in their column."""
    filled = ((i, cell) for i, cell in enumerate(row) if cell)
    return sum(any(other[i : i + 1] == [cell] for other in below) for i, cell in filled)


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    numbers = [float(cell.replace(",", ".")) for cell in row if NUMBER.fullmatch(cell)]
    if not numbers:
        return _count_recurring(row, below) > sum(map(bool, row)) / 2 and row not in below
    # Positions, years and wavelengths name columns, and they rise.
    named = len(numbers) > 2 or numbers in ([0], [0, 1], [1, 2]) or set(numbers) <= YEARS
    words = ["" if NUMBER.fullmatch(cell) else cell for cell in row]
    if named and all(a < b for a, b in pairwise(numbers)) and not _count_recurring(words, below):
        return False
    following = next((other for other in below if any(other)), [])
    return bool(following) and all(
        bool(NUMBER.fullmatch(cell)) == bool(NUMBER.fullmatch(under))
        for cell, under in zip(row, following, strict=False)
        if cell and under and under != "?"
    )


def _is_units(rows: list[list[str]], missing: set[str]) -> bool:
    """Whether the first row has only words above columns of numbers, and the likes of hh:mm."""
    if len(rows) < 2 or set(rows[0]) <= {"", *missing}:
        return False
    for i, cell in enumerate(rows[0]):
        if TIME_UNIT.fullmatch(cell):
            continue
        under = [row[i] for row in rows[1:] if len(row) > i and row[i]]
        if cell and (re.search(r"(?i)\b\d|inf", cell) or cell in under):
            return False
        if cell and sum(bool(NUMBER.fullmatch(other)) for other in under) <= 0.9 * len(under):
            return False
    return True


def _are_blank(column: pd.Series) -> Any:
    if column.dtype == pd.ArrowDtype(pa.string()):
        blank = pc.equal(pc.utf8_trim(pa.array(column), PADDING), "").fill_null(True)
        return blank.to_numpy(zero_copy_only=False)
    if column.dtype == object:
        return np.array([not clean_name(cell) for cell in column], bool)
    return column.isna().to_numpy()


def _repeated_headers(frame: pd.DataFrame) -> Any:
    """Finds the header rows that files joined end to end have between them."""
    rows = np.arange(len(frame) if frame.shape[1] > 1 else 0)
    for name, column in frame.items():
        if not len(rows) or column.dtype.kind not in "OU":
            return rows[:0]
        cells = column if len(rows) == len(column) else column.iloc[rows]
        rows = rows[((cells == name) | (name == "")).to_numpy(bool, na_value=False)]
    return rows if any(frame.columns) else rows[:0]


def _ends_in_totals(frame: pd.DataFrame, last: int) -> bool:
    cells = [(i, clean_name(cell)) for i, cell in enumerate(frame.iloc[last])]
    words = [(i, cell) for i, cell in cells if re.search(r"[^\W\d]", cell)]
    if len(words) != 1 or not TOTAL.fullmatch(words[0][1]):
        return False
    column = frame.iloc[:, words[0][0]]
    return bool((column == column.iloc[last]).sum() == 1)


def _count_stray_rows(frame: pd.DataFrame, filled: Any) -> int:
    """Counts the last rows that hold only cells beside the table, or one far below it."""
    upper_half, last = filled[: (len(filled) + 1) // 2], filled[-MAX_FOOTNOTES - 1 :]

    @cache
    def is_beside(index: int) -> bool:
        return not frame.columns[index] and bool(_are_blank(frame.iloc[upper_half, index]).all())

    def is_stray(rows: tuple[int, int]) -> bool:
        row, above = rows
        is_far = frame.index[row] - frame.index[above] > MIN_STRAY_GAP and frame.shape[1] > 1
        if not is_far and all(frame.columns):
            return False
        positions = [i for i, cell in enumerate(frame.iloc[row]) if clean_name(cell)]
        return (is_far and len(positions) == 1) or all(map(is_beside, positions))

    return len(list(takewhile(is_stray, pairwise(last[::-1]))))


def _count_footnotes(frame: pd.DataFrame, filled: Any) -> int:
    """Counts the last rows that are lone texts, set off by an empty row or a note's mark."""
    first = next((i for i, name in enumerate(frame.columns) if name), 0)
    if frame.shape[1] - first < 2:
        return 0
    texts: list[str] = []
    # Two rows at least are data.
    for row in filled[:1:-1][:MAX_FOOTNOTES]:
        cells = [clean_name(cell) for cell in frame.iloc[row]]
        text = "".join(cells)
        if any(cells[first + 1 :]) or not re.search(r"[^\W\d]{2}", text):
            break
        texts.append(text)
    for count in range(len(texts), 0, -1):
        earlier, last, note = frame.index[filled[len(filled) - count - 2 :][:3]]
        if note - last > last - earlier or FOOTNOTE.match(texts[count - 1]):
            # A value that the column has higher up is data.
            above = frame.iloc[: filled[-count], first]
            return 0 if (above == texts[count - 1]).any() else count
    return 0

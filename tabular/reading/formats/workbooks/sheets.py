"""Reads the table on a workbook's sheet."""

import io
import zipfile
from bisect import bisect_left, bisect_right
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import TableConfig
from synthboard.tabular.reading.formats.workbooks import ods, xlsb, xlsx
from synthboard.tabular.reading.formats.workbooks.compaction import (
    CellRange,
    SheetMap,
    compact_excel,
    with_parts,
)
from synthboard.tabular.reading.layout import HEAD_ROWS, RawTable, drop_non_data, find_header
from synthboard.tabular.reading.limits import check_shared_text, check_size

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ZIP_MARK = b"PK\x03\x04"
# The rows that have a value, by their place in the sheet, from 0.
SheetRows = dict[int, list[Any]]


def is_workbook(data: bytes, suffix: str) -> bool:
    return suffix in WORKBOOK_SUFFIXES or data.startswith(ZIP_MARK)


def read_workbook(data: bytes, config: TableConfig) -> RawTable:
    """Reads the named sheet, or else the largest that isn't hidden."""
    try:
        sheets, maps = _sheets(data, config.sheet)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        sheet_map = maps.get(sheet.name, SheetMap())
        rows = _filled_rows(sheet, sheet_map)
    except (CalamineError, ElementTree.ParseError) as error:
        raise InputError(f"Not readable as a workbook: {error}. Save it again.") from error
    width = len(next(iter(rows.values()), []))
    head = range(min(max(rows, default=0) + 1, HEAD_ROWS + (config.skip_rows or 0)))
    header = find_header([rows.get(index, [""] * width) for index in head], config)
    if len(header.names) != width:
        raise InputError(f"dataset.names has {len(header.names)} names for {width} columns.")
    body = {index: row for index, row in rows.items() if index >= header.rows_before_data}
    merged = sheet.merged_cell_ranges if sheet_map.merged is None else sheet_map.merged
    notes = header.notes + _spread_merged(body, merged, sheet_map)
    numbers = [index + 1 for index in body]
    frame = pd.DataFrame(list(body.values()), numbers, header.names, dtype=object)
    check_shared_text(frame)
    if sum(other.height > 0 for other in sheets) > 1:
        notes.append(f"Read the largest sheet, '{sheet.name}'. For another, set dataset.sheet.")
    return replace(drop_non_data(RawTable(frame.where(frame != "", None), notes)), sheet=sheet.name)


def _sheets(data: bytes, wanted: str | None) -> tuple[list[CalamineSheet], dict[str, SheetMap]]:
    if not data.startswith(ZIP_MARK):
        book = _open_book(data)
        return _load_sheets(book, _sheet_names(book, wanted)), {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()))
        if ods.CONTENT in archive.namelist():
            # calamine reads all of these sheets as it opens the file.
            parts, maps = ods.compact(archive)
            book = _open_book(with_parts(archive, parts) if parts else data)
            return _load_sheets(book, _sheet_names(book, wanted), merged=False), maps
        book = _open_book(data)
        names = _sheet_names(book, wanted)
        for reader in (xlsx, xlsb):
            if {reader.WORKBOOK, reader.LINKS} <= set(archive.namelist()):
                parts, maps = compact_excel(archive, names, reader)
                book = _open_book(with_parts(archive, parts)) if parts else book
                return _load_sheets(book, names), maps
        return _load_sheets(book, names), {}


def _open_book(data: bytes) -> CalamineWorkbook:
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _sheet_names(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    if wanted is None:
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if not book.sheet_names:
            raise InputError("The workbook has no sheet. Check that it is a spreadsheet.")
        return visible or book.sheet_names
    if wanted not in book.sheet_names:
        raise unknown_name("dataset.sheet", wanted, book.sheet_names)
    return [wanted]


def _load_sheets(
    book: CalamineWorkbook, names: list[str], merged: bool = True
) -> list[CalamineSheet]:
    return [book.get_sheet_by_name(name, load_merged_cells=merged) for name in names]


def _filled_rows(sheet: CalamineSheet, sheet_map: SheetMap) -> SheetRows:
    if sheet.start is None:
        return {}
    # calamine gives the empty rows above the first value, but not the empty columns before it.
    margin = [""] * sheet.start[1]
    rows = zip(sheet_map.rows, sheet.iter_rows(), strict=False)
    return {index: margin + row for index, row in rows if row.count("") < len(row)}


def _spread_merged(rows: SheetRows, merged: list[CellRange], sheet_map: SheetMap) -> list[str]:
    """Copies each merged value, which only its first cell holds, to the rest."""
    indices, spread = list(rows), 0
    for (top, first), (bottom, last) in merged:
        left, end = bisect_left(sheet_map.columns, first), bisect_right(sheet_map.columns, last)
        if top not in rows or left >= min(end, len(rows[top])) or sheet_map.columns[left] != first:
            continue
        # A heading or a note that spans the table is no value of its columns.
        if any(cell != "" for cell in rows[top][:left] + rows[top][end:]):
            for index in indices[bisect_left(indices, top) : bisect_right(indices, bottom)]:
                rows[index][left:end] = [rows[top][left]] * len(rows[index][left:end])
            spread += 1
    return [f"{spread:,} merged cell(s) gave their value to each cell they span."] if spread else []

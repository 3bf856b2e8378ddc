"""Excel and OpenDocument workbooks."""

import io
from dataclasses import replace
from typing import Any

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import TableConfig
from synthboard.tabular.reading.layout import HEAD_ROWS, RawTable, find_header, tidy

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_workbook(data: bytes, config: TableConfig) -> RawTable:
    """The named sheet, or else the largest that isn't hidden."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if config.sheet is not None and config.sheet not in book.sheet_names:
            raise unknown_name("dataset.sheet", config.sheet, book.sheet_names)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = (visible or book.sheet_names) if config.sheet is None else [config.sheet]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        grid = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"Not readable as a workbook: {error}. Save it again.") from error
    header = find_header(grid[: HEAD_ROWS + (config.skip_rows or 0)], config)
    if len(header.names) != len(grid[0]):
        raise InputError(f"dataset.names has {len(header.names)} names for {len(grid[0])} columns.")
    start = header.rows_before_data
    notes = header.notes + _spread_merged(grid, sheet, start)
    rows = pd.RangeIndex(start + 1, len(grid) + 1)
    frame = pd.DataFrame(grid[start:], index=rows, columns=header.names, dtype=object)
    if sum(other.height > 0 for other in sheets) > 1:
        notes.append(f"Read the largest sheet, '{sheet.name}'. For another, set dataset.sheet.")
    return replace(tidy(RawTable(frame.where(frame != "", None), notes)), sheet=sheet.name)


def _spread_merged(grid: list[list[Any]], sheet: CalamineSheet, start: int) -> list[str]:
    """Copies each merged value below the header, which only its first cell holds, to the rest."""
    try:
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []
    spread = 0
    for (top, left), (bottom, right) in ranges:
        if not (start <= top < len(grid) and left < len(grid[top])):
            continue
        # A heading or a note that spans the table is no value of its columns.
        if any(cell != "" for cell in grid[top][:left] + grid[top][right + 1 :]):
            for row in grid[top : bottom + 1]:
                row[left : right + 1] = [grid[top][left]] * len(row[left : right + 1])
            spread += 1
    return [f"{spread:,} merged cell(s) gave their value to each cell they span."] if spread else []

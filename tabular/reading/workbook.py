"""Excel and OpenDocument workbooks."""

import io

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import TableConfig
from synthboard.tabular.reading.layout import HEAD_ROWS, RawTable, find_header, tidy

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_workbook(data: bytes, config: TableConfig) -> RawTable:
    """The named sheet, or else the largest."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if config.sheet is not None and config.sheet not in book.sheet_names:
            raise unknown_name("dataset.sheet", config.sheet, book.sheet_names)
        names = book.sheet_names if config.sheet is None else [config.sheet]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        grid = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"Not readable as a workbook: {error}. Save it again.") from error
    header = find_header(grid[: HEAD_ROWS + (config.skip_rows or 0)], config)
    if len(header.names) != len(grid[0]):
        raise InputError(f"dataset.names has {len(header.names)} names for {len(grid[0])} columns.")
    start = header.rows_before_data
    rows = pd.RangeIndex(start + 1, len(grid) + 1)
    frame = pd.DataFrame(grid[start:], index=rows, columns=header.names, dtype=object)
    notes = list(header.notes)
    if sum(other.height > 0 for other in sheets) > 1:
        notes.append(f"Read the largest sheet, '{sheet.name}'. For another, set dataset.sheet.")
    return tidy(RawTable(frame.where(frame != "", None), notes))

"""Writes the formats that hold numbers and dates as such: Parquet, workbooks and SQLite."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from synthboard.common.errors import InputError
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.exchange import as_written
from synthboard.tabular.reading.cells import PROBE_ROWS
from synthboard.tabular.reading.sqlite import quote_name
from synthboard.tabular.writing.originals import OriginalTable
from synthboard.tabular.writing.sheet_style import SheetStyle
from synthboard.tabular.writing.values import ColumnStyle

SHEET_ROWS, SHEET_NAME_LENGTH = 2**20 - 1, 31
# A workbook's numbers have 15 digits.
MAX_EXACT_INTEGER = 10**15
SQL_TYPES = {"i": "INTEGER", "b": "INTEGER", "f": "REAL"}


def write_parquet(table: TypedTable, original: OriginalTable, path: Path) -> None:
    columns = {}
    for name, column in _stored_values(table, original).items():
        columns[name] = pa.array(column, from_pandas=True)
        if pa.types.is_null(columns[name].type):
            columns[name] = columns[name].cast(pa.string())
        real = original.raw.frame.dtypes.get(name)
        if isinstance(real, pd.ArrowDtype) and not original.is_delimited:
            # A new id may be too long for the real column's type.
            with suppress(pa.ArrowException):
                columns[name] = columns[name].cast(real.pyarrow_dtype)
    pq.write_table(pa.table(columns), path)


def check_fits_workbook(rows: int) -> None:
    if rows > SHEET_ROWS:
        raise InputError(f"A workbook holds {SHEET_ROWS:,} rows at most. Write .csv or .parquet.")


def write_workbook(dataset: Dataset, originals: Mapping[str, OriginalTable], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.workbook.child import INVALID_TITLE_REGEX

    def cell(sheet: Any, value: Any, pattern: str | None = None) -> Any:
        if isinstance(value := _sheet_value(value), str):
            new_cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
            # Or text that starts with = would be stored as a formula.
            new_cell.data_type = "s"
        elif pattern and value is not None:
            new_cell = WriteOnlyCell(sheet, value)
            new_cell.number_format = pattern
        else:
            return value
        return new_cell

    book = Workbook(write_only=True)
    for name, table in dataset.tables.items():
        check_fits_workbook(len(table))
        frame, style = _stored_values(table, originals[name]), SheetStyle.of(originals[name])
        title = name if dataset.is_related else style.title or name
        sheet = book.create_sheet(INVALID_TITLE_REGEX.sub("_", title)[:SHEET_NAME_LENGTH])
        sheet.append([cell(sheet, heading) for heading in frame.columns])
        formats = [style.formats.get(column) for column in frame.columns]
        for row in _rows(frame):
            sheet.append([cell(sheet, *each) for each in zip(row, formats, strict=True)])
    book.save(path)


def _sheet_value(value: Any) -> Any:
    """Converts a value to text if a workbook can't hold it."""
    if isinstance(value, pd.Timestamp) and value.tzinfo is None and value.year >= 1900:
        return value.date() if value == value.normalize() else value.to_pydatetime()
    too_long = type(value) is int and abs(value) >= MAX_EXACT_INTEGER
    return str(value) if too_long or isinstance(value, pd.Timestamp | pd.Period) else value


def write_sqlite(dataset: Dataset, originals: Mapping[str, OriginalTable], path: Path) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        for name, table in dataset.tables.items():
            frame = _stored_values(table, originals[name])
            for column in table.schema.numeric:
                if frame[column].dtype.kind not in SQL_TYPES:
                    frame[column] = ColumnStyle(table, column, originals[name]).written()
            parts = [
                f"{quote_name(column)} {SQL_TYPES.get(dtype.kind, 'TEXT')}"
                for column, dtype in frame.dtypes.items()
            ]
            key = list(table.schema.unique) if dataset.is_related else []
            if table.primary_key:
                parts.append(f"PRIMARY KEY ({quote_name(table.primary_key)})")
            elif key and not frame.duplicated(key).any():
                parts.append(f"PRIMARY KEY ({', '.join(map(quote_name, key))})")
            parts += [
                f"FOREIGN KEY ({quote_name(link.foreign_key)}) REFERENCES {quote_name(link.parent)}"
                for link in dataset.relationships
                if link.child == name
            ]
            database.execute(f"CREATE TABLE {quote_name(name)} ({', '.join(parts)})")
            marks = ", ".join("?" * frame.shape[1])
            database.executemany(f"INSERT INTO {quote_name(name)} VALUES ({marks})", _rows(frame))


def _stored_values(table: TypedTable, original: OriginalTable) -> pd.DataFrame:
    """Writes dates and numbers as text wherever the real file holds them as text."""
    frame = as_written(table)
    if original.is_delimited:
        return frame.infer_objects()
    for name in table.schema.columns:
        style = ColumnStyle(table, name, original)
        if style.from_text and not style.is_text and _is_mostly_text(original.raw.frame[name]):
            frame[name] = style.written()
    return frame.infer_objects()


def _is_mostly_text(cells: pd.Series) -> bool:
    """Whether the file stores text, as opposed to dates or numbers among a few words."""
    known = cells.dropna().drop_duplicates()[:PROBE_ROWS]
    return 2 * sum(isinstance(cell, str) for cell in known) > len(known)


def _rows(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    return list(frame.astype(object).where(frame.notna(), None).itertuples(False, None))

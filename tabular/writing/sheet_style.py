"""How the real workbook shows a table: its sheet's name, and each column's number format."""

from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, Self
from zipfile import BadZipFile

from synthboard.tabular.kinds.names import clean_name
from synthboard.tabular.reading.layout import HEAD_ROWS
from synthboard.tabular.writing.numbers import commonest
from synthboard.tabular.writing.originals import OriginalTable

GENERAL = "General"


@dataclass(frozen=True)
class SheetStyle:
    title: str = ""
    # Column → its commonest format, such as 0.0% or dd/mm/yyyy.
    formats: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, original: OriginalTable) -> Self:
        """Reads the style of an .xlsx file. Any other file gets a plain style."""
        from openpyxl import load_workbook

        path, frame = original.path, original.raw.frame
        if path is None or path.suffix.lower() not in (".xlsx", ".xlsm"):
            return cls()
        # The values were read by another library, which takes files that this one refuses.
        with (
            suppress(BadZipFile, KeyError, TypeError, ValueError),
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            sheet, first = book[original.raw.sheet], frame.index[0]
            rows = list(sheet.iter_rows(max_row=first + HEAD_ROWS))
            return cls(sheet.title, _formats(rows[: first - 1], rows[first - 1 :]))
        return cls()


def _formats(head: list[tuple[Any, ...]], body: list[tuple[Any, ...]]) -> dict[str, str]:
    formats = {}
    for row in head:
        for position, heading in enumerate(row):
            cells = (cell for below in body for cell in below[position : position + 1])
            pattern = (cell.number_format for cell in cells if cell.value is not None)
            formats[clean_name(heading.value)] = commonest(pattern, GENERAL)
    return {name: pattern for name, pattern in formats.items() if pattern != GENERAL}

"""Writes a table as text, with the real file's separator, quotes, line ends and encoding."""

import re
from dataclasses import dataclass
from typing import Self

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.reading.unpacking import file_contents
from synthboard.tabular.writing.formulas import FORMULA
from synthboard.tabular.writing.originals import OriginalTable
from synthboard.tabular.writing.values import ColumnStyle

HEAD_BYTES, HEAD_LINES = 200_000, 200


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    encoding: str = "utf-8"
    line_end: str = "\n"
    quotes_header: bool = False
    # The columns whose values are quoted even where they needn't be, and whether missing ones are.
    quoted: frozenset[str] = frozenset()
    quotes_missing: bool = False

    @classmethod
    def of(cls, original: OriginalTable) -> Self:
        separator, names = original.raw.separator, list(original.raw.frame.columns)
        if separator is None or original.path is None:
            return cls()
        encoding = original.raw.encoding
        text = file_contents(original.path)[0][:HEAD_BYTES].decode(encoding, "ignore")
        # Quotes count as text here, so a line with a separator inside them is passed over.
        lines = [line.split(separator) for line in text.splitlines()[:HEAD_LINES]]
        header, *rows = [line for line in lines if len(line) == len(names)] or [[]]
        columns = dict(zip(names, zip(*rows, strict=True), strict=False))
        quoted = {name for name, cells in columns.items() if _are_quoted(cells)}
        return cls(
            separator,
            encoding,
            "\r\n" if "\r\n" in text else "\n",
            _are_quoted(tuple(header)),
            frozenset(quoted),
            bool(rows) and all(cell.startswith('"') for row in rows for cell in row),
        )


def _are_quoted(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if cell not in ("", "NA")]
    return 2 * sum(cell.startswith('"') for cell in filled) > len(filled)


def delimited_bytes(
    table: TypedTable, original: OriginalTable, dialect: Dialect
) -> tuple[bytes, list[str]]:
    """Returns the file, and the columns in which text was kept from being read as a formula."""
    columns, escaped = [], []
    for name in table.schema.columns:
        style = ColumnStyle(table, name, original)
        cells = pd.concat([pd.Series([name]), style.written()], ignore_index=True)
        risky = cells.str.match(FORMULA, flags=re.DOTALL).eq(True)
        risky[1:] &= style.is_text
        if risky.any():
            cells = cells.mask(risky, "'" + cells[risky])
            escaped.append(name)
        quoted = (cells.notna() & (name in dialect.quoted)) | dialect.quotes_missing
        quoted[0] = dialect.quotes_header
        cells = cells.fillna(style.missing_text)
        # A line with one empty cell would be taken for an empty line.
        if len(table.schema.columns) == 1:
            quoted |= cells == ""
        quoted |= cells.str.contains(f'[{re.escape(dialect.separator)}"\r\n]')
        columns.append(cells.mask(quoted, '"' + cells[quoted].str.replace('"', '""') + '"'))
    lines = map(dialect.separator.join, zip(*columns, strict=True))
    try:
        return (dialect.line_end.join(lines) + dialect.line_end).encode(dialect.encoding), escaped
    except UnicodeEncodeError as error:
        raise InputError(
            f"The samples have a letter that {dialect.encoding} lacks. Write them as .parquet."
        ) from error

"""Reads CSV, TSV and other delimited files as columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from synthboard.common.errors import InputError
from synthboard.tabular.config import TableConfig
from synthboard.tabular.kinds.names import check_width
from synthboard.tabular.reading.cells import MAX_CELL_BYTES
from synthboard.tabular.reading.layout import (
    HEAD_ROWS,
    MAX_FOOTNOTES,
    Header,
    RawTable,
    drop_non_data,
    find_header,
)
from synthboard.tabular.reading.limits import check_cells
from synthboard.tabular.reading.quoting import with_standard_quotes

SEPARATORS = [",", ";", "\t", "|"]
SEPARATOR_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "pipe": "|",
}
SNIFFED_LINES = 30
SNIFFED_CHARACTERS = 40_000
# CleverCSV's time grows with the square of a word's length.
LONG_WORD = re.compile(r"""([^\s,;|"']{200})[^\s,;|"']+""")
BLOCK_BYTES = MAX_CELL_BYTES


def read_delimited(data: bytes, config: TableConfig) -> RawTable:
    """Reads the table in UTF-8 text, finding its separator and its header."""
    separator = _find_separator(data, config)
    data, notes = with_standard_quotes(data, separator)
    if separator == " " or re.search(f'[{separator}] +"'.encode(), data[:SNIFFED_CHARACTERS]):
        data = _without_leading_spaces(data, separator)
    lines = list(islice(_lines(data), max(HEAD_ROWS + (config.skip_rows or 0), 1)))
    rows = list(_parse_rows(lines, separator))
    # Excel's hint of the separator is no part of the table.
    head = [[] if row[:1] and row[0].lower() == "sep=" else row for row, _ in rows]
    header = find_header(head, config)
    start = header.rows_before_data
    offset = len("".join(lines[: rows[start - 1][1] if start else 0]).encode())
    names = _field_names(header, head)
    check_width(sum(map(bool, names)))
    # Only empty lines, which Arrow fills out, can make more cells than the file has bytes.
    line_count = data.count(b"\n") or data.count(b"\r")
    if line_count * len(names) > len(data):
        check_cells(line_count, len(names))
    frame, ragged = _read_body(pa.py_buffer(data)[offset:], separator, names, start + 1)
    notes += header.notes
    if frame.shape[1] == 1 and config.separator is None:
        notes.append("Only one column was found. If there are more, set dataset.separator.")
    raw = drop_non_data(RawTable(frame, notes, separator))
    # Only notes under the table, which are gone now, may have another number of fields.
    if kept := [number for number in ragged if number in raw.frame.index]:
        raise _ragged_error(kept[0], ragged[kept[0]], separator)
    return raw


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _parse_rows(
    lines: Iterable[str], separator: str, skip_spaces: bool = False, first_row: int = 1
) -> Iterator[tuple[list[str], int]]:
    """Yields each row's cells, and the number of the line on which it ends."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces)
    number = first_row
    try:
        for row in reader:
            yield row, reader.line_num
            number += 1
    except csv.Error as error:
        # With whole lines and lenient quoting, the reader finds no other fault.
        raise _long_row_error(number) from error


def _find_separator(data: bytes, config: TableConfig) -> str:
    if config.separator is not None:
        separator = SEPARATOR_NAMES.get(config.separator, config.separator)
        if not re.fullmatch(r"[\t !#-/:-@_`|~]", separator):
            raise InputError(
                f"dataset.separator={config.separator!r} must be one punctuation mark, or one of: "
                "comma, semicolon, tab, space, pipe."
            )
        return separator
    from clevercsv import Sniffer

    skipped = sum(map(len, islice(_lines(data), max(config.skip_rows or 0, 0))))
    start = _lines(data).read(skipped + SNIFFED_CHARACTERS)[skipped:]
    sample = "".join(islice(io.StringIO(start, newline=""), SNIFFED_LINES))
    sample = LONG_WORD.sub(r"\1", sample.replace("\0", ""))
    dialect = Sniffer().sniff(sample, delimiters=SEPARATORS) if sample.strip() else None
    return str(dialect.delimiter) if dialect and dialect.delimiter in SEPARATORS else ","


def _without_leading_spaces(data: bytes, separator: str) -> bytes:
    """Removes them, as Arrow takes a quote after a space for text, and counts every space."""
    rewritten = io.StringIO()
    rows = _parse_rows(_lines(data), separator, skip_spaces=True)
    csv.writer(rewritten, delimiter=separator).writerows(row for row, _ in rows)
    return rewritten.getvalue().encode()


def _field_names(header: Header, head: list[list[str]]) -> list[str]:
    """Returns a name for each field. Header and rows may differ by trailing separators."""
    rows = [row for row in head[header.rows_before_data :] if "".join(row).strip()]
    names = header.names
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
    spare = [*names[width:], *(c for row in rows if len(row) == width for c in row[len(names) :])]
    if "".join(spare).strip():
        width = len(names)
    return [*names, *[""] * width][:width]


def _read_body(
    data: pa.Buffer, separator: str, names: list[str], first_row: int
) -> tuple[pd.DataFrame, dict[int, pyarrow.csv.InvalidRow]]:
    """Returns the rows, and by number the ragged ones, which stand whole in their first cell."""
    skipped: list[int] = []
    ragged: dict[int, pyarrow.csv.InvalidRow] = {}

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f" \t\x1a`{separator}"):
            ragged[first_row + row.number - 1] = row
        skipped.append(row.number - 1)
        return "skip" if len(ragged) <= MAX_FOOTNOTES else "error"

    keys = [str(place) for place in range(len(names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data if data.size else b"\n"),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, column_names=keys),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged and data.size > BLOCK_BYTES:
            # Arrow stops at a row that is longer than a block, and doesn't say which.
            _refuse_long_rows(data, separator, first_row)
        if not ragged:
            raise InputError(f"Not readable as a table: {error}") from error
        raise _ragged_error(min(ragged), ragged[min(ragged)], separator) from error
    frame = table.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
    frame.index = pd.RangeIndex(first_row, first_row + len(frame) + len(skipped)).delete(skipped)
    if ragged:
        frame = frame.reindex(frame.index.union(list(ragged)), fill_value="")
        frame.loc[list(ragged), keys[0]] = [row.text for row in ragged.values()]
    frame.columns = names
    return frame, ragged


def _refuse_long_rows(data: pa.Buffer, separator: str, first_row: int) -> None:
    lines = io.TextIOWrapper(pa.BufferReader(data), "utf-8", newline="")
    rows = _parse_rows(lines, separator, first_row=first_row)
    for number, (row, _) in enumerate(rows, first_row):
        if len(separator.join(row).encode()) > BLOCK_BYTES:
            raise _long_row_error(number)


def _long_row_error(number: int) -> InputError:
    return InputError(f"Row {number} is longer than the limit of 16 MiB. Shorten its long cells.")


def _ragged_error(number: int, row: pyarrow.csv.InvalidRow, separator: str) -> InputError:
    return InputError(
        f"Row {number} has {row.actual_columns} fields where the table has "
        f"{row.expected_columns} columns. Correct or remove it, and put quotes around values "
        f"that contain {separator!r}. For another separator, set dataset.separator."
    )

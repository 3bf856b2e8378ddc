"""CSV, TSV and their kin, as columns of text."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from synthboard.common.errors import InputError
from synthboard.tabular.config import TableConfig
from synthboard.tabular.kinds.names import check_width
from synthboard.tabular.reading.layout import HEAD_ROWS, Header, RawTable, find_header, tidy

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
BLOCK_BYTES = 2**24


def read_delimited(data: bytes, config: TableConfig) -> RawTable:
    """`data` is UTF-8."""
    try:
        separator = _separator(data, config)
        if separator == " " or re.search(f'[{separator}] +"'.encode(), data[:SNIFFED_CHARACTERS]):
            data = _without_leading_spaces(data, separator)
        lines = _first_lines(data, HEAD_ROWS + (config.skip_rows or 0))
        reader = csv.reader(lines, delimiter=separator)
        rows = [(row, reader.line_num) for row in reader]
    except csv.Error as error:
        raise InputError(
            f"Not readable as a table: {error}. Look for an unclosed quote."
        ) from error
    # Excel's hint of the separator is no part of the table.
    head = [[] if row[:1] and row[0].lower() == "sep=" else row for row, _ in rows]
    header = find_header(head, config)
    start = header.rows_before_data
    offset = len("".join(lines[: rows[start - 1][1] if start else 0]).encode())
    frame = _body(pa.py_buffer(data)[offset:], separator, _names(header, head), start + 1)
    _check_last_quote(frame, data)
    notes = list(header.notes)
    if frame.shape[1] == 1 and config.separator is None:
        notes.append("Only one column was found. If there are more, set dataset.separator.")
    return tidy(RawTable(frame, notes, separator))


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _first_lines(data: bytes, count: int) -> list[str]:
    return list(islice(_lines(data), max(count, 1)))


def _separator(data: bytes, config: TableConfig) -> str:
    if config.separator is not None:
        separator = SEPARATOR_NAMES.get(config.separator, config.separator)
        if not re.fullmatch(r"[\t !#-/:-@_`|~]", separator):
            raise InputError(
                f"dataset.separator={config.separator!r} must be one punctuation mark, or one of: "
                "comma, semicolon, tab, space, pipe."
            )
        return separator
    from clevercsv import Sniffer

    skipped = config.skip_rows or 0
    sample = "".join(_first_lines(data, skipped + SNIFFED_LINES)[skipped:])[:SNIFFED_CHARACTERS]
    sample = sample.replace("\0", "")
    dialect = Sniffer().sniff(sample, delimiters=SEPARATORS) if sample.strip() else None
    return str(dialect.delimiter) if dialect and dialect.delimiter in SEPARATORS else ","


def _without_leading_spaces(data: bytes, separator: str) -> bytes:
    """Arrow takes a quote after a space for text, and each of several spaces for a separator."""
    rewritten = io.StringIO()
    rows = csv.reader(_lines(data), delimiter=separator, skipinitialspace=True)
    csv.writer(rewritten, delimiter=separator).writerows(rows)
    return rewritten.getvalue().encode()


def _names(header: Header, head: list[list[str]]) -> list[str]:
    """A name per field. Header and rows may differ by trailing separators."""
    rows = [row for row in head[header.rows_before_data :] if "".join(row).strip()]
    names = header.names
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
    spare = [*names[width:], *(c for row in rows if len(row) == width for c in row[len(names) :])]
    if "".join(spare).strip():
        width = len(names)
    return [*names, *[""] * width][:width]


def _body(data: pa.Buffer, separator: str, names: list[str], first_row: int) -> pd.DataFrame:
    check_width(sum(map(bool, names)))
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f" \t\x1a`{separator}"):
            ragged.append(row)
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    places = [str(place) for place in range(len(names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data if data.size else b"\n"),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, column_names=places),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"Not readable as a table: {error}") from error
        raise InputError(
            f"Row {first_row + ragged[0].number - 1} has {ragged[0].actual_columns} fields where "
            f"the table has {len(names)} columns. Correct or remove it, and put quotes around "
            f"values that contain {separator!r}. For another separator, set dataset.separator."
        ) from error
    frame = table.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
    frame.index = pd.RangeIndex(first_row, first_row + len(frame) + len(skipped)).delete(skipped)
    frame.columns = names
    return frame


def _check_last_quote(frame: pd.DataFrame, data: bytes) -> None:
    """A quote that never closes takes the rest of the file into one cell."""
    last = frame.iloc[-1, -1] if len(frame) else ""
    if re.search(r"[\r\n]", last) and not data[-100:].rstrip().endswith(b'"'):
        raise InputError(f"Row {frame.index[-1]} opens a quote that never closes. Close it.")

"""Makes an OpenDocument spreadsheet safe for calamine to read, and finds its merged cells."""

import html
import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from synthboard.tabular.reading.formats.workbooks.compaction import (
    CALAMINE_CELL_BYTES,
    CellRange,
    SheetMap,
    needs_compacting,
)
from synthboard.tabular.reading.limits import check_size

CONTENT = "content.xml"
# calamine too knows the elements by these prefixes.
SHEET = re.compile(rb"""<table:table\s[^>]*?table:name=(["'])(.*?)\1""")
TAG = re.compile(
    rb"""<table:(table-row|(?:covered-)?table-cell)(?=[\s/>])((?:[^>"]++|"[^"]*")*+)>"""
)
COUNT = re.compile(rb"""table:number-(\w+-\w+)=["'](\d+)["']""")
VALUE = re.compile(rb"office:(?:\w+-)?value")


class RepeatedTag(NamedTuple):
    """A cell's or a row's tag, which may stand for many equal ones."""

    tag: re.Match[bytes]
    rows: range
    # None for a row.
    columns: range | None
    counts: dict[bytes, int]


@dataclass
class SheetUsage:
    """The rows and columns that have a value, and the memory that the values will take."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    merged: list[CellRange] = field(default_factory=list)
    size: int = 0


def compact(archive: zipfile.ZipFile) -> tuple[dict[str, bytes], dict[str, SheetMap]]:
    """Returns the part that had to be rewritten, if any, and every sheet's map."""
    xml = archive.read(CONTENT)
    sheets = list(SHEET.finditer(xml))
    edges = [*(sheet.start() for sheet in sheets), len(xml)]
    pieces, maps, size = [xml[: edges[0]]], {}, 0
    for sheet, end in zip(sheets, edges[1:], strict=True):
        piece = xml[sheet.start() : end]
        usage = _usage(piece)
        size += usage.size
        check_size(size)
        sheet_map = SheetMap(merged=usage.merged)
        if needs_compacting(usage.rows, usage.columns):
            piece, sheet_map = _without_empty(piece, usage)
        pieces.append(piece)
        maps[html.unescape(sheet[2].decode(errors="replace"))] = sheet_map
    content = b"".join(pieces)
    return {} if content == xml else {CONTENT: content}, maps


def _repeated_tags(xml: bytes) -> Iterator[RepeatedTag]:
    rows = columns = range(0)
    for tag in TAG.finditer(xml):
        counts = {name: int(count) for name, count in COUNT.findall(tag[2])}
        if tag[1] == b"table-row":
            rows, columns = range(rows.stop, rows.stop + counts.get(b"rows-repeated", 1)), range(0)
            yield RepeatedTag(tag, rows, None, counts)
        else:
            columns = range(columns.stop, columns.stop + counts.get(b"columns-repeated", 1))
            yield RepeatedTag(tag, rows, columns, counts)


def _usage(xml: bytes) -> SheetUsage:
    usage = SheetUsage()
    for tag, rows, columns, counts in _repeated_tags(xml):
        if columns is None or not VALUE.search(tag[2]):
            continue
        text = 0 if tag[2].endswith(b"/") else xml.find(b"</table:", tag.end()) - tag.end()
        usage.size += len(rows) * len(columns) * (CALAMINE_CELL_BYTES + text)
        check_size(usage.size)
        usage.rows.update(rows)
        usage.columns.update(columns)
        height, width = counts.get(b"rows-spanned", 1), counts.get(b"columns-spanned", 1)
        if height * width > 1:
            left = columns.start
            usage.merged += [((top, left), (top + height - 1, left + width - 1)) for top in rows]
    return usage


def _without_empty(xml: bytes, usage: SheetUsage) -> tuple[bytes, SheetMap]:
    """Makes a run of empty rows one row, and lets empty cells cover used columns only."""
    rows: list[int] = []
    columns, pieces, done = sorted(usage.columns), [], 0
    for run in _repeated_tags(xml):
        if run.columns is None:
            kept = run.rows if run.rows.start in usage.rows else run.rows[:1]
            rows += kept
            count = b'table:number-rows-repeated="%d"' % len(kept)
        else:
            first, end = (bisect_left(columns, i) for i in (run.columns.start, run.columns.stop))
            count = b'table:number-columns-repeated="%d"' % (end - first)
        pieces += [xml[done : run.tag.start(2)], b" ", count, COUNT.sub(b"", run.tag[2])]
        done = run.tag.end(2)
    return b"".join([*pieces, xml[done:]]), SheetMap(rows, columns, usage.merged)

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
    Outline,
    Range,
    needs_squeezing,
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


class Run(NamedTuple):
    """A cell's or a row's tag, which may stand for many equal ones."""

    tag: re.Match[bytes]
    rows: range
    # None for a row.
    columns: range | None
    counts: dict[bytes, int]


@dataclass
class Usage:
    """The rows and columns that have a value, and the memory that the values will take."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    merged: list[Range] = field(default_factory=list)
    size: int = 0


def squeezed(archive: zipfile.ZipFile) -> tuple[dict[str, bytes], dict[str, Outline]]:
    """The part that had to be rewritten, if any, and every sheet's outline."""
    xml = archive.read(CONTENT)
    sheets = list(SHEET.finditer(xml))
    edges = [*(sheet.start() for sheet in sheets), len(xml)]
    pieces, outlines, size = [xml[: edges[0]]], {}, 0
    for sheet, end in zip(sheets, edges[1:], strict=True):
        piece = xml[sheet.start() : end]
        usage = _usage(piece)
        check_size(size := size + usage.size)
        outline = Outline(merged=usage.merged)
        if needs_squeezing(usage.rows, usage.columns):
            piece, outline = _without_gaps(piece, usage)
        pieces.append(piece)
        outlines[html.unescape(sheet[2].decode(errors="replace"))] = outline
    content = b"".join(pieces)
    return {} if content == xml else {CONTENT: content}, outlines


def _runs(xml: bytes) -> Iterator[Run]:
    rows = columns = range(0)
    for tag in TAG.finditer(xml):
        counts = {name: int(count) for name, count in COUNT.findall(tag[2])}
        if tag[1] == b"table-row":
            rows, columns = range(rows.stop, rows.stop + counts.get(b"rows-repeated", 1)), range(0)
            yield Run(tag, rows, None, counts)
        else:
            columns = range(columns.stop, columns.stop + counts.get(b"columns-repeated", 1))
            yield Run(tag, rows, columns, counts)


def _usage(xml: bytes) -> Usage:
    usage = Usage()
    for tag, rows, columns, counts in _runs(xml):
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


def _without_gaps(xml: bytes, usage: Usage) -> tuple[bytes, Outline]:
    """A run of empty rows becomes one row, and a run of empty cells covers used columns only."""
    rows: list[int] = []
    columns, pieces, done = sorted(usage.columns), [], 0
    for run in _runs(xml):
        if run.columns is None:
            kept = run.rows if run.rows.start in usage.rows else run.rows[:1]
            rows += kept
            count = b'table:number-rows-repeated="%d"' % len(kept)
        else:
            covered = bisect_left(columns, run.columns.stop) - bisect_left(
                columns, run.columns.start
            )
            count = b'table:number-columns-repeated="%d"' % covered
        pieces += [xml[done : run.tag.start(2)], b" ", count, COUNT.sub(b"", run.tag[2])]
        done = run.tag.end(2)
    return b"".join([*pieces, xml[done:]]), Outline(rows, columns, usage.merged)

"""Makes a binary Excel workbook's sheets safe for calamine to read."""

import struct
import zipfile
from collections.abc import Collection, Iterator

from synthboard.common.errors import InputError
from synthboard.tabular.reading.formats.workbooks.compaction import (
    Outline,
    linked_parts,
    needs_squeezing,
)
from synthboard.tabular.reading.limits import check_size

WORKBOOK, LINKS = "xl/workbook.bin", "xl/_rels/workbook.bin.rels"
SHARED_TEXTS = "xl/sharedStrings.bin"
# Kinds of record in [MS-XLSB]. A row's starts with its number, and a cell's with its column's.
ROW, FILLED_CELLS, SHARED_CELL, SHARED_TEXT, SHEET = 0, range(2, 12), 7, 19, 156
NUMBER = struct.Struct("<I")


def squeezed(
    archive: zipfile.ZipFile, names: Collection[str]
) -> tuple[dict[str, bytes], dict[str, Outline]]:
    """The parts that had to be rewritten for these sheets, and those sheets' outlines."""
    parts, outlines = {}, {}
    lengths, text = _shared_lengths(archive), 0
    for name, part in _sheet_parts(archive).items():
        if name not in names:
            continue
        data, rows, columns = archive.read(part), set(), set()
        for kind, row, start in _filled_cells(data):
            rows.add(_number(data, row))
            columns.add(_number(data, start))
            if kind == SHARED_CELL:
                text += lengths.get(_number(data, start + 8), 0)
        check_size(text)
        if needs_squeezing(rows, columns):
            outlines[name] = Outline(sorted(rows), sorted(columns))
            parts[part] = _renumbered(data, outlines[name])
    return parts, outlines


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    data, links, parts = archive.read(WORKBOOK), linked_parts(archive, LINKS), {}
    for kind, start in _records(data):
        if kind == SHEET:
            link, end = _text(data, start + 8)
            if link in links:
                parts[_text(data, end)[0]] = links[link]
    return parts


def _shared_lengths(archive: zipfile.ZipFile) -> dict[int, int]:
    """Of the texts that cells refer to, by their number."""
    data = archive.read(SHARED_TEXTS) if SHARED_TEXTS in archive.namelist() else b""
    starts = (start for kind, start in _records(data) if kind == SHARED_TEXT)
    return dict(enumerate(_number(data, start + 1) for start in starts))


def _renumbered(data: bytes, outline: Outline) -> bytes:
    rows = {row: place for place, row in enumerate(outline.rows)}
    columns = {column: place for place, column in enumerate(outline.columns)}
    rewritten = bytearray(data)
    for _, row, start in _filled_cells(data):
        NUMBER.pack_into(rewritten, row, rows[_number(data, row)])
        NUMBER.pack_into(rewritten, start, columns[_number(data, start)])
    return bytes(rewritten)


def _filled_cells(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each one's kind, where its row's record starts, and where its own does."""
    row = 0
    for kind, start in _records(data):
        if kind == ROW:
            row = start
        elif kind in FILLED_CELLS:
            yield kind, row, start


def _records(data: bytes) -> Iterator[tuple[int, int]]:
    """Each one's kind, and where its contents start."""
    position = 0
    while position < len(data):
        kind, position = _short_number(data, position)
        size, position = _short_number(data, position)
        if position + size > len(data):
            raise InputError("Not readable as a workbook: a part is cut short. Save it again.")
        yield kind, position
        position += size


def _short_number(data: bytes, position: int) -> tuple[int, int]:
    """A number of seven bits a byte, and where it ends. The eighth bit says that more follow."""
    number = shift = 0
    for byte in data[position : position + 4]:
        number += (byte & 127) << shift
        if byte < 128:
            break
        shift += 7
    return number, position + shift // 7 + 1


def _number(data: bytes, position: int) -> int:
    return int.from_bytes(data[position : position + 4], "little")


def _text(data: bytes, position: int) -> tuple[str, int]:
    """A text that follows its length, and where it ends."""
    end = position + 4 + 2 * _number(data, position)
    return data[position + 4 : end].decode("utf-16-le", "replace"), end

"""Scans and renumbers the cells of a binary Excel workbook's sheets, for `compact_excel`."""

import struct
import zipfile
from collections import Counter
from collections.abc import Iterator

from synthboard.common.errors import InputError
from synthboard.tabular.reading.formats.workbooks.compaction import SheetMap, linked_parts

WORKBOOK, LINKS = "xl/workbook.bin", "xl/_rels/workbook.bin.rels"
SHARED_TEXTS = "xl/sharedStrings.bin"
# Kinds of record in [MS-XLSB]. A row's starts with its number, and a cell's with its column's.
ROW, FILLED_CELLS, SHARED_CELL, SHARED_TEXT, SHEET = 0, range(2, 12), 7, 19, 156
NUMBER = struct.Struct("<I")


def used_cells(data: bytes) -> tuple[set[int], set[int], Counter[int]]:
    """Returns the rows and columns with a value, from 0, and the uses of each shared text."""
    rows, columns, shared = set(), set(), Counter[int]()
    for kind, row, start in _filled_cells(data):
        rows.add(_uint32(data, row))
        columns.add(_uint32(data, start))
        if kind == SHARED_CELL:
            shared[_uint32(data, start + 8)] += 1
    return rows, columns, shared


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    data, links, parts = archive.read(WORKBOOK), linked_parts(archive, LINKS), {}
    for kind, start in _records(data):
        if kind == SHEET:
            link, end = _text(data, start + 8)
            if link in links:
                parts[_text(data, end)[0]] = links[link]
    return parts


def shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    """Returns the length of each text that cells refer to by number."""
    data = archive.read(SHARED_TEXTS) if SHARED_TEXTS in archive.namelist() else b""
    starts = (start for kind, start in _records(data) if kind == SHARED_TEXT)
    return [_uint32(data, start + 1) for start in starts]


def renumbered(data: bytes, sheet_map: SheetMap) -> bytes:
    rows = {row: new for new, row in enumerate(sheet_map.rows)}
    columns = {column: new for new, column in enumerate(sheet_map.columns)}
    rewritten = bytearray(data)
    for _, row, start in _filled_cells(data):
        NUMBER.pack_into(rewritten, row, rows[_uint32(data, row)])
        NUMBER.pack_into(rewritten, start, columns[_uint32(data, start)])
    return bytes(rewritten)


def _filled_cells(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Yields each cell's kind, where its row's record starts, and where its own does."""
    row = 0
    for kind, start in _records(data):
        if kind == ROW:
            row = start
        elif kind in FILLED_CELLS:
            yield kind, row, start


def _records(data: bytes) -> Iterator[tuple[int, int]]:
    """Yields each record's kind, and where its contents start."""
    position = 0
    while position < len(data):
        kind, position = _varint(data, position)
        size, position = _varint(data, position)
        if position + size > len(data):
            raise InputError("Not readable as a workbook: a part is cut short. Save it again.")
        yield kind, position
        position += size


def _varint(data: bytes, position: int) -> tuple[int, int]:
    """Reads a number of seven bits a byte, and its end. The eighth bit says that more follow."""
    number = shift = 0
    for byte in data[position : position + 4]:
        number += (byte & 127) << shift
        if byte < 128:
            break
        shift += 7
    return number, position + shift // 7 + 1


def _uint32(data: bytes, position: int) -> int:
    return int.from_bytes(data[position : position + 4], "little")


def _text(data: bytes, position: int) -> tuple[str, int]:
    """Reads a text that follows its length, and where it ends."""
    end = position + 4 + 2 * _uint32(data, position)
    return data[position + 4 : end].decode("utf-16-le", "replace"), end

"""Scans and renumbers the cells of an Excel workbook's sheets, for `compact_excel`."""

import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

from synthboard.tabular.reading.formats.workbooks.compaction import SheetMap, linked_parts

WORKBOOK, LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
SHARED_TEXTS = "xl/sharedStrings.xml"
CELL_START = rb"<(?:\w+:)?c"
# A cell that only has a format closes its own tag.
FILLED_CELL = re.compile(rb"(%s(?:\s[^>]*?)??\sr=.)([A-Z]+)(\d+)(?=[^>]*+(?<!/))" % CELL_START)
CELL_WITHOUT_ADDRESS = re.compile(rb"%s(?=[\s>])(?![^>]*\sr=)" % CELL_START)
SHARED_CELL = re.compile(rb"""\st=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
SHARED_TEXT_START = re.compile(rb"<(?:\w+:)?si[\s/>]")


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    links = linked_parts(archive, LINKS)
    return {
        sheet.get("name", ""): links[link]
        for sheet in ElementTree.fromstring(archive.read(WORKBOOK)).iterfind(".//{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in links
    }


def shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    """Returns the length of each text that cells refer to by number, with its markup."""
    if SHARED_TEXTS not in archive.namelist():
        return []
    return [len(text) for text in SHARED_TEXT_START.split(archive.read(SHARED_TEXTS))[1:]]


def used_cells(xml: bytes) -> tuple[set[int], set[int], Counter[int]]:
    """Returns the rows and columns with a value, from 0, and the uses of each shared text."""
    rows, columns = set(), set()
    for cell in FILLED_CELL.finditer(xml):
        columns.add(cell[2])
        rows.add(cell[3])
    shared = Counter(int(cell[1]) for cell in SHARED_CELL.finditer(xml))
    return {int(row) - 1 for row in rows}, set(map(_column_number, columns)), shared


def _column_number(letters: bytes) -> int:
    return sum(26**i * (letter - ord("A") + 1) for i, letter in enumerate(letters[::-1])) - 1


def renumbered(xml: bytes, sheet_map: SheetMap) -> bytes | None:
    from openpyxl.utils import get_column_letter

    if CELL_WITHOUT_ADDRESS.search(xml):
        return None

    rows = {row + 1: new for new, row in enumerate(sheet_map.rows, 1)}
    letters = {c: get_column_letter(new).encode() for new, c in enumerate(sheet_map.columns, 1)}
    return FILLED_CELL.sub(
        lambda cell: b"%s%s%d" % (cell[1], letters[_column_number(cell[2])], rows[int(cell[3])]),
        xml,
    )

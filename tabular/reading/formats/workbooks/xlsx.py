"""Makes an Excel workbook's sheets safe for calamine to read."""

import re
import zipfile
from collections import Counter
from collections.abc import Collection
from xml.etree import ElementTree

from synthboard.tabular.reading.formats.workbooks.compaction import (
    Outline,
    linked_parts,
    needs_squeezing,
)
from synthboard.tabular.reading.limits import check_size

WORKBOOK, LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
SHARED_TEXTS = "xl/sharedStrings.xml"
CELL_START = rb"<(?:\w+:)?c"
# A cell that only has a format closes its own tag.
FILLED_CELL = re.compile(rb"(%s(?:\s[^>]*?)??\sr=.)([A-Z]+)(\d+)(?=[^>]*+(?<!/))" % CELL_START)
CELL_WITHOUT_PLACE = re.compile(rb"%s(?=[\s>])(?![^>]*\sr=)" % CELL_START)
SHARED_CELL = re.compile(rb"""\st=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
SHARED_TEXT_START = re.compile(rb"<(?:\w+:)?si[\s/>]")


def squeezed(
    archive: zipfile.ZipFile, names: Collection[str]
) -> tuple[dict[str, bytes], dict[str, Outline]]:
    """The parts that had to be rewritten for these sheets, and those sheets' outlines."""
    parts, outlines = {}, {}
    lengths, text = _shared_lengths(archive), 0
    for name, part in _sheet_parts(archive).items():
        if name not in names:
            continue
        xml = archive.read(part)
        check_size(text := text + _shared_text(xml, lengths))
        rows, columns = _used(xml)
        if needs_squeezing(rows, columns) and not CELL_WITHOUT_PLACE.search(xml):
            outlines[name] = Outline(sorted(rows), sorted(columns))
            parts[part] = _renumbered(xml, outlines[name])
    return parts, outlines


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    links = linked_parts(archive, LINKS)
    return {
        sheet.get("name", ""): links[link]
        for sheet in ElementTree.fromstring(archive.read(WORKBOOK)).iterfind(".//{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in links
    }


def _shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    """Of the texts that cells refer to by number, with their markup."""
    if SHARED_TEXTS not in archive.namelist():
        return []
    return [len(text) for text in SHARED_TEXT_START.split(archive.read(SHARED_TEXTS))[1:]]


def _shared_text(xml: bytes, lengths: list[int]) -> int:
    """calamine copies a shared text for each cell that has it."""
    uses = Counter(int(cell[1]) for cell in SHARED_CELL.finditer(xml))
    return sum(lengths[number] * count for number, count in uses.items() if number < len(lengths))


def _used(xml: bytes) -> tuple[set[int], set[int]]:
    """The rows and the columns that have a value, counted from 0."""
    rows, columns = set(), set()
    for cell in FILLED_CELL.finditer(xml):
        columns.add(cell[2])
        rows.add(cell[3])
    return {int(row) - 1 for row in rows}, set(map(_column_number, columns))


def _column_number(letters: bytes) -> int:
    return sum(26**i * (letter - ord("A") + 1) for i, letter in enumerate(letters[::-1])) - 1


def _renumbered(xml: bytes, outline: Outline) -> bytes:
    from openpyxl.utils import get_column_letter

    rows = {row + 1: place for place, row in enumerate(outline.rows, 1)}
    letters = {c: get_column_letter(place).encode() for place, c in enumerate(outline.columns, 1)}
    return FILLED_CELL.sub(
        lambda cell: b"%s%s%d" % (cell[1], letters[_column_number(cell[2])], rows[int(cell[3])]),
        xml,
    )

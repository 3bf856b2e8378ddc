"""Rewrites a sheet without its empty rows and columns, before calamine reads it.

calamine sets memory aside for every cell between a sheet's first value and its last, so one stray
cell in a far corner costs gigabytes. A `SheetMap` says where the remaining rows and columns were.
"""

import io
import posixpath
import zipfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from xml.etree import ElementTree

from synthboard.tabular.reading.limits import check_cells, check_size

# The top left and bottom right cell, each as row and column from 0.
CellRange = tuple[tuple[int, int], tuple[int, int]]
CALAMINE_CELL_BYTES = 32
MAX_EMPTY_CELLS = 1_000_000


@dataclass(frozen=True)
class SheetMap:
    # Where each row and column that calamine sees is in the user's sheet.
    rows: Sequence[int] = range(2**32)
    columns: Sequence[int] = range(2**32)
    # None where calamine knows them.
    merged: list[CellRange] | None = None


def needs_compacting(rows: Collection[int], columns: Collection[int]) -> bool:
    """Takes the rows and columns that have a value, and refuses too many."""
    check_cells(len(rows), len(columns), CALAMINE_CELL_BYTES)
    spanned = (max(rows, default=0) + 1) * (max(columns, default=0) + 1)
    return spanned - len(rows) * len(columns) > MAX_EMPTY_CELLS


def linked_parts(archive: zipfile.ZipFile, links: str) -> dict[str, str]:
    """Returns the parts that an Excel workbook's list of links names, by each link's id."""
    present = set(archive.namelist())
    return {
        link.get("Id", ""): part
        for link in ElementTree.fromstring(archive.read(links))
        if (part := posixpath.join("/xl", link.get("Target", ""))[1:]) in present
    }


def with_parts(archive: zipfile.ZipFile, parts: Mapping[str, bytes]) -> bytes:
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, parts[name] if name in parts else archive.read(name))
    return rewritten.getvalue()


def compact_excel(
    archive: zipfile.ZipFile, names: Collection[str], reader: ModuleType
) -> tuple[dict[str, bytes], dict[str, SheetMap]]:
    """Returns the rewritten parts and the maps of these sheets. `reader` is `xlsx` or `xlsb`."""
    parts, maps = {}, {}
    lengths, text_bytes = reader.shared_lengths(archive), 0
    for name, part in reader.sheet_parts(archive).items():
        if name not in names:
            continue
        data = archive.read(part)
        rows, columns, shared = reader.used_cells(data)
        # calamine copies a shared text for each cell that has it.
        text_bytes += sum(length * shared[number] for number, length in enumerate(lengths))
        check_size(text_bytes)
        if needs_compacting(rows, columns):
            sheet_map = SheetMap(sorted(rows), sorted(columns))
            if rewritten := reader.renumbered(data, sheet_map):
                parts[part], maps[name] = rewritten, sheet_map
    return parts, maps

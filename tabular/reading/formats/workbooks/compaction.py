"""What a look at a sheet's stored form finds before calamine reads it.

calamine sets memory aside for every cell between a sheet's first value and its last, so one stray
cell in a far corner costs gigabytes. Such a sheet is first rewritten without its empty rows and
columns, and its outline says where the others were.
"""

import io
import posixpath
import zipfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from synthboard.tabular.reading.limits import check_cells

# The top left and bottom right cell, each as row and column from 0.
Range = tuple[tuple[int, int], tuple[int, int]]
CALAMINE_CELL_BYTES = 32
MAX_EMPTY_CELLS = 1_000_000


@dataclass(frozen=True)
class Outline:
    # Where each row and column that calamine sees is in the user's sheet.
    rows: Sequence[int] = range(2**32)
    columns: Sequence[int] = range(2**32)
    # None where calamine knows them.
    merged: list[Range] | None = None


def needs_squeezing(rows: Collection[int], columns: Collection[int]) -> bool:
    """Takes the rows and columns that have a value, and refuses too many."""
    check_cells(len(rows), len(columns), CALAMINE_CELL_BYTES)
    spanned = (max(rows, default=0) + 1) * (max(columns, default=0) + 1)
    return spanned - len(rows) * len(columns) > MAX_EMPTY_CELLS


def linked_parts(archive: zipfile.ZipFile, links: str) -> dict[str, str]:
    """The parts that an Excel workbook's list of links names, by each link's id."""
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

"""The one file that holds the cells that a study has without their rows, as a shared study does.

It is JSON Lines: a checksum, the study's settings, the parts that cells have in common, and a line
for each cell. A part is named by its content and the lines are sorted, which keeps diffs small.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.metrics.score import Score
from synthboard.store.files import as_plain, write_text
from synthboard.store.migration import current_cell, current_label
from synthboard.store.records import Cell, as_record
from synthboard.weighting.scheme import Weighting

PART_KEY_LENGTH = 12
SHARED_FIELDS = ("data", "command", "config", "origins", "dependencies")
# These have parts of their own, since few cells are alike in all of them.
CONFIG_GROUPS = ("dataset", "split", "generator", "metrics", "weighting")
EMPTY_SCORE = asdict(Score("", "ok"))
SCORE_DEFAULTS = [(each.name, EMPTY_SCORE[each.name]) for each in fields(Score)[2:]]


@dataclass(frozen=True)
class ImportedCells:
    """The cells that a study has without their rows, and how they were shown when shared."""

    cells: list[Cell] = field(default_factory=list)
    # The weighting that they were shared under.
    weighting: Weighting | None = None
    # The display names and their order.
    naming: dict[str, Any] = field(default_factory=dict)
    # How many more cells had been asked for.
    unfinished: int = 0
    # The identity of the study that they were shared from, if this is a share.
    shared_from: str = ""


def read_imported(path: Path) -> ImportedCells:
    """Raises an error for a damaged file, since nothing here could make these cells again."""
    try:
        checksum, *lines = path.read_text("utf-8", "replace").splitlines() or [""]
    except FileNotFoundError:
        return ImportedCells()
    if checksum != _line(key_of(lines)):
        raise InputError(f"{path} is damaged or was edited. Fetch it again, or delete it.")
    header, *records = map(json.loads, lines)
    parts = {record["part"]: record["is"] for record in records if "part" in record}
    cells = [_unpacked(record, parts) for record in records if "part" not in record]
    if header["weighting"]:
        label, config = header["weighting"]
        header["weighting"] = Weighting.from_config(current_label(label), config)
    return ImportedCells(cells, **header)


def write_imported(path: Path, imported: ImportedCells) -> None:
    parts: dict[str, Any] = {}
    in_order = sorted(imported.cells, key=lambda cell: (cell.dataset, cell.generator, cell.seed))
    cells = [_packed(cell, parts) for cell in in_order]
    common = [{"part": key, "is": part} for key, part in sorted(parts.items())]
    header = {name: value for name, value in vars(imported).items() if name != "cells"}
    if imported.weighting:
        header["weighting"] = as_record([imported.weighting.name, imported.weighting.config])
    lines = list(map(_line, [header, *common, *cells]))
    write_text(path, "\n".join([_line(key_of(lines)), *lines, ""]))


def _line(record: Any) -> str:
    return json.dumps(record, separators=(",", ":"), default=as_plain)


def _packed(cell: Cell, parts: dict[str, Any]) -> dict[str, Any]:
    def set_aside(record: dict[str, Any], names: Iterable[str]) -> None:
        for name in (name for name in names if name in record):
            key = key_of(_line(record[name]))[:PART_KEY_LENGTH]
            parts[key], record[name] = record[name], key

    record: dict[str, Any] = as_record(cell)
    set_aside(record["config"], CONFIG_GROUPS)
    set_aside(record, SHARED_FIELDS)
    set_aside(record["generation"] or {}, ["versions"])
    record["scores"] = {
        name: dict(pair for pair in score.items() if pair not in SCORE_DEFAULTS)
        for name, score in record["scores"].items()
    }
    return record


def _unpacked(record: dict[str, Any], parts: dict[str, Any]) -> Cell:
    def filled(record: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
        return record | {name: parts[record[name]] for name in names if name in record}

    # Format 2 called the dependencies "ingredients".
    record = filled(record, [*SHARED_FIELDS, "ingredients"])
    record["config"] = filled(record["config"], CONFIG_GROUPS)
    record["generation"] = record["generation"] and filled(record["generation"], ["versions"])
    return Cell.from_dict(current_cell(record))

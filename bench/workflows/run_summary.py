"""What to tell at the end of a sweep: its warnings, then every failure with its reason."""

import os
from collections import defaultdict

from synthboard.leaderboard.board import Board
from synthboard.metrics.score import UNDERPOWERED

MAX_WARNINGS_SHOWN = 12
MAX_CELLS_NAMED = 3
UNDERPOWERED_SUMMARY = (
    "Some privacy tests are underpowered, and could miss a leak. cells.csv has their intervals; "
    "more held-out rows narrow them, and split=halves gives the most."
)


def problems(board: Board) -> list[str]:
    warned: dict[str, list[str]] = defaultdict(list)
    failures = []
    for result in board.results:
        cell = result.cell
        for warning in cell.warnings:
            # The code comes first, or on related tables, after the table's name.
            if UNDERPOWERED in warning.split(": ")[:2]:
                warned[UNDERPOWERED_SUMMARY].append(cell.dataset)
                continue
            shared = warning in cell.data.warnings
            warned[warning].append(cell.dataset if shared else f"{cell.dataset} / {cell.generator}")
        if cell.status != "ok":
            why = cell.cause or cell.error
            log = os.path.relpath(board.snapshot.store.log_path(cell))
            failures.append(f"Failed: {cell.title}: {cell.status}. {why}\n  Log: {log}")
            continue
        for name, score in cell.scores.items():
            if score.status == "failed":
                failures.append(f"Failed: {cell.title}: metric {name}. {score.cause or score.note}")
    lines = [f"Warning: {warning} ({_first_few(where)})" for warning, where in warned.items()]
    if (more := len(lines) - MAX_WARNINGS_SHOWN) > 0:
        lines[MAX_WARNINGS_SHOWN:] = [f"{more} more warnings are in cells.csv."]
    return lines + failures


def _first_few(places: list[str]) -> str:
    distinct = list(dict.fromkeys(places))
    more = len(distinct) - MAX_CELLS_NAMED
    return "; ".join(distinct[:MAX_CELLS_NAMED]) + (f" and {more} more" if more > 0 else "")

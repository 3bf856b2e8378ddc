"""The files and the terminal output that a board is shown as."""

from dataclasses import replace

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.standings import Standings
from synthboard.leaderboard.tables.formats import (
    Table,
    as_csv,
    as_json,
    as_latex,
    as_markdown,
    as_text,
    bullets,
    legend,
    wrapped,
)
from synthboard.leaderboard.tables.layouts import (
    check_measure,
    leaderboard_table,
    measure_frame,
    measure_tables,
)
from synthboard.leaderboard.tables.methods import methods_markdown
from synthboard.store.files import write_text

FORMATS = ("text", "md", "tex", "csv", "json")
FOR_PROGRAMS = {"csv": as_csv, "json": as_json}
LATEX_NEEDS = r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to the line."
EMPTY = "The study has no cells yet."


def render(board: Board, format: str = "text", metric: str | None = None) -> str:
    """The leaderboards; or with `metric`, that metric, pillar or "composite" across datasets."""
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    if metric is not None:
        check_measure(board, metric)
    if format in FOR_PROGRAMS:
        if metric is not None:
            return FOR_PROGRAMS[format](measure_frame(board, metric))
        return FOR_PROGRAMS[format](board.leaderboard() if board.common else _by_dataset(board))
    document = {"text": _as_text, "md": _as_markdown, "tex": _as_latex}[format]
    if metric is not None and board.results:
        return document(measure_tables(board, metric), _notes(board))
    # A terminal has no room to repeat, for each dataset, what was said of the entrants overall.
    covered = format == "text" and len(board.common) == len(board.results)
    per_dataset = [replace(t, remarks=[]) if covered else t for t in _per_dataset(board)]
    return document(_overall(board) + per_dataset, _notes(board))


def write_views(board: Board) -> None:
    per_dataset = [leaderboard_table(board, name) for name in board.datasets]
    standings = Standings(board)
    views = {
        "leaderboard": (board.leaderboard(), _overall(board) or per_dataset),
        "leaderboard.datasets": (_by_dataset(board), per_dataset),
        "leaderboard.standings": (standings.frame, standings.tables()),
    }
    everything = _overall(board) + standings.tables() + _per_dataset(board)
    files = {
        "cells.csv": as_csv(board.cells()),
        "scores.csv": as_csv(board.scores()),
        "leaderboard.md": _as_markdown(everything, _notes(board)),
        "methods.md": methods_markdown(board),
    }
    for stem, (frame, tables) in views.items():
        files[f"{stem}.tex"] = _as_latex(tables, _notes(board))
        files |= {f"{stem}.{suffix}": write(frame) for suffix, write in FOR_PROGRAMS.items()}
    for name, text in files.items():
        write_text(board.snapshot.store.root / name, text)


def _overall(board: Board) -> list[Table]:
    return [leaderboard_table(board)] if board.common else []


def _per_dataset(board: Board) -> list[Table]:
    return [leaderboard_table(board, name) for name in board.scopes if name is not None]


def _by_dataset(board: Board) -> pd.DataFrame:
    frames = {name: board.leaderboard(name) for name in board.datasets} or {"": board.leaderboard()}
    return pd.concat(frames, names=["dataset"]).reset_index("dataset").reset_index(drop=True)


def _notes(board: Board) -> list[str]:
    return board.notes if board.results else [*board.notes, EMPTY]


def _as_text(tables: list[Table], notes: list[str]) -> str:
    """Each footnote comes once, at the end."""
    footnotes = dict.fromkeys(note for table in tables for note in table.notes)
    lines = [" ".join(legend(tables, "* Best mean.")), *footnotes, *notes]
    return _joined([*map(as_text, tables), "\n".join(wrapped(line) for line in lines if line)])


def _as_markdown(tables: list[Table], notes: list[str]) -> str:
    return _joined([*map(as_markdown, tables), f"## Notes\n\n{bullets(notes)}" if notes else ""])


def _as_latex(tables: list[Table], notes: list[str]) -> str:
    noted = [replace(table, notes=table.notes + notes) for table in tables[:1]] + tables[1:]
    return _joined([LATEX_NEEDS, *map(as_latex, noted)])


def _joined(parts: list[str]) -> str:
    return "\n\n".join(part for part in parts if part) + "\n"

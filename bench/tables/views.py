"""Renders a board for the terminal, and writes the tables of a study's folder."""

from dataclasses import replace

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.leaderboard.board import VERDICTS, Board
from synthboard.leaderboard.standings import Standings
from synthboard.leaderboard.wording import sentence
from synthboard.store.files import write_text
from synthboard.tables.formats import (
    Table,
    as_csv,
    as_json,
    as_markdown,
    as_text,
    bullets,
    legend,
    wrapped,
)
from synthboard.tables.latex import as_latex
from synthboard.tables.leaderboard_table import leaderboard_table, title_for
from synthboard.tables.measure_grid import MeasureGrid
from synthboard.tables.measure_tables import measure_tables
from synthboard.tables.methods import methods_markdown
from synthboard.tables.spec import DEFAULT_CONFIG, TableSpec
from synthboard.tables.standings import standings_tables
from synthboard.tables.unranked import unranked_tables
from synthboard.tables.variants import on_shared_datasets, variant_groups

FORMATS = ("text", "md", "tex", "csv", "json")
FRAME_WRITERS = {"csv": as_csv, "json": as_json}
LATEX_NEEDS = r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to the line."
EMPTY = "The study has no cells yet."
IMPORTED = "The reasons for the marks and zeros of other studies' entrants are in leaderboard.md."


def render(
    board: Board, format: str = "text", metric: str | None = None, table: TableSpec | None = None
) -> str:
    """Renders the leaderboards, or what `table` shows, or one metric or pillar across datasets."""
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    spec = table or TableSpec.from_config("", DEFAULT_CONFIG, [metric] if metric else [])
    if spec.measures and board.results:
        grids = [MeasureGrid(each, spec) for each in _boards(board, spec)]
        if format in FRAME_WRITERS:
            return FRAME_WRITERS[format](_concatenated([grid.frame() for grid in grids]))
        tables = [table for grid in grids for table in measure_tables(grid, format == "text")]
        notes = list(dict.fromkeys(note for grid in grids for note in grid.board.notes))
    elif format in FRAME_WRITERS:
        frame = board.leaderboard() if board.scope.results else _by_dataset(board)
        return FRAME_WRITERS[format](frame)
    else:
        # A terminal has no room to repeat, for each dataset, what was said of the entrants overall.
        covered = format == "text" and len(board.scope.results) == len(board.results)
        per_dataset = [replace(t, remarks=[]) if covered else t for t in _per_dataset(board)]
        tables, notes = _with_caption(board, _overall(board) + per_dataset, spec), _notes(board)
    if format == "tex":
        return _as_latex(_with_latex_labels(tables, spec.label), notes, spec.notes, spec.wide)
    return _as_text(tables, notes) if format == "text" else _as_markdown(tables, notes)


def render_briefly(board: Board) -> tuple[str, bool]:
    """Returns the overall ranking for the end of a run, and whether more tables were left out."""
    several = len(board.datasets) > 1
    if not board.scope.results or not (several or board.scopes == [None]):
        return render(board), False
    notes = _notes(board)
    if any(result.cell.source for result in board.scope.results):
        notes = [*notes, IMPORTED]
    return _as_text(_overall(board, brief=True), notes), several


def _boards(board: Board, spec: TableSpec) -> list[Board]:
    """Returns the board, or one for each generator whose variants the table compares."""
    if not spec.variants:
        return [board]
    cells = board.snapshot.cells
    groups = [cells] if spec.naming.entrants else variant_groups(cells, spec.variants)
    return [board.with_cells(on_shared_datasets(own)) for own in groups]


def _concatenated(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """A setting that only some of the generators have is empty for the others."""
    names = list(dict.fromkeys(name for frame in frames for name in frame if name not in VERDICTS))
    whole = [frame.reindex(columns=[*names, *VERDICTS], fill_value="") for frame in frames]
    return pd.concat(whole, ignore_index=True)


def _with_caption(board: Board, tables: list[Table], spec: TableSpec) -> list[Table]:
    """The user's caption goes before the first table's own title."""
    if tables and spec.caption:
        own = tables[0].title.removeprefix(title_for(board, ""))
        tables[0] = replace(tables[0], title=title_for(board, f"{sentence(spec.caption)} {own}"))
    return tables


def _with_latex_labels(tables: list[Table], label: str) -> list[Table]:
    """The first has the label itself, and the others have -2, -3 and so on after it."""
    if not label:
        return tables
    labels = [label, *(f"{label}-{number}" for number in range(2, len(tables) + 1))]
    return [replace(table, latex_label=labels[index]) for index, table in enumerate(tables)]


def write_views(board: Board) -> None:
    per_dataset = [leaderboard_table(board, name) for name in board.datasets]
    standings, overall = Standings(board), _overall(board)
    views = {
        "leaderboard": (board.leaderboard(), overall or per_dataset),
        "leaderboard.datasets": (_by_dataset(board), per_dataset),
        "leaderboard.standings": (standings.frame, standings_tables(standings)),
    }
    shown = [t for name, t in zip(board.datasets, per_dataset, strict=True) if name in board.scopes]
    everything = overall + standings_tables(standings) + shown
    files = {
        "cells.csv": as_csv(board.cells()),
        "scores.csv": as_csv(board.scores()),
        "leaderboard.md": _as_markdown(everything, _notes(board)),
        "methods.md": methods_markdown(board),
    }
    for stem, (frame, tables) in views.items():
        files[f"{stem}.tex"] = _as_latex(tables, _notes(board))
        files |= {f"{stem}.{suffix}": write(frame) for suffix, write in FRAME_WRITERS.items()}
    for name, text in files.items():
        write_text(board.snapshot.store.root / name, text)


def _overall(board: Board, brief: bool = False) -> list[Table]:
    if not board.scope.results:
        return []
    return [leaderboard_table(board, brief=brief), *unranked_tables(board)]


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
    lines = [" ".join(legend(tables, "* Best mean.", "+ Second best.")), *footnotes, *notes]
    return _joined([*map(as_text, tables), "\n".join(wrapped(line) for line in lines if line)])


def _as_markdown(tables: list[Table], notes: list[str]) -> str:
    return _joined([*map(as_markdown, tables), f"## Notes\n\n{bullets(notes)}" if notes else ""])


def _as_latex(
    tables: list[Table], notes: list[str], with_notes: bool = True, wide: bool = False
) -> str:
    noted = [replace(table, notes=table.notes + notes) for table in tables[:1]] + tables[1:]
    return _joined([LATEX_NEEDS, *(as_latex(table, with_notes, wide) for table in noted)])


def _joined(parts: list[str]) -> str:
    return "\n\n".join(part for part in parts if part) + "\n"

"""Narrows a study to the datasets and entrants that a user names."""

from collections.abc import Sequence
from dataclasses import replace

from synthboard.curation.labels import resolve_label
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.names import NamingChoices
from synthboard.store.records import Cell
from synthboard.tables.spec import TableSpec
from synthboard.tables.views import render


def printed(
    board: Board, spec: TableSpec, format: str, datasets: Sequence[str], entrants: Sequence[str]
) -> str:
    """A table as text. `datasets` and `entrants`, if given, replace those that it lists."""
    chosen = NamingChoices(entrants=list(entrants), datasets=list(datasets)).over(spec.naming)
    board = narrowed(board, chosen.datasets, chosen.entrants)
    return render(
        board, format, table=replace(spec, entrants=chosen.entrants, datasets=chosen.datasets)
    )


def narrowed(board: Board, datasets: Sequence[str], entrants: Sequence[str]) -> Board:
    if not datasets and not entrants:
        return board
    return board.with_cells(selected(board.snapshot.cells, datasets, entrants), bool(datasets))


def selected(cells: list[Cell], datasets: Sequence[str], entrants: Sequence[str]) -> list[Cell]:
    for field, chosen in (("dataset", datasets), ("generator", entrants)):
        labels = sorted({getattr(cell, field) for cell in cells})
        meant = {resolve_label(field, name, labels) for name in chosen}
        cells = [cell for cell in cells if not meant or getattr(cell, field) in meant]
    return cells

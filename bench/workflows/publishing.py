"""Writes the files beside `private/`, so that tables, report and figures always agree."""

from dataclasses import dataclass
from pathlib import Path

from synthboard.leaderboard.board import Board
from synthboard.store.files import file_digest
from synthboard.store.folder import Store
from synthboard.store.snapshot import take_snapshot
from synthboard.tables.views import write_views
from synthboard.weighting.scheme import Weighting

# Between them, these show every number and note that the report does.
COMPARED_FILES = ("cells.csv", "scores.csv", "leaderboard.md")


@dataclass(frozen=True)
class PublishedTables:
    """The tables that were just written, to which a matching report can be added."""

    board: Board
    digests: list[str | None]

    def add_report(self) -> Path:
        """Writes the report, unless another run has since written newer tables."""
        from synthboard.report.build import write_report

        store = self.board.snapshot.store
        with store.lock("views"):
            if _digests(store) == self.digests:
                write_report(self.board)
        return store.root / "report.html"


def publish_tables(store: Store, weighting: Weighting) -> PublishedTables:
    """Writes the study's tables. If their numbers changed, it removes the old report."""
    store.create()
    # Of two runs that end together, the one that writes last has seen the other's cells.
    with store.lock("views"):
        board, before = Board(take_snapshot(store), weighting), _digests(store)
        try:
            write_views(board)
        finally:
            if (after := _digests(store)) != before:
                remove_report(store.root)
    return PublishedTables(board, after)


def _digests(store: Store) -> list[str | None]:
    return [file_digest(store.root / name) for name in COMPARED_FILES]


def remove_report(root: Path) -> None:
    (root / "report.html").unlink(missing_ok=True)
    if (root / "figures").is_dir():
        from synthboard.report.build import FIGURES

        for name in (f"{figure}.{suffix}" for figure in FIGURES for suffix in ("pdf", "png")):
            (root / "figures" / name).unlink(missing_ok=True)

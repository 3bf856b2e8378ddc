"""`synthboard.open_study`: a study's tables, samples and report from Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from synthboard.api.curation import Curation, republish_audits
from synthboard.common.errors import InputError, unknown_name
from synthboard.leaderboard.board import Board
from synthboard.store import frames
from synthboard.store.folder import Store
from synthboard.store.records import Cell
from synthboard.store.snapshot import take_snapshot
from synthboard.tabular.exchange import as_written
from synthboard.workflows.selecting import printed, selected
from synthboard.workflows.stored_study import board_and_table, board_of, republish, rescore

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Study(Curation):
    """A study's tables, samples and report. `run` and `open_study` return one.

    Each call reads the folder anew, so it also works while a sweep is going. A method's `weighting`
    is the name of a scheme; without it, that of the last `run`, `score` or `rescore` is used.

    >>> study = synthboard.run("dataset=penguins generator=cart report=false", "study")
    >>> study.samples("penguins", "cart").shape
    (275, 8)
    """

    def leaderboard(self, weighting: str | None = None, dataset: str | None = None) -> pd.DataFrame:
        """A row for each entrant, best first: overall, or on one `dataset`."""
        return self._board(weighting).leaderboard(dataset)

    def cells(self, weighting: str | None = None) -> pd.DataFrame:
        """A row for each dataset, entrant and seed, with its pillars, composite and costs."""
        return self._board(weighting).cells()

    def scores(self) -> pd.DataFrame:
        """A row for each cell and metric, with its value and its score from 0 to 1."""
        return self._board(None).scores()

    def table(
        self,
        format: str = "md",
        metric: str | Sequence[str] | None = None,
        weighting: str | None = None,
        datasets: Sequence[str] = (),
        entrants: Sequence[str] = (),
        table: str | Sequence[str] | None = None,
        **keys: Any,
    ) -> str:
        """The text that `synthboard leaderboard` prints with the same flags.

        `table` names a config in conf/table, and `keys` change its keys, such as `caption`.
        """
        metrics = [metric] if isinstance(metric, str) else list(metric or ())
        overrides = _overrides(weighting, table)
        board, spec = board_and_table(self._store, overrides, self.config_dir, metrics, keys)
        return printed(board, spec, format, datasets, entrants)

    def plot(
        self,
        metric: str | Sequence[str] | None = None,
        against: str | None = None,
        *,
        weighting: str | None = None,
        table: str | None = None,
        **flags: Any,
    ) -> "Figure":
        """What `synthboard plot` draws, with its flags as keywords. Only `out` writes a file."""
        from synthboard.workflows.plotting import PlotRequest, plot

        overrides = _overrides(weighting, table)
        return plot(self._store, PlotRequest(metric, against, **flags), overrides, self.config_dir)

    def report(
        self, weighting: str | None = None, table: str | Sequence[str] | None = None
    ) -> Path:
        """Writes the HTML report, and returns its path. It rewrites the tables too, so that they
        agree, and the study keeps the display names of `table`.
        """
        return reported(self._store, _overrides(weighting, table), self.config_dir)

    def rescore(self, weighting: str | None = None) -> None:
        """Renews every score from the stored samples, as `synthboard rescore` does."""
        rescore(self._store, _overrides(weighting), self.config_dir).add_report()

    def samples(
        self, dataset: str, generator: str, seed: int = 0
    ) -> pd.DataFrame | dict[str, pd.DataFrame]:
        """A cell's synthetic rows; for related tables, by table name."""
        made = frames.load_samples(self._store, self._cell(dataset, generator, seed))
        tables = {name: as_written(table) for name, table in made.tables.items()}
        return tables if made.is_related else tables[made.root]

    def details(
        self, dataset: str, generator: str, metric: str, seed: int = 0
    ) -> pd.DataFrame | None:
        """A metric's table by column, pair or attack."""
        cell = self._cell(dataset, generator, seed)
        if metric not in cell.scores:
            raise unknown_name("scored metric", metric, cell.scores)
        return frames.load_details(self._store, cell, metric)

    def _board(self, weighting: str | None) -> Board:
        return board_of(self._store, _overrides(weighting), self.config_dir)

    def _cell(self, dataset: str, generator: str, seed: int) -> Cell:
        cells = selected(take_snapshot(self._store).cells, [dataset], [generator])
        by_seed = {cell.seed: cell for cell in cells}
        if seed not in by_seed:
            raise unknown_name("seed", str(seed), map(str, by_seed))
        cell = by_seed[seed]
        if not cell.has_rows:
            raise InputError(f"{cell.title} came from {cell.source} with its scores alone.")
        if cell.generation is None:
            raise InputError(f"{cell.title} has no samples. {cell.cause or cell.error}")
        return cell


def open_study(path: Path | str, config_dir: Path | str | None = None) -> Study:
    """Opens the study in the folder `path`. `config_dir` has more configs, beside ./conf.

    >>> _ = synthboard.run("dataset=penguins generator=cart report=false", "study")
    >>> synthboard.open_study("study").leaderboard()["generator"].tolist()
    ['cart']
    """
    return Study(Store.open(path).root, config_dir)


def reported(store: Store, overrides: Sequence[str], config_dir: Path | str | None) -> Path:
    published = republish(store, overrides, config_dir)
    republish_audits(store)
    return published.add_report()


def _overrides(weighting: str | None, table: str | Sequence[str] | None = None) -> list[str]:
    tables = table if table is None or isinstance(table, str) else f"[{','.join(table)}]"
    chosen = {"weighting": weighting, "table": tables}
    return [f"{group}={name}" for group, name in chosen.items() if name is not None]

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
    """Each call reads the folder anew, so it also works while a sweep is going.

    `weighting` is a scheme's name; without it, that of the last `run`, `score` or `rescore`.
    """

    def leaderboard(self, weighting: str | None = None, dataset: str | None = None) -> pd.DataFrame:
        return self._board(weighting).leaderboard(dataset)

    def cells(self, weighting: str | None = None) -> pd.DataFrame:
        return self._board(weighting).cells()

    def scores(self) -> pd.DataFrame:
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
        """What `synthboard leaderboard` prints. `keys` are a table's, such as `caption`."""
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
        """Rewrites the tables too, so that the folder tells one story. It keeps `table`'s names."""
        return reported(self._store, _overrides(weighting, table), self.config_dir)

    def rescore(self, weighting: str | None = None) -> None:
        """Does what `synthboard rescore` does."""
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
        for cell in (cell for cell in cells if cell.seed == seed):
            if not cell.has_rows:
                raise InputError(f"{cell.title} came from {cell.source} with its scores alone.")
            if cell.generation is None:
                raise InputError(f"{cell.title} has no samples. {cell.cause or cell.error}")
            return cell
        raise unknown_name("seed", str(seed), [str(cell.seed) for cell in cells])


def open_study(path: Path | str, config_dir: Path | str | None = None) -> Study:
    return Study(Store.open(path).root, config_dir)


def reported(store: Store, overrides: Sequence[str], config_dir: Path | str | None) -> Path:
    published = republish(store, overrides, config_dir)
    republish_audits(store)
    return published.add_report()


def _overrides(weighting: str | None, table: str | Sequence[str] | None = None) -> list[str]:
    tables = table if table is None or isinstance(table, str) else f"[{','.join(table)}]"
    chosen = {"weighting": weighting, "table": tables}
    return [f"{group}={name}" for group, name in chosen.items() if name is not None]

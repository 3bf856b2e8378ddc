"""What `synthboard plot` and `Study.plot` are asked for, checked and drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from synthboard.common.errors import InputError, unknown_name
from synthboard.common.terminal import tell
from synthboard.figures.curves.plot import BANDS, CurvePlot, PlotOptions
from synthboard.figures.curves.series import Measure, curves_of
from synthboard.figures.style import PaperFigure
from synthboard.leaderboard.board import COSTS, Board
from synthboard.leaderboard.results import SUMMARIES
from synthboard.report.distribution_plot import DistributionPlot, distribution_plot
from synthboard.store.files import bytes_digest, file_digest
from synthboard.store.folder import Store
from synthboard.store.outputs import Outputs
from synthboard.store.records import REPORTED
from synthboard.tables.formats import as_csv
from synthboard.workflows.selecting import narrowed
from synthboard.workflows.stored_study import board_of

SUFFIXES = (".pdf", ".png", ".svg", ".csv")
NARROWEST, WIDEST = 2.0, 20.0
FOR_COLUMNS = ("column", "seed")
FOR_BOTH = ("datasets", "entrants", "width", "out", "force")


@dataclass(frozen=True)
class PlotRequest:
    """Each field is a flag of the command."""

    metric: str | Sequence[str] | None = None
    against: str | None = None
    along: str | None = None
    score: bool = False
    average: bool = False
    band: str | None = None
    xscale: str | None = None
    xlabel: str | None = None
    ylabel: str | Sequence[str] | None = None
    column: str | None = None
    seed: int | None = None
    datasets: str | Sequence[str] | None = None
    entrants: str | Sequence[str] | None = None
    width: float | None = None
    out: str | Path | Sequence[str | Path] | None = None
    force: bool = False

    def __post_init__(self) -> None:
        if (self.against is None) == (self.column is None):
            raise InputError(
                "Give either --against, for a curve, as in `--metric utility --against "
                "split.train_rows`, or --column, for a distribution."
            )
        given = [f.name for f in fields(self) if getattr(self, f.name) is not f.default]
        for name in given:
            if name not in FOR_BOTH and (name in FOR_COLUMNS) != (self.column is not None):
                kind = "--against" if self.column is None else "--column"
                raise InputError(f"--{name} has no meaning with {kind}.")
        for name, valid in {"band": list(BANDS), "xscale": ["linear", "log"]}.items():
            if getattr(self, name) not in (None, *valid):
                raise unknown_name(name, getattr(self, name), valid)
        if self.width is not None and not NARROWEST <= self.width <= WIDEST:
            raise InputError(f"--width is in inches, from {NARROWEST:g} to {WIDEST:g}.")
        if len(_several(self.ylabel)) > len(self.metrics):
            raise InputError("There are more of --ylabel than of --metric.")
        for path in self.paths:
            if path.suffix.lower() not in SUFFIXES:
                raise InputError(f"{path}: a plot's file ends in {', '.join(SUFFIXES)}.")

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(_several(self.metric))) or ["composite"]

    @property
    def paths(self) -> list[Path]:
        return [Path(name) for name in _several(self.out)]


def plot(
    store: Store, request: PlotRequest, overrides: Sequence[str], config_dir: Path | str | None
) -> PaperFigure:
    """Writes the files that were asked for, and tells what it left out."""
    unscored = [name for name in request.metrics if name not in (*SUMMARIES, *COSTS, *REPORTED)]
    board = board_of(store, overrides, config_dir, unscored)
    if not board.results:
        raise InputError(" ".join(["The study has no cells yet.", *board.snapshot.notes]))
    drawn = _drawn(board, request)
    figure = drawn.figure()
    for note in [*board.snapshot.notes, *drawn.notes]:
        tell(note)
    contents = {
        path: as_csv(drawn.frame()).encode()
        if path.suffix.lower() == ".csv"
        else figure.as_bytes(path.suffix)
        for path in request.paths
    }
    _write(store, contents, request.force)
    return figure


def _write(store: Store, contents: dict[Path, bytes], force: bool) -> None:
    """A study may draw over its own plots, but not over one that was edited since."""
    digests = set(map(bytes_digest, contents.values()))

    def is_own(path: Path) -> bool:
        return store.has_written(path) or file_digest(path) in digests

    with Outputs(contents, study=store, is_own=is_own).writing(force) as scratch:
        for path, content in contents.items():
            scratch[path].write_bytes(content)
            store.note_output(bytes_digest(content))


def _drawn(board: Board, asked: PlotRequest) -> CurvePlot | DistributionPlot:
    datasets, entrants = _several(asked.datasets), _several(asked.entrants)
    if asked.against is None:
        chosen = narrowed(board, datasets, entrants)
        return distribution_plot(chosen, str(asked.column), asked.seed, asked.width)
    curves = curves_of(
        board, asked.against, asked.along, datasets, entrants, asked.score, asked.average
    )
    labels = _several(asked.ylabel)
    options = PlotOptions(asked.band or "sd", asked.xscale, asked.width, asked.xlabel, labels)
    return CurvePlot(curves, [Measure(name, asked.score) for name in asked.metrics], options)


def _several(given: str | Path | Sequence[str | Path] | None) -> list[str]:
    return [str(each) for each in ([given] if isinstance(given, str | Path) else given or [])]

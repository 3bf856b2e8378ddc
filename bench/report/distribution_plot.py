"""Plots one column of the real rows beside each entrant's, from the report's pooled shares."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from synthboard.common.errors import InputError, unknown_name
from synthboard.figures.style import (
    COLOURS,
    COLUMN_WIDTH,
    FONT_SIZE,
    PAGE_WIDTH,
    PaperFigure,
    paper_style,
    text_height,
    text_width,
    wrap_text,
)
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.results import grouped
from synthboard.leaderboard.wording import listed
from synthboard.report.profile import distribution
from synthboard.store.frames import load_dataset, load_samples
from synthboard.store.records import Cell
from synthboard.tabular.config import is_published
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.people.counting import MIN_PEOPLE
from synthboard.tabular.schema import MODELLED_KINDS

REAL_COLOUR = "#C9C9C9"
PANEL_WIDTH = 1.25


@dataclass(frozen=True)
class DistributionPlot:
    title: str
    seed: int
    # Each group's share of the real rows, and of each entrant's, by the group's label.
    real: "pd.Series[float]"
    entrants: pd.DataFrame
    # The texts between the bins of a histogram; None for bars.
    edges: list[str] | None
    width: float | None
    notes: list[str]

    def frame(self) -> pd.DataFrame:
        shares = pd.concat([self.real.rename("(real)"), self.entrants], axis=1)
        long = shares.rename_axis(index="group", columns="entrant").unstack()
        return long.rename("share").reset_index()

    @paper_style()
    def figure(self) -> PaperFigure:
        count, is_histogram = self.entrants.shape[1], self.edges is not None
        width = self.width or (COLUMN_WIDTH if count <= 4 else PAGE_WIDTH)
        columns = min(max(int(width / PANEL_WIDTH), 1), count)
        rows = math.ceil(count / columns)
        columns = math.ceil(count / rows)
        groups = [wrap_text(label, 1.1) for label in self.real.index]
        room = (width - (0.5 if is_histogram else 1.2)) / columns
        titles = [wrap_text(name, room, FONT_SIZE) for name in self.entrants]
        tallest = max(text_height([label]) for label in groups)
        height = 0.85 if is_histogram else max(tallest * len(groups), 0.4)
        height += 0.15 + max(text_height([title]) for title in titles)
        footnote = (
            f"Grey: training rows of seed {self.seed}. "
            f"Groups of under {MIN_PEOPLE} people are pooled."
        )
        figure = PaperFigure(width, rows * height + 0.4, footnote)
        figure.suptitle(wrap_text(self.title, width, FONT_SIZE))
        for number, (name, title) in enumerate(zip(self.entrants, titles, strict=True)):
            axes = figure.add_subplot(rows, columns, number + 1, title=title)
            if is_histogram:
                self._histogram(axes, self.entrants[name], room)
            else:
                self._bars(axes, self.entrants[name], groups)
            axes.tick_params(labelleft=number % columns == 0)
        figure.fix_layout()
        return figure

    def _histogram(self, axes: Axes, shares: "pd.Series[float]", room: float) -> None:
        """The outer bins are open, and missing values stand apart after them."""
        assert self.edges is not None
        bins = len(self.edges) + 1
        places = np.arange(len(shares)) + 0.5 + (np.arange(len(shares)) >= bins)
        axes.bar(places, self.real, width=1, color=REAL_COLOUR)
        axes.stairs(shares.iloc[:bins], range(bins + 1), color=COLOURS[0], linewidth=0.9)
        axes.bar(places[bins:], shares.iloc[bins:], 1, fill=False, ec=COLOURS[0], lw=0.9)
        span = places[-1] + 0.5
        # How many bins a tick's text covers.
        step = math.ceil((max(map(text_width, [*self.edges, "n/a"])) + 0.1) / room * span)
        ticks = {place + 1.0: text for place, text in list(enumerate(self.edges))[::step]}
        if len(shares) > bins:
            ticks = {p: text for p, text in ticks.items() if places[-1] - p >= step}
            ticks[places[-1]] = "n/a"
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(xlim=(0, span + 0.1), ylim=(0, self._axis_top))
        _show_percentages(axes.yaxis)

    def _bars(self, axes: Axes, shares: "pd.Series[float]", groups: list[str]) -> None:
        places = range(len(groups))
        axes.barh(places, self.real, height=0.84, color=REAL_COLOUR)
        axes.barh(places, shares, height=0.36, color=COLOURS[0])
        axes.set_yticks(places, groups)
        axes.tick_params(left=False)
        axes.set(xlim=(0, self._axis_top), ylim=(len(groups) - 0.5, -0.5))
        _show_percentages(axes.xaxis)

    @property
    def _axis_top(self) -> float:
        return 1.05 * float(max(self.real.max(), self.entrants.max().max())) or 1.0


def distribution_plot(
    board: Board, column: str, seed: int | None = None, width: float | None = None
) -> DistributionPlot:
    """Uses one seed, since shares over several would count each person several times."""
    if len(board.datasets) != 1:
        raise InputError(
            f"A column is of one dataset. Choose one with --datasets: {', '.join(board.datasets)}."
        )
    ((dataset, results),) = board.datasets.items()
    cells = _cells_of_one_split([result.cell for result in results], seed)
    store, first = board.snapshot.store, next(iter(cells.values()))
    real = load_dataset(store.split_folder(first.split_key, "train"))
    table, name = _find_column(real, column)
    everyone = board.names.entrants_in_order(board.ranking(dataset).order)
    charts, published = {}, is_published(first.config.dataset)
    for label in everyone:
        if label in cells:
            samples = load_samples(store, cells[label])
            charts[board.names.entrant(label)] = distribution(real, samples, name, table, published)
    # The groups come from the real rows. Only a last one, for what those lack, may be added.
    fullest = max(charts.values(), key=lambda chart: len(chart["labels"]))
    labels = fullest["labels"]
    shares = {
        shown: np.pad(chart["synthetic"], (0, len(labels) - len(chart["labels"])))
        for shown, chart in charts.items()
    }
    absent = [board.names.entrant(label) for label in everyone if label not in cells]
    notes = [f"Left out {listed(absent)}: no samples here for seed {first.seed}."] if absent else []
    return DistributionPlot(
        f"{column} in {board.names.place(dataset)}",
        first.seed,
        pd.Series(fullest["real"], labels),
        pd.DataFrame(shares, labels),
        fullest["edges"] or None,
        width,
        notes,
    )


def _cells_of_one_split(cells: list[Cell], seed: int | None) -> dict[str, Cell]:
    """Returns each entrant's cell on the split of `seed`, or the one that most entrants have."""
    sampled = [cell for cell in cells if cell.generation and cell.has_rows]
    if not sampled:
        raise InputError("No entrant has samples in this study. A shared study holds no rows.")
    splits = grouped(sampled, lambda cell: (cell.seed, cell.split_key))
    chosen = [key for key in sorted(splits) if seed in (None, key[0])]
    if not chosen:
        raise unknown_name("seed", str(seed), map(str, sorted({cell.seed for cell in sampled})))
    return {cell.generator: cell for cell in max((splits[key] for key in chosen), key=len)}


def _find_column(real: Dataset, column: str) -> tuple[str, str]:
    """Returns the table and the column's name. Outside the root table, users type TABLE.COLUMN."""
    known = {
        (name if table == real.root else f"{table}.{name}"): (table, name)
        for table in reversed(real.owned())
        for name in real.tables[table].schema.columns
    }
    if column not in known:
        raise unknown_name("column", column, known)
    table, name = known[column]
    kind = real.tables[table].schema.columns[name]
    if kind not in MODELLED_KINDS:
        raise InputError(f"'{column}' is of kind {kind}, which is neither modelled nor shown.")
    return table, name


def _show_percentages(axis: Axis) -> None:
    axis.set_major_locator(ticker.MaxNLocator(3, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")

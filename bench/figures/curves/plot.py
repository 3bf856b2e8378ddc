"""A figure of curves: its panels, their titles, and its key."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import pandas as pd
from matplotlib.axes import Axes

from synthboard.common.errors import InputError
from synthboard.figures.curves import panels
from synthboard.figures.curves.lines import POINT_COLUMNS, Line, line_of
from synthboard.figures.curves.series import Curves, Measure, is_trade_off
from synthboard.figures.labelling import EndLabels
from synthboard.figures.style import (
    COLUMN,
    PAGE,
    TEXT,
    PaperFigure,
    fitted,
    inches,
    key_to,
    looks_of,
    marked,
    paper_style,
)
from synthboard.leaderboard.board import COSTS
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import SUMMARIES, Result
from synthboard.store.records import REPORTED

BANDS = {"sd": "± one standard deviation", "ci": "95% confidence interval"}
TITLES = {
    "split.train_rows": "Training rows",
    "rows": "Synthetic rows",
    "generator.epsilon": "ε, as configured",
    "epsilon": "Privacy budget ε",
    "epsilon_spent": "ε spent",
    "fit_seconds": "Seconds to fit",
    "sample_seconds": "Seconds to sample",
    "score_seconds": "Seconds to score",
    "peak_memory_mb": "Peak memory (MB)",
}
MOST_PANELS = 24


@dataclass(frozen=True)
class Options:
    band: str = "sd"
    # `linear` or `log`; unset, whichever spreads the points more evenly.
    xscale: str | None = None
    width: float | None = None
    xlabel: str | None = None
    # One for each measure.
    ylabels: Sequence[str] = ()


class CurvePlot:
    """A panel for each measure on each dataset."""

    def __init__(self, curves: Curves, measures: Sequence[Measure], options: Options) -> None:
        self.curves, self.measures, self.options = curves, measures, options
        everyone = {c.name: c.reference for panel in curves.panels.values() for c in panel}
        looks = looks_of(everyone)
        self.notes = list(curves.notes)
        self._panels: dict[tuple[Measure, str], list[Line]] = {}
        for measure, (title, own) in product(measures, curves.panels.items()):
            lines = [line_of(c, looks[c.name], measure, curves.across, options.band) for c in own]
            if absent := [line.curve.name for line in lines if line.points.empty]:
                self.notes.append(f"No {measure.name} to draw on {title} for {', '.join(absent)}.")
            if any(not line.is_level for line in lines):
                self._panels[measure, title] = [line for line in lines if len(line.points)]
        if not self._panels:
            raise InputError(" ".join(["There is nothing to draw.", *self.notes]))

    def frame(self) -> pd.DataFrame:
        rows = [
            [title, measure.name, line.curve.name, *point]
            for (measure, title), lines in self._panels.items()
            for line in lines
            for point in line.points.to_numpy(object)
        ]
        frame = pd.DataFrame(rows, columns=["dataset", "metric", "entrant", *POINT_COLUMNS])
        return frame if self.curves.across else frame.drop(columns=["x", "x_low", "x_high"])

    def figure(self) -> PaperFigure:
        if len(self._panels) > MOST_PANELS:
            raise InputError(
                f"{len(self._panels)} panels don't fit a page, which holds {MOST_PANELS}. Choose "
                "--datasets, or --average them."
            )
        with paper_style():
            return self._figure()

    def _figure(self) -> PaperFigure:
        width = self.options.width or (COLUMN if len(self._panels) == 1 else PAGE)
        columns = min(max(round(width / 3), 1), len(self._panels))
        rows, panel_width = math.ceil(len(self._panels) / columns), width / columns
        names = [self._names(lines, panel_width) for lines in self._panels.values()]
        height = max(0.68 * min(panel_width, 4), 0.65 + max(map(inches, names)))
        figure = PaperFigure(width, rows * height, self._key())
        across, scale = self.curves.across, self.options.xscale
        # Names can only be placed once the layout is settled.
        labellers: list[Callable[[], None]] = []
        for number, ((measure, title), lines) in enumerate(self._panels.items()):
            axes, own = figure.add_subplot(rows, columns, number + 1), names[number]
            self._titles(axes, measure, title, lines, (panel_width - 0.6, height - 0.4))
            if across and is_trade_off(across):
                panels.draw_trade_offs(axes, lines, across, scale)
                setting = self.curves.setting
                labellers.append(partial(panels.label_trade_offs, axes, lines, own, setting))
            else:
                labellers.append(EndLabels(axes, panels.draw_bands(axes, lines, own, scale)).spread)
            panels.vertical_axis(axes, lines, measure)
        figure.settle()
        for label in labellers:
            label()
        return figure

    def _names(self, lines: list[Line], width: float) -> list[str]:
        return [marked(line.curve.name, line.marks, 0.3 * width) for line in lines]

    def _key(self) -> str:
        lines = [line for own in self._panels.values() for line in own]
        seeds = sorted({n for line in lines for n in line.points["seeds"]})
        over = f"{seeds[0]}" if len(seeds) == 1 else f"{seeds[0]} to {seeds[-1]}"
        spread = f"Mean of {over} seeds, {'with its ' * (self.options.band == 'ci')}"
        key = ["One seed." if seeds == [1] else f"{spread}{BANDS[self.options.band]}."]
        if any(line.is_level for line in lines):
            lacks = self.curves.across.name if self.curves.across else self.curves.setting
            key.append(f"Dashed: has no {self.curves.naming.setting(lacks)}.")
        hollow = any(line.look.hollow and not line.is_level for line in lines)
        key += key_to((mark for line in lines for mark in line.marks), hollow)
        return " ".join([*key, *self.curves.remarks])

    def _titles(
        self, axes: Axes, measure: Measure, title: str, lines: list[Line], room: Sequence[float]
    ) -> None:
        results = [r for line in lines for r in line.results]
        across, setting = self.curves.across, self.curves.setting
        named = self.curves.naming.setting(setting, TITLES.get(setting, ""))
        x = _title(across, results) if across else named
        given = dict(zip(self.measures, self.options.ylabels, strict=False))
        axes.set_xlabel(fitted(self.options.xlabel or x, room[0], TEXT))
        axes.set_ylabel(fitted(given.get(measure) or _title(measure, results), room[1], TEXT))
        axes.set_title(fitted(title, room[0], TEXT))
        axes.grid()


def _title(measure: Measure, results: list[Result]) -> str:
    name = measure.name
    if name in (*COSTS, *REPORTED):
        return TITLES.get(name, name) + " ↓" * (name in COSTS)
    words = name.replace("_", " ").capitalize()
    if measure.is_share:
        return f"{words}{' score' * (name not in SUMMARIES)} ↑"
    ranking = Ranking(results, name)
    better = "↑" if ranking.higher_is_better else "↓"
    better = better if ranking.chance is None else f"→ {ranking.chance:.2g}"
    return f"{words} ({ranking.unit}) {better}" if ranking.unit else f"{words} {better}"

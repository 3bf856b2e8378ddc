"""A figure of curves: its panels, their titles, and its footnote."""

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
from synthboard.figures.curves.series import CurveSet, Measure, is_trade_off
from synthboard.figures.labelling import EndLabels
from synthboard.figures.style import (
    COLUMN_WIDTH,
    FONT_SIZE,
    PAGE_WIDTH,
    PaperFigure,
    marker_styles,
    marks_footnote,
    paper_style,
    text_height,
    with_marks,
    wrap_text,
)
from synthboard.leaderboard.board import COSTS
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import SUMMARIES, Result
from synthboard.store.records import REPORTED

BANDS = {"sd": "± one standard deviation", "ci": "with its 95% confidence interval"}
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
MAX_PANELS = 24


@dataclass(frozen=True)
class PlotOptions:
    band: str = "sd"
    # `linear` or `log`; unset, whichever spreads the points more evenly.
    xscale: str | None = None
    width: float | None = None
    xlabel: str | None = None
    # A label for each measure.
    ylabels: Sequence[str] = ()


class CurvePlot:
    """A panel for each measure on each dataset."""

    def __init__(self, curves: CurveSet, measures: Sequence[Measure], options: PlotOptions) -> None:
        self.curves, self.measures, self.options = curves, measures, options
        everyone = {c.name: c.reference for panel in curves.panels.values() for c in panel}
        styles = marker_styles(everyone)
        self.notes = list(curves.notes)
        self._panels: dict[tuple[Measure, str], list[Line]] = {}
        for measure, (title, own) in product(measures, curves.panels.items()):
            lines = [
                line_of(c, styles[c.name], measure, curves.x_measure, options.band) for c in own
            ]
            if absent := [line.curve.name for line in lines if line.points.empty]:
                self.notes.append(f"No {measure.name} to draw on {title} for {', '.join(absent)}.")
            if any(not line.is_horizontal for line in lines):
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
        return frame if self.curves.x_measure else frame.drop(columns=["x", "x_low", "x_high"])

    @paper_style()
    def figure(self) -> PaperFigure:
        if len(self._panels) > MAX_PANELS:
            raise InputError(
                f"{len(self._panels)} panels don't fit a page, which holds {MAX_PANELS}. Choose "
                "--datasets, or --average them."
            )
        width = self.options.width or (COLUMN_WIDTH if len(self._panels) == 1 else PAGE_WIDTH)
        columns = min(max(round(width / 3), 1), len(self._panels))
        rows, panel_width = math.ceil(len(self._panels) / columns), width / columns
        names = [
            [with_marks(line.curve.name, line.marks, 0.3 * panel_width) for line in lines]
            for lines in self._panels.values()
        ]
        height = max(0.68 * min(panel_width, 4), 0.65 + max(map(text_height, names)))
        figure = PaperFigure(width, rows * height, self._footnote())
        x_measure, scale = self.curves.x_measure, self.options.xscale
        # Names can only be placed once the layout is fixed.
        labellers: list[Callable[[], None]] = []
        for number, ((measure, title), lines) in enumerate(self._panels.items()):
            axes, own = figure.add_subplot(rows, columns, number + 1), names[number]
            self._set_titles(axes, measure, title, lines, (panel_width - 0.6, height - 0.4))
            if x_measure and is_trade_off(x_measure):
                panels.draw_trade_offs(axes, lines, x_measure, scale)
                setting = self.curves.setting
                labellers.append(partial(panels.label_trade_offs, axes, lines, own, setting))
            else:
                labellers.append(EndLabels(axes, panels.draw_bands(axes, lines, own, scale)).place)
            panels.vertical_axis(axes, lines, measure)
        figure.fix_layout()
        for label in labellers:
            label()
        return figure

    def _footnote(self) -> str:
        lines = [line for own in self._panels.values() for line in own]
        seeds = sorted({n for line in lines for n in line.points["seeds"]})
        over = f"{seeds[0]}" if len(seeds) == 1 else f"{seeds[0]} to {seeds[-1]}"
        band = BANDS[self.options.band]
        notes = ["One seed." if seeds == [1] else f"Mean of {over} seeds, {band}."]
        if any(line.is_horizontal for line in lines):
            lacks = self.curves.x_measure.name if self.curves.x_measure else self.curves.setting
            notes.append(f"Dashed: has no {self.curves.naming.setting(lacks)}.")
        hollow = any(line.style.hollow and not line.is_horizontal for line in lines)
        notes += marks_footnote((mark for line in lines for mark in line.marks), hollow)
        return " ".join([*notes, *self.curves.remarks])

    def _set_titles(
        self, axes: Axes, measure: Measure, title: str, lines: list[Line], room: Sequence[float]
    ) -> None:
        results = [r for line in lines for r in line.results]
        x_measure, setting = self.curves.x_measure, self.curves.setting
        named = self.curves.naming.setting(setting, TITLES.get(setting, ""))
        x = _axis_title(x_measure, results) if x_measure else named
        given = dict(zip(self.measures, self.options.ylabels, strict=False))
        axes.set_xlabel(wrap_text(self.options.xlabel or x, room[0], FONT_SIZE))
        y = given.get(measure) or _axis_title(measure, results)
        axes.set_ylabel(wrap_text(y, room[1], FONT_SIZE))
        axes.set_title(wrap_text(title, room[0], FONT_SIZE))
        axes.grid()


def _axis_title(measure: Measure, results: list[Result]) -> str:
    name = measure.name
    if name in COSTS:
        return f"{TITLES.get(name, name)} ↓"
    if name in REPORTED:
        return TITLES.get(name, name)
    words = name.replace("_", " ").capitalize()
    if measure.is_share:
        return f"{words} ↑" if name in SUMMARIES else f"{words} score ↑"
    ranking = Ranking(results, name)
    better = "↑" if ranking.higher_is_better else "↓"
    better = better if ranking.chance is None else f"→ {ranking.chance:.2g}"
    return f"{words} ({ranking.unit}) {better}" if ranking.unit else f"{words} {better}"

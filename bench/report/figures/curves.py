"""Draws measures against a setting, or against another measure, with bands over seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from synthboard.common.errors import InputError
from synthboard.leaderboard.board import COSTS
from synthboard.leaderboard.cell_settings import REPORTED, as_typed
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import SUMMARIES, Result
from synthboard.report.figures import axis
from synthboard.report.figures.labelling import EndLabels, Label, label_points
from synthboard.report.figures.series import Curve, Curves, Measure, in_order, is_number
from synthboard.report.figures.style import (
    COLUMN,
    OTHER_MACHINE,
    PAGE,
    TEXT,
    Look,
    PaperFigure,
    fitted,
    inches,
    key_to,
    looks_of,
    marked,
    paper_style,
)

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
COLUMNS = ["dataset", "metric", "entrant", "setting", "x", "x_low", "x_high", "y", "low", "high"]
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


@dataclass(frozen=True)
class _Line:
    curve: Curve
    look: Look
    marks: list[str]
    # A row for each point that has a number, with the columns from `setting` to `high`.
    points: pd.DataFrame

    @property
    def is_level(self) -> bool:
        """It has no place along the horizontal axis, and so runs across it."""
        return bool(self.points["x"].isna().all())


class CurvePlot:
    """A panel for each measure on each dataset."""

    def __init__(self, curves: Curves, measures: Sequence[Measure], options: Options) -> None:
        self.curves, self.measures, self.options = curves, measures, options
        everyone = {c.name: c.reference for panel in curves.panels.values() for c in panel}
        self._looks = looks_of(everyone)
        # Against a score, a curve may turn back on itself.
        self._traced = curves.across is not None and curves.across.name not in REPORTED
        self.notes = list(curves.notes)
        self._panels: dict[tuple[Measure, str], list[_Line]] = {}
        for measure, (title, own) in product(measures, curves.panels.items()):
            lines = [self._line(curve, measure) for curve in own]
            if absent := [line.curve.name for line in lines if line.points.empty]:
                self.notes.append(f"No {measure.name} to draw on {title} for {', '.join(absent)}.")
            if any(not line.is_level for line in lines):
                self._panels[measure, title] = [line for line in lines if len(line.points)]
        if not self._panels:
            raise InputError(" ".join(["There is nothing to draw.", *self.notes]))

    def frame(self) -> pd.DataFrame:
        parts = [
            line.points.assign(dataset=title, metric=measure.name, entrant=line.curve.name)
            for (measure, title), lines in self._panels.items()
            for line in lines
        ]
        rows = [row for part in parts for row in part[[*COLUMNS, "seeds"]].to_numpy(object)]
        frame = pd.DataFrame(rows, columns=[*COLUMNS, "seeds"]).infer_objects()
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
        height = max(0.62 * min(panel_width, 4), 0.65 + max(map(inches, names)))
        figure = PaperFigure(width, rows * height, self._key())
        all_axes = [figure.add_subplot(rows, columns, n + 1) for n in range(len(names))]
        panels = list(zip(all_axes, self._panels.items(), names, strict=True))
        ends = []
        for axes, ((measure, title), lines), own in panels:
            self._titles(axes, measure, title, lines, (panel_width - 0.6, height - 0.4))
            if self._traced:
                self._traces(axes, lines)
            else:
                ends.append(EndLabels(axes, self._bands(axes, lines, own)))
            _measure_axis(axes, "y", measure, _extent(lines, "y", "low", "high"))
        figure.settle()
        for labels in ends:
            labels.spread()
        for axes, (_, lines), own in panels if self._traced else []:
            self._label_traces(axes, lines, own)
        return figure

    def _line(self, curve: Curve, measure: Measure) -> _Line:
        across, rows = self.curves.across, []
        for point in curve.points:
            y = self._bounds(measure, point.results)
            setting = point.setting if is_number(point.setting) else as_typed(point.setting)
            x: list[Any] = [setting if curve.follows else math.nan, math.nan, math.nan]
            if across:
                x = self._bounds(across, point.results)
            seeds = {r.cell.seed for r in point.results if math.isfinite(measure.of(r))}
            rows.append([setting if curve.follows else "", *x, *y, len(seeds)])
        points = pd.DataFrame(rows, columns=[*COLUMNS[3:], "seeds"], dtype=object)
        points = points.astype(dict.fromkeys(COLUMNS[5:], float)).dropna(subset="y")
        # Only an entrant that is one number can stand as a level for the others.
        if self._traced or len(curve.points) > 1:
            points = points.dropna(subset="x")
        return _Line(curve, self._looks[curve.name], curve.marks(measure), points)

    def _bounds(self, measure: Measure, results: list[Result]) -> list[float]:
        found = measure.over(results)
        ends = [found.mean - found.spread, found.mean + found.spread]
        ends = [found.low, found.high] if self.options.band == "ci" else ends
        if measure.is_share:
            ends = np.clip(ends, 0, 1).tolist()
        elif measure.name in COSTS and ends[0] <= 0:
            # No cost is that low, and a logarithmic axis has no place for it.
            ends[0] = float(np.nanmin([measure.of(result) for result in results]))
        return [found.mean, *ends]

    def _names(self, lines: list[_Line], width: float) -> list[str]:
        return [marked(line.curve.name, line.marks, 0.3 * width) for line in lines]

    def _key(self) -> str:
        lines = [line for own in self._panels.values() for line in own]
        seeds = sorted({n for line in lines for n in line.points["seeds"]})
        over = f"{seeds[0]}" if len(seeds) == 1 else f"{seeds[0]} to {seeds[-1]}"
        spread = f"Mean of {over} seeds, {'with its ' * (self.options.band == 'ci')}"
        key = ["One seed." if seeds == [1] else f"{spread}{BANDS[self.options.band]}."]
        if any(line.is_level for line in lines):
            lacks = self.curves.across.name if self.curves.across else self.curves.setting
            key.append(f"Dashed: has no {lacks.removeprefix('generator.')}.")
        hollow = any(line.look.hollow and not line.is_level for line in lines)
        key += key_to((mark for line in lines for mark in line.marks), hollow)
        cells = (r.cell for line in lines for point in line.curve.points for r in point.results)
        timed = any(each and each.name in COSTS for each in (*self.measures, self.curves.across))
        key += [OTHER_MACHINE] * (timed and any(cell.timed_elsewhere for cell in cells))
        return " ".join([*key, *self.curves.remarks])

    def _titles(
        self, axes: Axes, measure: Measure, title: str, lines: list[_Line], room: Sequence[float]
    ) -> None:
        results = [r for line in lines for point in line.curve.points for r in point.results]
        across, setting = self.curves.across, self.curves.setting
        x = _title(across, results) if across else TITLES.get(setting, _short(setting))
        given = dict(zip(self.measures, self.options.ylabels, strict=False))
        axes.set_xlabel(fitted(self.options.xlabel or x, room[0], TEXT))
        axes.set_ylabel(fitted(given.get(measure) or _title(measure, results), room[1], TEXT))
        axes.set_title(fitted(title, room[0], TEXT))
        axes.grid()

    def _bands(self, axes: Axes, lines: list[_Line], names: list[str]) -> list[Label]:
        """Returns where each line ends."""
        values = sorted({x for line in lines for x in line.points["x"].dropna()}, key=in_order)
        numeric = all(map(is_number, values))
        places = {value: value if numeric else place for place, value in enumerate(values)}
        if numeric:
            axis.setting_axis(axes, values, self._is_logarithmic(values))
        else:
            axes.set_xlim(-0.3, len(values) - 0.7)
            axes.set_xticks(range(len(values)), [fitted(str(v), 2 / len(values)) for v in values])
        labels, alpha = [], min(0.13, 0.6 / len(lines))
        # Bars at one choice would hide each other.
        shifts = (
            (np.arange(len(lines)) / len(lines) - 0.5 + 0.5 / len(lines)) * 0.25 * (not numeric)
        )
        for line, name, shift in zip(lines, names, shifts, strict=True):
            points, colour = line.points, line.look.colour
            if line.is_level:
                points, x = points.iloc[[0, 0]], list(axes.get_xlim())
                axes.plot(x, points["y"], color=colour, linestyle="--", linewidth=0.8)
            else:
                x = [places[value] + shift for value in points["x"]]
                line.look.mark(axes, x, points["y"], "-" if numeric else ":")
            if line.is_level or (numeric and len(x) > 1 and points["low"].notna().all()):
                axes.fill_between(x, points["low"], points["high"], color=colour, alpha=alpha, lw=0)
            else:
                axes.vlines(x, points["low"], points["high"], color=colour, linewidth=0.7)
            labels.append(Label(name, x[-1], points["y"].iloc[-1], colour))
        return labels

    def _is_logarithmic(self, values: list[float]) -> bool:
        if self.options.xscale == "log" and min(values) <= 0:
            raise InputError(f"A logarithmic axis can't show {min(values):g}.")
        return self.options.xscale == "log" or (
            self.options.xscale is None and axis.is_geometric(values)
        )

    def _traces(self, axes: Axes, lines: list[_Line]) -> None:
        for line in lines:
            points = line.points
            x = points["x"].astype(float)
            line.look.mark(axes, x, points["y"], "-")
            style: dict[str, Any] = {"color": line.look.colour, "linewidth": 0.6, "alpha": 0.45}
            axes.vlines(x, points["low"], points["high"], **style)
            axes.hlines(points["y"], points["x_low"], points["x_high"], **style)
        assert self.curves.across is not None
        values = _extent(lines, "x", "x_low", "x_high")
        if self.options.xscale and self._is_logarithmic(_extent(lines, "x")):
            axis.log_axis(axes, "x", [value for value in values if value > 0])
        elif self.options.xscale:
            axis.linear_axis(axes, "x", values, self.curves.across.is_share)
        else:
            _measure_axis(axes, "x", self.curves.across, values)

    def _label_traces(self, axes: Axes, lines: list[_Line], names: list[str]) -> None:
        """A curve's name stands at its first point, and the setting's value at each."""
        labels, symbol = [], self.curves.setting.rpartition(".")[2].replace("epsilon", "ε")
        for line, name in zip(lines, names, strict=True):
            for number, point in enumerate(line.points.itertuples()):
                value = axis.written(point.setting) if is_number(point.setting) else point.setting
                first = f"{name}\n{symbol} = {value}" if line.curve.follows else name
                labels.append(Label(value if number else first, point.x, point.y, line.look.colour))
        paths = [line.points[["x", "y"]].to_numpy(float) for line in lines]
        bars = [bar for drawn in axes.findobj(LineCollection) for bar in drawn.get_segments()]
        label_points(axes, labels, [*paths, *(bar for bar in bars if len(bar))])


def _extent(lines: list[_Line], *columns: str) -> list[float]:
    values = np.concatenate([line.points[list(columns)].to_numpy(float).ravel() for line in lines])
    return [float(value) for value in values[np.isfinite(values)]]


def _measure_axis(axes: Axes, side: axis.Side, measure: Measure, values: list[float]) -> None:
    positive = [value for value in values if value > 0]
    if measure.name in COSTS and positive and max(positive) > 30 * min(positive):
        axis.log_axis(axes, side, positive)
    else:
        axis.linear_axis(axes, side, values, measure.is_share)


def _short(setting: str) -> str:
    return setting.removeprefix("generator.")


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

"""Computes the mean and the band of each point of a curve."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.config_values import as_override_text
from synthboard.figures.curves.series import Curve, Measure, is_number, is_trade_off
from synthboard.figures.style import MarkerStyle
from synthboard.leaderboard.board import COSTS
from synthboard.leaderboard.results import Result

POINT_COLUMNS = ["setting", "x", "x_low", "x_high", "y", "low", "high", "seeds"]


@dataclass(frozen=True)
class Line:
    curve: Curve
    style: MarkerStyle
    marks: list[str]
    # A row for each point that has a number.
    points: pd.DataFrame

    @property
    def is_horizontal(self) -> bool:
        """Whether it has no x value, and so is drawn as a level line across the panel."""
        return bool(self.points["x"].isna().all())

    @property
    def results(self) -> list[Result]:
        return [result for point in self.curve.points for result in point.results]


def line_of(
    curve: Curve, style: MarkerStyle, measure: Measure, x_measure: Measure | None, band: str
) -> Line:
    rows = []
    for point in curve.points:
        setting = point.setting if is_number(point.setting) else as_override_text(point.setting)
        x: list[Any] = [setting if curve.has_setting else math.nan, math.nan, math.nan]
        if x_measure:
            x = _with_band(x_measure, point.results, band)
        y = _with_band(measure, point.results, band)
        seeds = {r.cell.seed for r in point.results if math.isfinite(measure.of(r))}
        rows.append([setting if curve.has_setting else "", *x, *y, len(seeds)])
    points = pd.DataFrame(rows, columns=POINT_COLUMNS, dtype=object)
    points = points.astype(dict.fromkeys(POINT_COLUMNS[2:-1], float)).dropna(subset="y")
    # Only an entrant with a single point can be drawn as a level line.
    if is_trade_off(x_measure) or len(curve.points) > 1:
        points = points.dropna(subset="x")
    if x_measure and not is_trade_off(x_measure):
        # A setting such as noise lowers epsilon as it grows.
        points = points.sort_values("x", kind="stable")
    marks = curve.marks([measure, x_measure] if x_measure else [measure])
    return Line(curve, style, marks, points)


def _with_band(measure: Measure, results: list[Result], band: str) -> list[float]:
    estimate = measure.over(results)
    if band == "ci":
        ends = [estimate.low, estimate.high]
    else:
        ends = [estimate.mean - estimate.spread, estimate.mean + estimate.spread]
    if measure.is_share:
        ends = np.clip(ends, 0, 1).tolist()
    elif measure.name in COSTS and ends[0] <= 0:
        # No cost is that low, and a logarithmic axis has no place for it.
        ends[0] = float(np.nanmin([measure.of(result) for result in results]))
    return [estimate.mean, *ends]

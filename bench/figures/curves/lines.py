"""A curve as numbers: the mean and the band of each point."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.config_values import as_override_text
from synthboard.figures.curves.series import Curve, Measure, is_number, is_trade_off
from synthboard.figures.style import (
    Look,
)
from synthboard.leaderboard.board import COSTS
from synthboard.leaderboard.results import Result

POINT_COLUMNS = ["setting", "x", "x_low", "x_high", "y", "low", "high", "seeds"]


@dataclass(frozen=True)
class Line:
    curve: Curve
    look: Look
    marks: list[str]
    # A row for each point that has a number.
    points: pd.DataFrame

    @property
    def is_level(self) -> bool:
        """It has no place along the horizontal axis, and so runs across it."""
        return bool(self.points["x"].isna().all())

    @property
    def results(self) -> list[Result]:
        return [result for point in self.curve.points for result in point.results]


def line_of(curve: Curve, look: Look, measure: Measure, across: Measure | None, band: str) -> Line:
    rows = []
    for point in curve.points:
        setting = point.setting if is_number(point.setting) else as_override_text(point.setting)
        x: list[Any] = [setting if curve.follows else math.nan, math.nan, math.nan]
        if across:
            x = _with_band(across, point.results, band)
        y = _with_band(measure, point.results, band)
        seeds = {r.cell.seed for r in point.results if math.isfinite(measure.of(r))}
        rows.append([setting if curve.follows else "", *x, *y, len(seeds)])
    points = pd.DataFrame(rows, columns=POINT_COLUMNS, dtype=object)
    points = points.astype(dict.fromkeys(POINT_COLUMNS[2:-1], float)).dropna(subset="y")
    # Only an entrant that is one number can stand as a level for the others.
    if is_trade_off(across) or len(curve.points) > 1:
        points = points.dropna(subset="x")
    if across and not is_trade_off(across):
        # A setting such as noise lowers epsilon as it grows.
        points = points.sort_values("x", kind="stable")
    return Line(curve, look, curve.marks([measure, across] if across else [measure]), points)


def _with_band(measure: Measure, results: list[Result], band: str) -> list[float]:
    found = measure.over(results)
    ends = [found.mean - found.spread, found.mean + found.spread]
    ends = [found.low, found.high] if band == "ci" else ends
    if measure.is_share:
        ends = np.clip(ends, 0, 1).tolist()
    elif measure.name in COSTS and ends[0] <= 0:
        # No cost is that low, and a logarithmic axis has no place for it.
        ends[0] = float(np.nanmin([measure.of(result) for result in results]))
    return [found.mean, *ends]

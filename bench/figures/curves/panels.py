"""Draws the lines of one panel, and fits its axes to them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from synthboard.common.errors import InputError
from synthboard.figures import axis
from synthboard.figures.curves.lines import Line
from synthboard.figures.curves.series import Measure, is_number, setting_order
from synthboard.figures.labelling import TextLabel, label_points
from synthboard.figures.style import wrap_text
from synthboard.leaderboard.board import COSTS


def draw_bands(
    axes: Axes, lines: list[Line], names: list[str], scale: str | None
) -> list[TextLabel]:
    """Draws each line with its band, and returns a label for its end."""
    values = sorted({x for line in lines for x in line.points["x"].dropna()}, key=setting_order)
    numeric = all(map(is_number, values))
    places = {value: value if numeric else place for place, value in enumerate(values)}
    if numeric:
        axis.setting_axis(axes, values, _is_logarithmic(values, scale))
    else:
        axes.set_xlim(-0.3, len(values) - 0.7)
        axes.set_xticks(range(len(values)), [wrap_text(str(v), 2 / len(values)) for v in values])
    labels, alpha = [], min(0.13, 0.6 / len(lines))
    # On an axis of choices, lines are shifted so that their error bars don't hide each other.
    shifts = np.zeros(len(lines)) if numeric else np.linspace(-0.15, 0.15, len(lines) + 2)[1:-1]
    for line, name, shift in zip(lines, names, shifts, strict=True):
        points, colour = line.points, line.style.colour
        if line.is_horizontal:
            points, x = points.iloc[[0, 0]], list(axes.get_xlim())
            axes.plot(x, points["y"], color=colour, linestyle="--", linewidth=0.8)
        else:
            x = [places[value] + shift for value in points["x"]]
            line.style.plot(axes, x, points["y"], "-" if numeric else ":")
        if line.is_horizontal or (numeric and len(x) > 1 and points["low"].notna().all()):
            axes.fill_between(x, points["low"], points["high"], color=colour, alpha=alpha, lw=0)
        else:
            axes.vlines(x, points["low"], points["high"], color=colour, linewidth=0.7)
        labels.append(TextLabel(name, x[-1], points["y"].iloc[-1], colour))
    return labels


def draw_trade_offs(axes: Axes, lines: list[Line], x_measure: Measure, scale: str | None) -> None:
    for line in lines:
        points = line.points
        x = points["x"].astype(float)
        line.style.plot(axes, x, points["y"], "-")
        style: dict[str, Any] = {"color": line.style.colour, "linewidth": 0.6, "alpha": 0.45}
        axes.vlines(x, points["low"], points["high"], **style)
        axes.hlines(points["y"], points["x_low"], points["x_high"], **style)
    values = _finite_values(lines, "x", "x_low", "x_high")
    if scale and _is_logarithmic(_finite_values(lines, "x"), scale):
        axis.log_axis(axes, "x", [value for value in values if value > 0])
    elif scale:
        axis.linear_axis(axes, "x", values, x_measure.is_share)
    else:
        _measure_axis(axes, "x", x_measure, values)


def label_trade_offs(axes: Axes, lines: list[Line], names: list[str], setting: str) -> None:
    """Puts a curve's name at its first point, and the setting's value at each point."""
    labels, symbol = [], setting.rpartition(".")[2].replace("epsilon", "ε")
    for line, name in zip(lines, names, strict=True):
        for number, point in enumerate(line.points.itertuples()):
            value = axis.tick_text(point.setting) if is_number(point.setting) else point.setting
            first = f"{name}\n{symbol} = {value}" if len(line.curve.points) > 1 else name
            labels.append(
                TextLabel(value if number else first, point.x, point.y, line.style.colour)
            )
    paths = [line.points[["x", "y"]].to_numpy(float) for line in lines]
    bars = [bar for drawn in axes.findobj(LineCollection) for bar in drawn.get_segments()]
    label_points(axes, labels, [*paths, *(bar for bar in bars if len(bar))])


def vertical_axis(axes: Axes, lines: list[Line], measure: Measure) -> None:
    _measure_axis(axes, "y", measure, _finite_values(lines, "y", "low", "high"))


def _is_logarithmic(values: list[float], scale: str | None) -> bool:
    if scale == "log" and min(values) <= 0:
        raise InputError(f"A logarithmic axis can't show {min(values):g}.")
    return axis.is_geometric(values) if scale is None else scale == "log"


def _finite_values(lines: list[Line], *columns: str) -> list[float]:
    values = np.concatenate([line.points[list(columns)].to_numpy(float).ravel() for line in lines])
    return [float(value) for value in values[np.isfinite(values)]]


def _measure_axis(axes: Axes, side: axis.Side, measure: Measure, values: list[float]) -> None:
    positive = [value for value in values if value > 0]
    if measure.name in COSTS and positive and max(positive) > 30 * min(positive):
        axis.log_axis(axes, side, positive)
    else:
        axis.linear_axis(axes, side, values, measure.is_share)

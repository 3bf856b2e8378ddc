"""Scales, limits and ticks that suit the numbers on an axis."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from synthboard.tabular.encoding import Floats

Side = Literal["x", "y"]
MARGIN = 0.05
# Ticks stand at least this share of the axis apart.
MIN_TICK_GAP = 0.11
STRETCHED_TICKS = (1, 0, 0.9, 0.99, 0.5, 0.8, 0.95, 0.7, 0.98, 0.6, 0.3, 0.995, 0.999)


def tick_text(value: float, _: object = None) -> str:
    text = f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:z.4g}"
    return text.replace("e-0", "e-").replace("e+0", "e").replace("-", "−")


def is_geometric(values: Sequence[float]) -> bool:
    """Whether the values are more evenly spread on a logarithmic axis."""
    distinct = np.unique(values)
    if len(distinct) < 3 or distinct[0] <= 0 or distinct[-1] < 4 * distinct[0]:
        return False
    linear, logarithmic = (np.diff(v).max() / np.ptp(v) for v in (distinct, np.log(distinct)))
    return bool(logarithmic < linear)


def setting_axis(axes: Axes, values: Sequence[float], logarithmic: bool) -> None:
    """Sets up the horizontal axis of a setting, with ticks at the values that were tried."""
    axes.set_xscale("log" if logarithmic else "linear")
    distinct = sorted(set(values))
    _set_limits(axes, "x", distinct)
    _set_ticks(axes, "x", [distinct[0], distinct[-1], *distinct])


def linear_axis(axes: Axes, side: Side, values: Sequence[float], share: bool = False) -> None:
    """`share` says that the values can only be from 0 to 1."""
    low, high = min(values), max(values)
    # Rounding noise must not fill the axis.
    min_span = 0.01 if share or not high else 0.001 * abs(high)
    lacking = min_span - (high - low)
    if lacking > 0:
        low, high = low - lacking / 2, high + lacking / 2
    _set_limits(axes, side, [max(low, 0), min(high, 1)] if share else [low, high])
    axis = getattr(axes, f"{side}axis")
    axis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))


def log_axis(axes: Axes, side: Side, values: Sequence[float]) -> None:
    axes.set(**{f"{side}scale": "log"})
    low, high = min(values) / 1.3, max(values) * 1.3
    _set_limits(axes, side, [low, high])
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = [1] if len(decades) > 4 else [1, 2, 5, 3, 7, 1.5]
    _set_ticks(axes, side, [step * 10.0**decade for step in steps for decade in decades])


def share_axis(axes: Axes, side: Side, values: Sequence[float]) -> bool:
    """Sets up an axis of scores. If most are near 1, it stretches that end and returns True."""
    crowded = len(values) > 3 and 1 - np.median(values) < 0.1 * np.ptp(values) > 0.01
    if not crowded:
        linear_axis(axes, side, values, share=True)
        return False
    getattr(axes, f"set_{side}scale")("function", functions=(_stretched, _unstretched))
    _set_limits(axes, side, values)
    _set_ticks(axes, side, STRETCHED_TICKS)
    return True


def _stretched(values: ArrayLike) -> Floats:
    gaps = np.asarray(values, float) - 1
    return np.asarray(np.sign(gaps) * np.sqrt(np.abs(gaps)))


def _unstretched(places: ArrayLike) -> Floats:
    return np.asarray(1 + np.sign(places) * np.square(places))


def _set_limits(axes: Axes, side: Side, values: Sequence[float]) -> None:
    scale = getattr(axes, f"{side}axis").get_transform()
    low, high = scale.transform(np.array([min(values), max(values)], float))
    margin = MARGIN * (high - low) or 0.5
    ends = scale.inverted().transform(np.array([low - margin, high + margin]))
    axes.set(**{f"{side}lim": tuple(ends)})


def _set_ticks(axes: Axes, side: Side, wanted: Sequence[float]) -> None:
    """Shows as many of the wanted ticks as have room, and prefers the earlier ones."""
    axis = getattr(axes, f"{side}axis")
    low, high, *places = axis.get_transform().transform(
        np.array([*axis.get_view_interval(), *wanted])
    )
    kept: dict[float, float] = {}
    for value, place in zip(wanted, places, strict=True):
        gaps = (abs(place - other) for other in kept.values())
        if low <= place <= high and min(gaps, default=math.inf) >= MIN_TICK_GAP * (high - low):
            kept[value] = place
    axis.set_major_locator(ticker.FixedLocator(sorted(kept)))
    axis.set_major_formatter(tick_text)
    axis.set_minor_locator(ticker.NullLocator())

"""Bins for a column whose rows crowd together, where even bins would hide what a generator did.

They follow the real quantiles, and a value that many rows share, such as 0, gets a bin to itself.
"""

import math
from itertools import pairwise

import numpy as np

from synthboard.report.scales import AxisScale, Tick
from synthboard.tabular.encoding import Floats

SLICES, CROWDED_SHARE, FREQUENT_SHARE, MAX_FREQUENT = 20, 0.25, 0.1, 2
FEW_OUTLIERS = 4
TAIL_LEVELS = (0.95, 0.99)


def is_skewed(values: Floats, scale: AxisScale) -> bool:
    """Whether a quarter of the rows lie in a twentieth of the range, its far ends aside."""
    known = values[np.isfinite(values)]
    if len(known) < 2 * SLICES:
        return False
    far = max(len(known) // 100, FEW_OUTLIERS)
    low, high = np.partition(known, [far, -1 - far])[[far, -1 - far]]
    if low == high:
        return bool(known.min() < known.max())
    width = high / SLICES - low / SLICES
    if scale.kind == "whole" and width <= 1:
        return False
    edges = low / 2 + width / 2 * np.arange(1, SLICES)
    return bool(np.bincount(np.searchsorted(edges, known / 2)).max() > CROWDED_SHARE * len(known))


def frequent_values(values: Floats) -> list[float]:
    found, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:MAX_FREQUENT]
    return [float(found[n]) for n in commonest if counts[n] >= FREQUENT_SHARE * counts.sum()]


def uneven_ticks(
    values: Floats, scale: AxisScale, span: tuple[float, float], frequent: list[float], most: int
) -> list[Tick]:
    """Picks the roundest value between each two quantiles, and both sides of a frequent value."""
    ticks = {edge: scale.text(value) for value in frequent for edge in (value, _above(value))}
    rest = values[np.isfinite(values) & ~np.isin(values, frequent)].clip(*span)
    levels = [*np.linspace(0, 1, max(most // 3, 3) + 1), *(TAIL_LEVELS if most > 9 else ())]
    quantiles = np.quantile(rest, sorted(levels), method="nearest").tolist() if len(rest) else []
    for low, high in pairwise(quantiles):
        rounded = (tick for fineness in (1, 2, 3) for tick in scale.ticks(low, high, fineness))
        tick = next(rounded, None)
        if tick and not (scale.kind == "whole" and tick[0] - 1 in frequent):
            ticks.setdefault(*tick)
    return sorted(ticks.items())


def beside_frequent(ticks: list[Tick], frequent: list[float]) -> list[bool]:
    """For each bin, whether it lies next to a frequent value."""
    edges, above = [-math.inf, *(edge for edge, _ in ticks), math.inf], [*map(_above, frequent)]
    return [low in above or high in frequent for low, high in pairwise(edges)]


def uneven_labels(ticks: list[Tick], frequent: list[float]) -> list[str]:
    above = [*map(_above, frequent)]
    starts = [f"> {text}" if edge in above else text for edge, text in ticks]
    ends = [f"≤ {text}" if edge in above else f"< {text}" for edge, text in ticks]
    inner = [
        start if end == f"≤ {start}" else f"{start} to {end}"
        for start, end in zip(starts, ends[1:], strict=False)
    ]
    return [ends[0], *inner, starts[-1] if ticks[-1][0] in above else f"≥ {starts[-1]}"]


def _above(value: float) -> float:
    return math.nextafter(value, math.inf)

"""Bounds and outlines of a column that rest on no single person's extreme."""

import numpy as np

from synthboard.tabular.encoding import Floats
from synthboard.tabular.people.counting import MIN_PEOPLE

# The share of values at each end that the bounds don't look at, if that is more than five.
TAIL_SHARE = 0.005
# An exponential tail passes a margin of this many tail widths once in five samples.
MARGIN = 3
VALUES_PER_PIECE = 50


def outline_of(values: Floats) -> list[float]:
    """Returns evenly spaced quantiles, with ends that most new values would lie within.

    They are few, since a finer outline would put new values close to real ones.
    """
    pieces = int(np.clip(len(values) // VALUES_PER_PIECE, 4, 40))
    places = np.linspace(0, len(values) - 1, pieces + 1)
    low, high = outer_bounds(values, margin=0.5)
    inner = np.interp(places[1:-1], np.arange(len(values)), np.sort(values)).clip(low, high)
    return [low, *inner.tolist(), high]


def at_shares(outline: list[float], shares: Floats) -> Floats:
    return np.asarray(np.interp(shares, np.linspace(0, 1, len(outline)), outline))


def inner_bounds(values: Floats) -> tuple[float, float]:
    """Returns the least and greatest value, without the outermost few at each end."""
    ordered, skipped = np.sort(values), _skipped(values)
    return float(ordered[skipped]), float(ordered[-1 - skipped])


def outer_bounds(values: Floats, margin: float = MARGIN) -> tuple[float, float]:
    """Returns bounds that new values of the same kind hardly ever pass.

    Each tail is extrapolated from how fast it thins out, so a hard limit gets no margin.
    """
    ordered, skipped = np.sort(values), _skipped(values)
    deeper = min(3 * skipped + 2, (len(ordered) - 1) // 2)
    low = ordered[skipped] - margin * (ordered[deeper] - ordered[skipped])
    high = ordered[-1 - skipped] + margin * (ordered[-1 - skipped] - ordered[-1 - deeper])
    return float(max(low, 0) if ordered[skipped] >= 0 else low), float(high)


def _skipped(values: Floats) -> int:
    return min(max(MIN_PEOPLE - 1, int(TAIL_SHARE * len(values))), (len(values) - 1) // 2)

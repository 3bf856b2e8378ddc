"""Bounds and usual values of a column that rest on no single person's extreme."""

import numpy as np
from scipy.special import ndtri

from synthboard.tabular.encoding import Floats
from synthboard.tabular.people.counting import MIN_PEOPLE

# The share of values at each end that the bounds don't look at, if that is more than five.
TAIL_SHARE = 0.005
# An exponential tail passes a margin of this many tail widths once in five samples.
MARGIN = 3


def quartiles_of(values: Floats) -> list[float]:
    places = np.array([0.25, 0.5, 0.75]) * (len(values) - 1)
    return list(np.interp(places, np.arange(len(values)), np.sort(values)).tolist())


def usual_values(quartiles: list[float], shares: Floats) -> Floats:
    """Returns these quantiles of a bell curve with those quartiles.

    A finer outline of a few dozen values would put new values close to real ones.
    """
    lower, median, upper = quartiles
    scores = ndtri(shares) / ndtri(0.75)
    return np.asarray(median + scores * np.where(scores < 0, median - lower, upper - median))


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

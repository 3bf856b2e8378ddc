"""synthpop's two ways to move drawn numbers off the real ones that they were copied from."""

from collections.abc import Callable

import numpy as np

from synthboard.tabular.encoding import Floats

# A value that more than this share of the rows has is left as it is.
DOMINANT_SHARE = 0.7
# The greatest value is a top code, and stays too, if it is so many times as common as the next.
TOP_CODE_RATIO = 11
BANDWIDTH_BINS = 1000
MIN_SPLINE_ROWS = 5


def smooth_by_density(numbers: Floats, rng: np.random.Generator) -> Floats:
    """Adds Gaussian noise that is as wide as a kernel density's bandwidth."""
    values, counts = np.unique(numbers, return_counts=True)
    fixed = counts > DOMINANT_SHARE * len(numbers)
    if len(values) > 1:
        fixed[-1] |= counts[-1] > TOP_CODE_RATIO * counts[-2]
    if (~fixed).sum() < 2:
        return numbers
    moved = np.isin(numbers, values[~fixed])
    return np.where(moved, rng.normal(numbers, bandwidth(numbers[moved])), numbers)


def smooth_by_spline(numbers: Floats, rng: np.random.Generator) -> Floats:
    """Replaces each number by a cubic spline's fit to the sorted numbers, at its rank."""
    from scipy.interpolate import make_lsq_spline

    if (count := len(numbers)) < MIN_SPLINE_ROWS:
        return numbers
    # R's number of knots, but for short columns, where it would fit every point.
    doubling = np.interp(count, [50, 200, 800, 3200], np.log2([50, 100, 140, 200]))
    knots = min(int(2**doubling + max(count - 3200, 0) ** 0.2), count // 2)
    ranks, order = np.arange(count, dtype=float), numbers.argsort(kind="stable")
    edges = np.pad(np.linspace(0, count - 1, knots).astype(int), 3, "edge")
    return np.asarray(make_lsq_spline(ranks, numbers[order], edges)(ranks)[order.argsort()])


SMOOTHERS: dict[str, Callable[[Floats, np.random.Generator], Floats]] = {
    "density": smooth_by_density,
    "spline": smooth_by_spline,
}


def bandwidth(numbers: Floats) -> float:
    """Applies Sheather and Jones's (1991) solve-the-equation rule, on binned distances as in R."""
    from scipy.optimize import brentq
    from scipy.special import eval_hermitenorm
    from scipy.stats import iqr, norm

    count, spread = len(numbers), numbers.std(ddof=1)
    scale = min(spread, iqr(numbers) / 1.349) or spread
    counts, edges = np.histogram((numbers - numbers.min()) / scale, BANDWIDTH_BINS)
    pairs = np.correlate(counts, counts, "full")
    distances = np.arange(1 - BANDWIDTH_BINS, BANDWIDTH_BINS) * edges[1]

    def roughness(order: int, width: float) -> float:
        """The estimated integral of the square of the density's derivative of half that order."""
        kernel = eval_hermitenorm(order, distances / width) * norm.pdf(distances / width)
        return float(abs(pairs @ kernel) / (count * (count - 1) * width ** (order + 1)))

    ratio = roughness(4, 1.24 * count ** (-1 / 7)) / roughness(6, 1.23 * count ** (-1 / 9))

    def excess(width: float) -> float:
        pilot = 1.357 * ratio ** (1 / 7) * width ** (5 / 7)
        return float((2 * np.sqrt(np.pi) * count * roughness(4, pilot)) ** -0.2 - width)

    high = 1.144 * count**-0.2
    low = high / 10
    while excess(low) * excess(high) > 0:
        low, high = low / 1.2, high * 1.2
    return float(scale * brentq(excess, low, high))

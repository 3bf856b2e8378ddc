"""Means and intervals over seeds, for one dataset or for several that weigh the same."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

ALPHA = 0.05
# Differences smaller than this are rounding.
TINY = 1e-12

# One entrant's numbers: dataset → seed → value.
Runs = Mapping[str, Mapping[int, float]]


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds, then datasets. All but the mean is NaN if a dataset has one seed."""

    mean: float = math.nan
    # The standard deviation, from seed to seed, of the mean over datasets.
    spread: float = math.nan
    low: float = math.nan
    high: float = math.nan


def mean_of(runs: Runs) -> float:
    means = [average(list(seeds.values())) for seeds in runs.values()]
    return average(means) if means else math.nan


def estimate(runs: Runs) -> Estimate:
    """With a t interval that is stratified by dataset, so it speaks of these datasets alone."""
    mean = mean_of(runs)
    strata = [list(seeds.values()) for seeds in runs.values()]
    if min(map(len, strata), default=0) < 2:
        return Estimate(mean)
    from scipy.special import stdtrit

    error, freedom = _standard_error(strata)
    margin = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    spread = math.sqrt(sum(map(variance, strata))) / len(strata)
    return Estimate(mean, spread, mean - margin, mean + margin)


# These two are many times as fast as NumPy's or the standard library's on a few numbers.
def average(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def variance(values: Sequence[float]) -> float:
    mean = average(values)
    return math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)


def _standard_error(strata: Sequence[list[float]]) -> tuple[float, float]:
    """Of the mean of the strata's means, with Satterthwaite's degrees of freedom."""
    parts = [variance(values) / len(values) for values in strata]
    total = sum(parts)
    if not total > 0:
        return 0.0, 1.0
    inverse = sum((part / total) ** 2 / (len(s) - 1) for part, s in zip(parts, strata, strict=True))
    return math.sqrt(total) / len(strata), 1 / inverse

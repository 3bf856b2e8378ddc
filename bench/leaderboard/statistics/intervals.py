"""Intervals and tests over seeds, for one dataset or for several that weigh the same."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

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
    means = [_mean(list(seeds.values())) for seeds in runs.values()]
    return _mean(means) if means else math.nan


def estimate(runs: Runs) -> Estimate:
    """With a t interval that is stratified by dataset, so it speaks of these datasets alone."""
    mean = mean_of(runs)
    strata = [list(seeds.values()) for seeds in runs.values()]
    if min(map(len, strata), default=0) < 2:
        return Estimate(mean)
    from scipy.special import stdtrit

    error, freedom = _standard_error(strata, [0.0] * len(strata))
    margin = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    spread = math.sqrt(sum(map(_variance, strata))) / len(strata)
    return Estimate(mean, spread, mean - margin, mean + margin)


def paired_test(first: Runs, second: Runs, overlap: Mapping[str, float]) -> tuple[float, float]:
    """The mean difference on shared seeds and its two-sided p-value, NaN if it can't be tested.

    `overlap` is Nadeau and Bengio's |H| / |T| for each dataset, or 0 where the split is fixed.
    """
    gaps = {
        name: [value - second[name][seed] for seed, value in seeds.items() if seed in second[name]]
        for name, seeds in first.items()
        if name in second
    }
    if min(map(len, gaps.values()), default=0) < 2:
        return math.nan, math.nan
    from scipy.special import stdtr

    gap = _mean([_mean(values) for values in gaps.values()])
    error, freedom = _standard_error(list(gaps.values()), [overlap[name] for name in gaps])
    # Equal gaps on a few seeds come from coarse values, and are no proof of zero variance.
    return gap, 2 * float(stdtr(freedom, -abs(gap) / error)) if error > TINY else math.nan


def significant_pairs(
    entrants: Mapping[str, Runs], overlap: Mapping[str, float]
) -> set[tuple[str, str]]:
    """The pairs (higher, lower) that differ, by Holm's method.

    The family is every pair, since the best entrant is only picked after seeing the numbers.
    """
    tests = {
        (first, second): paired_test(entrants[first], entrants[second], overlap)
        for first, second in combinations(entrants, 2)
    }
    tested = sorted((p, gap, pair) for pair, (gap, p) in tests.items() if not math.isnan(p))
    found = set()
    # Not statsmodels' `multipletests`, which runs a full garbage collection at every call.
    for place, (p, gap, (first, second)) in enumerate(tested):
        if p > ALPHA / (len(tests) - place):
            break
        found.add((first, second) if gap > 0 else (second, first))
    return found


def _mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def _variance(values: Sequence[float]) -> float:
    mean = _mean(values)
    return math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)


def _standard_error(strata: Sequence[list[float]], extra: Sequence[float]) -> tuple[float, float]:
    """Of the mean of the strata's means, with Satterthwaite's degrees of freedom."""
    parts = [_variance(s) * (1 / len(s) + more) for s, more in zip(strata, extra, strict=True)]
    total = sum(parts)
    if not total > 0:
        return 0.0, 1.0
    inverse = sum((part / total) ** 2 / (len(s) - 1) for part, s in zip(parts, strata, strict=True))
    return math.sqrt(total) / len(strata), 1 / inverse

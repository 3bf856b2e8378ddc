"""Means and intervals over seeds, for one dataset or for several that weigh the same."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

ALPHA = 0.05
# Differences smaller than this are rounding.
TINY = 1e-12

# One entrant's numbers: dataset → seed → value.
Runs = Mapping[str, Mapping[int, float]]
# Dataset → its family, which the variants of one dataset share. One left out is its own family.
Families = Mapping[str, str] | None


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


def by_family(runs: Runs, families: Families) -> list[list[Mapping[int, float]]]:
    groups: dict[str, list[Mapping[int, float]]] = {}
    for dataset, seeds in runs.items():
        groups.setdefault((families or {}).get(dataset, dataset), []).append(seeds)
    return list(groups.values())


def sum_by_seed(variants: Sequence[Mapping[int, float]]) -> list[float]:
    """Returns a number for each seed, whose mean is the sum of the variants' means.

    Under one seed the variants of a dataset share rows, so together they are one observation.
    """
    if len(variants) == 1:
        return list(variants[0].values())
    seeds = {seed for own in variants for seed in own}
    means = [average(list(own.values())) for own in variants]
    return [
        math.fsum(
            mean + (own.get(seed, mean) - mean) * len(seeds) / len(own)
            for own, mean in zip(variants, means, strict=True)
        )
        for seed in sorted(seeds)
    ]


def estimate(runs: Runs, families: Families = None) -> Estimate:
    """Returns the mean with a t interval. It is stratified, so holds for these datasets alone."""
    mean = mean_of(runs)
    if min(map(len, runs.values()), default=0) < 2:
        return Estimate(mean)
    from scipy.special import stdtrit

    strata = list(map(sum_by_seed, by_family(runs, families)))
    error, freedom = _standard_error(strata)
    margin = float(stdtrit(freedom, 1 - ALPHA / 2)) * error / len(runs)
    spread = math.sqrt(sum(map(variance, strata))) / len(runs)
    return Estimate(mean, spread, mean - margin, mean + margin)


# These two are many times as fast as NumPy's or the standard library's on a few numbers.
def average(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def variance(values: Sequence[float]) -> float:
    mean = average(values)
    return math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)


def _standard_error(strata: Sequence[list[float]]) -> tuple[float, float]:
    """Returns the error of the summed means, and Satterthwaite's degrees of freedom."""
    parts = [variance(values) / len(values) for values in strata]
    total = sum(parts)
    if not total > 0:
        return 0.0, 1.0
    inverse = sum((part / total) ** 2 / (len(s) - 1) for part, s in zip(parts, strata, strict=True))
    return math.sqrt(total), 1 / inverse

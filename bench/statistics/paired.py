"""Tests whether one entrant's mean is above another's, from their gaps cell by cell."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from synthboard.statistics.intervals import (
    ALPHA,
    TINY,
    Families,
    Runs,
    average,
    by_family,
    mean_of,
    sum_by_seed,
    variance,
)

# The sign-flip test counts in whole steps, of which the largest gap has this many.
STEPS = 1000


def paired_test(
    first: Runs, second: Runs, overlap: Mapping[str, float], families: Families = None
) -> tuple[float, float]:
    """Returns the mean gap on shared seeds, and the one-sided p-value for a gap of that sign.

    `overlap` is Nadeau and Bengio's |H| / |T| for each dataset, or 0 where the split is fixed.
    Both results are NaN where a dataset has no shared seed, or the only family has one.
    """
    gaps = {
        name: {seed: v - second[name][seed] for seed, v in seeds.items() if seed in second[name]}
        for name, seeds in first.items()
        if name in second
    }
    fewest, groups = min(map(len, gaps.values()), default=0), by_family(gaps, families)
    if fewest < (1 if len(groups) > 1 else 2):
        return math.nan, math.nan
    gap = mean_of(gaps)
    if abs(gap) <= TINY:
        return gap, 1.0
    sign = math.copysign(1, gap)
    if fewest == 1:
        # The datasets stand in for seeds. Their gaps also differ in truth, which errs to caution.
        return gap, _p_value([[sign * average(sum_by_seed(own)) for own in groups]])
    stretched = {name: _decorrelated(own, overlap[name]) for name, own in gaps.items()}
    strata = map(sum_by_seed, by_family(stretched, families))
    # The terms of a family add up to its share of the mean gap.
    return gap, _p_value([[sign * each / len(own) for each in own] for own in strata])


def _decorrelated(gaps: Mapping[int, float], overlap: float) -> dict[int, float]:
    """Returns uncorrelated gaps with the same mean.

    Seeds share rows, so their gaps lie closer together than those of new data would. Stretching
    them about their mean undoes that, and gives the mean Nadeau and Bengio's variance.
    """
    mean, stretch = average(list(gaps.values())), math.sqrt(1 + len(gaps) * overlap)
    return {seed: mean + stretch * (gap - mean) for seed, gap in gaps.items()}


def _p_value(datasets: Sequence[list[float]]) -> float:
    """Tests a sum of terms that is above 0, without assuming that datasets vary alike."""
    terms = [term for own in datasets for term in own]
    total, spread = math.fsum(terms), len(terms) * variance(terms)
    if math.sqrt(spread) <= TINY:
        # Equal gaps come from coarse values, and are no proof of zero variance. Signs still count.
        return sign_flip_p(terms)
    # Finds a gap that the datasets agree on.
    pooled = _t_test(total, spread, len(terms) - 1)
    if len(datasets) == 1:
        return pooled
    # Finds a gap that differs between datasets and is steady from seed to seed. Satterthwaite's
    # degrees of freedom would be too many whenever the noisiest dataset looks calm by chance.
    within = sum(len(own) * variance(own) for own in datasets)
    stratified = _t_test(total, within, min(map(len, datasets)) - 1)
    # Finds a gap that a few heavy defeats hide from both, by swelling the variance. Alone, it
    # would let many tiny defeats outvote a noisy dataset on which the entrant truly gains as much.
    flipped = sign_flip_p(terms) if pooled <= ALPHA / 2 else 1.0
    p_values = (pooled, stratified, flipped)
    return min(len(p_values) * min(p_values), 1.0)


def _t_test(total: float, total_variance: float, freedom: int) -> float:
    from scipy.special import stdtr

    error = math.sqrt(total_variance)
    return float(stdtr(freedom, -total / error)) if error > TINY else 1.0


def sign_flip_p(terms: Sequence[float]) -> float:
    """Returns the share of all ways to sign the terms that give a sum at least as large."""
    largest = max(map(abs, terms))
    steps = [round(STEPS * term / largest) for term in terms]
    # The chance of each total of the negative terms, up to the total that they really have.
    chances = np.zeros(1 - sum(step for step in steps if step < 0))
    chances[0] = 1
    for size in filter(None, map(abs, steps)):
        chances[size:] += chances[:-size]
        chances /= 2
    return float(chances.sum())

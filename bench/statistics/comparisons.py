"""Compares many entrants at once, with a 5% chance of any false finding among them."""

import math
from collections.abc import Mapping
from itertools import combinations

from synthboard.statistics.intervals import ALPHA, Families, Runs, mean_of
from synthboard.statistics.paired import paired_test

# (the entrant with the higher mean, the other) → the one-sided p-value.
PairPValues = Mapping[tuple[str, str], float]


def pairwise_p_values(
    entrants: Mapping[str, Runs], overlap: Mapping[str, float], families: Families = None
) -> PairPValues:
    """Tests every pair. One that can't be tested has a p-value of 1."""
    return dict(_test_pair(entrants, pair, overlap, families) for pair in combinations(entrants, 2))


def deciding_p_values(
    entrants: Mapping[str, Runs], overlap: Mapping[str, float], families: Families = None
) -> PairPValues:
    """Tests only the pairs that `not_the_best` needs: one clear defeat eliminates an entrant."""
    order = sorted(entrants, key=lambda name: -mean_of(entrants[name]))
    cells = {
        n: {(d, s) for d, seeds in runs.items() for s in seeds} for n, runs in entrants.items()
    }
    found, eliminated = {}, set()
    for higher, lower in combinations(order, 2):
        # On the same cells, the lower mean can only lose.
        if lower not in eliminated or cells[higher] != cells[lower]:
            pair, p = _test_pair(entrants, (higher, lower), overlap, families)
            found[pair] = p
            if p <= _level_per_pair(len(order)):
                eliminated.add(pair[1])
    return found


def _test_pair(
    entrants: Mapping[str, Runs],
    pair: tuple[str, str],
    overlap: Mapping[str, float],
    families: Families,
) -> tuple[tuple[str, str], float]:
    gap, p = paired_test(entrants[pair[0]], entrants[pair[1]], overlap, families)
    higher_first = pair if gap > 0 else pair[::-1]
    return higher_first, 1.0 if math.isnan(p) else p


def _level_per_pair(remaining: int) -> float:
    return ALPHA / (remaining * (remaining - 1))


def not_the_best(p_values: PairPValues) -> set[str]:
    """Returns the entrants outside the confidence set for the best, by stepwise elimination.

    An entrant is out once any other beats it, so an erratic leader shelters nobody. Each round
    shares the 5% among the ordered pairs of those left, as they alone may still tie for first.
    """
    everyone = {name for pair in p_values for name in pair}
    eliminated: set[str] = set()
    while len(everyone - eliminated) > 1:
        level = _level_per_pair(len(everyone - eliminated))
        beaten = {lower for (_, lower), p in p_values.items() if p <= level}
        if beaten <= eliminated:
            break
        eliminated |= beaten
    return eliminated


def significant_pairs(p_values: PairPValues) -> set[tuple[str, str]]:
    """Returns the pairs (higher, lower) that differ, by Holm's method on two-sided tests."""
    found = set()
    # Not statsmodels' `multipletests`, which runs a full garbage collection at every call.
    for place, pair in enumerate(sorted(p_values, key=p_values.__getitem__)):
        if 2 * p_values[pair] > ALPHA / (len(p_values) - place):
            break
        found.add(pair)
    return found

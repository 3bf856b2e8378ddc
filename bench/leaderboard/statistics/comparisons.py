"""Many entrants at once, with a 5% chance of any false finding among them."""

import math
from collections.abc import Mapping
from itertools import combinations

from synthboard.leaderboard.statistics.intervals import ALPHA, Runs
from synthboard.leaderboard.statistics.paired import paired_test

# (the entrant with the higher mean, the other) → the one-sided p-value.
Contests = Mapping[tuple[str, str], float]


def contests(entrants: Mapping[str, Runs], overlap: Mapping[str, float]) -> Contests:
    """Every pair. One that can't be tested has a p-value of 1."""
    found = {}
    for pair in combinations(entrants, 2):
        gap, p = paired_test(entrants[pair[0]], entrants[pair[1]], overlap)
        found[pair if gap > 0 else pair[::-1]] = 1.0 if math.isnan(p) else p
    return found


def not_the_best(tested: Contests) -> set[str]:
    """Those outside the confidence set for the best entrant, by stepwise elimination.

    An entrant is out once any other beats it, so an erratic leader shelters nobody. Each round
    shares the 5% among the ordered pairs of those left, as they alone may still tie for first.
    """
    everyone = {name for pair in tested for name in pair}
    out: set[str] = set()
    while (left := len(everyone - out)) > 1:
        level = ALPHA / (left * (left - 1))
        beaten = {lower for (_, lower), p in tested.items() if p <= level}
        if beaten <= out:
            break
        out |= beaten
    return out


def significant_pairs(tested: Contests) -> set[tuple[str, str]]:
    """The pairs (higher, lower) that differ, by Holm's method on two-sided tests."""
    found = set()
    # Not statsmodels' `multipletests`, which runs a full garbage collection at every call.
    for place, pair in enumerate(sorted(tested, key=tested.__getitem__)):
        if 2 * tested[pair] > ALPHA / (len(tested) - place):
            break
        found.add(pair)
    return found

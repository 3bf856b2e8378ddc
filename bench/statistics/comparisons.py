"""Many entrants at once, with a 5% chance of any false finding among them."""

import math
from collections.abc import Mapping
from itertools import combinations

from synthboard.statistics.intervals import ALPHA, Families, Runs, mean_of
from synthboard.statistics.paired import paired_test

# (the entrant with the higher mean, the other) → the one-sided p-value.
Contests = Mapping[tuple[str, str], float]


def contests(
    entrants: Mapping[str, Runs], overlap: Mapping[str, float], families: Families = None
) -> Contests:
    """Every pair. One that can't be tested has a p-value of 1."""
    return dict(_contest(entrants, pair, overlap, families) for pair in combinations(entrants, 2))


def deciding_contests(
    entrants: Mapping[str, Runs], overlap: Mapping[str, float], families: Families = None
) -> Contests:
    """Enough of them for `not_the_best`: one that is out at once needs no more defeats."""
    order = sorted(entrants, key=lambda name: -mean_of(entrants[name]))
    cells = {
        n: {(d, s) for d, seeds in runs.items() for s in seeds} for n, runs in entrants.items()
    }
    found, out = {}, set()
    for higher, lower in combinations(order, 2):
        # On the same cells, the lower mean can only lose.
        if lower not in out or cells[higher] != cells[lower]:
            pair, p = _contest(entrants, (higher, lower), overlap, families)
            found[pair] = p
            if p <= _level(len(order)):
                out.add(pair[1])
    return found


def _contest(
    entrants: Mapping[str, Runs],
    pair: tuple[str, str],
    overlap: Mapping[str, float],
    families: Families,
) -> tuple[tuple[str, str], float]:
    gap, p = paired_test(entrants[pair[0]], entrants[pair[1]], overlap, families)
    return pair if gap > 0 else pair[::-1], 1.0 if math.isnan(p) else p


def _level(left: int) -> float:
    return ALPHA / (left * (left - 1))


def not_the_best(tested: Contests) -> set[str]:
    """Those outside the confidence set for the best entrant, by stepwise elimination.

    An entrant is out once any other beats it, so an erratic leader shelters nobody. Each round
    shares the 5% among the ordered pairs of those left, as they alone may still tie for first.
    """
    everyone = {name for pair in tested for name in pair}
    out: set[str] = set()
    while (left := len(everyone - out)) > 1:
        beaten = {lower for (_, lower), p in tested.items() if p <= _level(left)}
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

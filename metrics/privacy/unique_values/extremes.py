"""The highest and lowest values that only one member has."""

import math
from dataclasses import dataclass

import numpy as np

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.unique_values.value import LoneValue, chance_of_repeats
from synthboard.metrics.searches import row_ids, rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Floats

# At each end of a column, so many of the members' outermost values are its extremes.
EXTREMES = 5
# How often so many of the outermost real values are shared says how easily an extreme is hit.
TAIL = 30
# A synthetic value shows an extreme from within this share of the gap to the next real value.
NEARNESS = 0.1


@dataclass(frozen=True)
class Extreme(LoneValue):
    is_outermost: bool
    # Whether the samples have the very value, and the chance that other real rows would.
    is_exact: bool
    chance_of_exact: float


def lone_extremes(tables: Tables) -> list[list[list[Extreme]]]:
    """The lowest and then the highest: for each numeric column, from the outermost inwards."""
    real, synthetic = rows_of(tables, "real"), tables.encoded.synthetic
    real_ids, made_ids = row_ids(real, synthetic)
    # In a table with duplicates, a whole row comes again by chance, extremes and all.
    duplicated = (AttackedPeople.of(tables).sharing(real_ids) > 1).mean()
    least_rates = np.where(np.isin(real_ids, made_ids), duplicated, 0)
    names = tables.encoded.encoding.numeric
    return [
        [
            _lowest(tables, name, sign * values, sign * made, least_rates)
            for name, values, made in zip(names, real.numbers, synthetic.numbers, strict=True)
        ]
        for sign in (1, -1)
    ]


def _lowest(
    tables: Tables, name: str, values: Floats, made: Floats, least_rates: Floats
) -> list[Extreme]:
    """A *rate* is how often a value would come again among as many other real rows."""
    owners, known = AttackedPeople.of(tables).owners, np.unique(values[~np.isnan(values)])
    if len(known) < 2 or np.isnan(made).all():
        return []
    tail, gaps = known[:TAIL], np.diff(known, prepend=-np.inf, append=np.inf)
    rows = np.flatnonzero(values <= tail[-1])
    places = tail.searchsorted(values[rows])
    holders = np.bincount(np.unique(places * len(values) + owners[rows]) // len(values))
    first_rows = rows[np.unique(places, return_index=True)[1]]
    of_members = first_rows < len(tables.train)
    shared = ((holders > 1) | (~of_members & np.isin(tail, made))).mean()

    def chance(rate: float) -> float:
        return -math.expm1(-rate * len(made) / len(values))

    extremes = []
    for order, place in enumerate(np.flatnonzero(of_members)[:EXTREMES]):
        if holders[place] > 1:
            continue
        value, row, apart = tail[place], first_rows[place], gaps[place : place + 2].min()
        misses = np.abs(made - value)
        miss, step = np.nanmin(misses), max(gaps.min(), _roundness(value))
        rate = max(step / apart, 2 * shared, least_rates[row])
        repeats = chance_of_repeats(tables, (misses == 0).sum())
        extremes.append(
            Extreme(
                name,
                person=int(owners[row]),
                is_hit=bool(miss < NEARNESS * apart),
                chance=float(chance(rate + 2 * miss / apart) * repeats),
                is_outermost=order == 0,
                is_exact=bool(miss == 0),
                chance_of_exact=chance(rate),
            )
        )
    return extremes


def _roundness(value: float) -> float:
    """The unit of its last digit other than 0. Round values, such as caps, are hit more easily."""
    if value == 0:
        return math.inf
    digits, exponent = np.format_float_scientific(abs(value), trim="-").split("e")
    return 10.0 ** (int(exponent) + 1 - len(digits.replace(".", "")))

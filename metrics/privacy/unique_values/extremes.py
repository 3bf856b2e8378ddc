"""Finds the highest and lowest values that only one member has."""

import math
from dataclasses import dataclass

import numpy as np

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.unique_values.value import UniqueValue, chance_of_repeats
from synthboard.metrics.searches import row_ids, rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Floats

# At each end of a column, so many of the members' outermost values are its extremes.
EXTREMES = 5
# How often so many of the outermost real values are shared says how easily an extreme is hit.
TAIL_VALUES = 30
# A synthetic value shows an extreme from within this share of the gap to the next real value.
NEARNESS = 0.1


@dataclass(frozen=True)
class Extreme(UniqueValue):
    is_outermost: bool
    # Whether the samples have the very value, and the chance that other real rows would.
    is_exact: bool
    chance_of_exact: float


def unique_extremes(tables: Tables) -> list[list[list[Extreme]]]:
    """Lists the lowest and then the highest, for each numeric column, from the outside in."""
    real, synthetic = rows_of(tables, "real"), tables.encoded.synthetic
    real_ids, synthetic_ids = row_ids(real, synthetic)
    # In a table with duplicates, a whole row comes again by chance, extremes and all.
    duplicated = (AttackedPeople.of(tables).holder_counts(real_ids) > 1).mean()
    min_rates = np.where(np.isin(real_ids, synthetic_ids), duplicated, 0)
    names = tables.encoded.encoding.numeric
    return [
        [
            _lowest_extremes(tables, name, sign * values, sign * synthetic_values, min_rates)
            for name, values, synthetic_values in zip(
                names, real.numbers, synthetic.numbers, strict=True
            )
        ]
        for sign in (1, -1)
    ]


def _lowest_extremes(
    tables: Tables, name: str, values: Floats, synthetic_values: Floats, min_rates: Floats
) -> list[Extreme]:
    """Lists one column's. A rate is how often a value would recur in as many other real rows."""
    owners, known = AttackedPeople.of(tables).owners, np.unique(values[~np.isnan(values)])
    if len(known) < 2 or np.isnan(synthetic_values).all():
        return []
    tail, gaps = known[:TAIL_VALUES], np.diff(known, prepend=-np.inf, append=np.inf)
    rows = np.flatnonzero(values <= tail[-1])
    positions = tail.searchsorted(values[rows])
    holders = np.bincount(np.unique(positions * len(values) + owners[rows]) // len(values))
    first_rows = rows[np.unique(positions, return_index=True)[1]]
    of_members = first_rows < len(tables.train)
    shared = ((holders > 1) | (~of_members & np.isin(tail, synthetic_values))).mean()

    def chance(rate: float) -> float:
        return -math.expm1(-rate * len(synthetic_values) / len(values))

    extremes = []
    for order, position in enumerate(np.flatnonzero(of_members)[:EXTREMES]):
        if holders[position] > 1:
            continue
        value, row = tail[position], first_rows[position]
        spacing = gaps[position : position + 2].min()
        misses = np.abs(synthetic_values - value)
        miss, step = np.nanmin(misses), max(gaps.min(), _roundness(value))
        rate = max(step / spacing, 2 * shared, min_rates[row])
        repeats = chance_of_repeats(tables, (misses == 0).sum())
        extremes.append(
            Extreme(
                name,
                person=int(owners[row]),
                is_hit=bool(miss < NEARNESS * spacing),
                chance=float(chance(rate + 2 * miss / spacing) * repeats),
                is_outermost=order == 0,
                is_exact=bool(miss == 0),
                chance_of_exact=chance(rate),
            )
        )
    return extremes


def _roundness(value: float) -> float:
    """Returns the unit of its last non-zero digit. Round values, such as caps, are hit more."""
    if value == 0:
        return math.inf
    digits, exponent = np.format_float_scientific(abs(value), trim="-").split("e")
    return 10.0 ** (int(exponent) + 1 - len(digits.replace(".", "")))

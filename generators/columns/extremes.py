"""Pulls in the ends of a numeric column, so that no extreme is one person's."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.generators.columns.number_scale import NumberScale
from synthboard.tabular.people.counting import PeopleCounter

# A float has no more digits than this to round away.
MAX_DIGITS = 15


def clip_extremes(column: pd.Series, people: PeopleCounter) -> pd.Series:
    """With `people.fewest` people at or beyond each end. All gaps, if too few have a value.

    An end that so many people don't share becomes a round number, which is nobody's own.
    """
    scale = NumberScale.of(column)
    values = scale.encode(column)
    if (ends := people.inner_range(values)) is None:
        return column.mask(column.notna())
    middle = sum(ends) / 2
    # The ends move no further than to twice as many people.
    limits = replace(people, fewest=2 * people.fewest).inner_range(values) or (middle, middle)
    bounds = [
        end if people.among(values == end) >= people.fewest else _roundest(end, limit)
        for end, limit in zip(ends, limits, strict=True)
    ]
    low, high = scale.decode(np.array(bounds))
    return column.mask((values < bounds[0]), low).mask((values > bounds[1]), high)


def _roundest(start: float, limit: float) -> float:
    """The number with the fewest digits from `start` towards `limit`, which is itself left out."""
    if start == limit:
        return start
    towards = math.floor if limit < start else math.ceil
    first = math.floor(math.log10(max(abs(start), abs(limit))))
    for power in range(first, first - MAX_DIGITS, -1):
        found = round(towards(start / 10.0**power) * 10.0**power, -power)
        if found != limit and min(start, limit) <= found <= max(start, limit):
            return float(found)
    return start

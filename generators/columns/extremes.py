"""Clips the ends of a numeric column, so that no extreme value belongs to one person."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.generators.columns.number_scale import NumberScale
from synthboard.tabular.people.counting import PeopleCounter

# A float has no more digits than this to round away.
MAX_DIGITS = 15


def clip_extremes(column: pd.Series, people: PeopleCounter) -> pd.Series:
    """Clips so that `min_people` lie at or beyond each end, or blanks a column that has too few.

    An end that so many people don't share becomes a round number, which is nobody's own.
    """
    scale = NumberScale.of(column)
    values = scale.encode(column)
    if (ends := people.inner_range(values)) is None:
        return column.mask(column.notna())
    middle = sum(ends) / 2
    # The ends move no further than to twice as many people.
    twice_as_many = replace(people, min_people=2 * people.min_people)
    limits = twice_as_many.inner_range(values) or (middle, middle)
    bounds = [
        end if people.among(values == end) >= people.min_people else _roundest(end, limit)
        for end, limit in zip(ends, limits, strict=True)
    ]
    low, high = scale.decode(np.array(bounds))
    return column.mask((values < bounds[0]), low).mask((values > bounds[1]), high)


def _roundest(start: float, limit: float) -> float:
    """Returns the number with the fewest digits from `start` up to, but excluding, `limit`."""
    if start == limit:
        return start
    towards = math.floor if limit < start else math.ceil
    first = math.floor(math.log10(max(abs(start), abs(limit))))
    for power in range(first, first - MAX_DIGITS, -1):
        found = round(towards(start / 10.0**power) * 10.0**power, -power)
        if found != limit and min(start, limit) <= found <= max(start, limit):
            return float(found)
    return start

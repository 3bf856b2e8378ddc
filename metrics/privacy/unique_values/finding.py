"""Tests whether the samples hold more of the members' unique values than other real rows would.

Honest generators give such values away too, by keeping every category or by clipping to the
training range. So the finding is a suspicion, which makes the exposure slight and costs no score.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from synthboard.metrics.privacy.finding import Finding
from synthboard.metrics.privacy.unique_values.categories import unique_categories
from synthboard.metrics.privacy.unique_values.extremes import Extreme, unique_extremes
from synthboard.metrics.privacy.unique_values.value import UniqueValue
from synthboard.metrics.tables import Tables

# The level of each of the three tests. They overstate chance, so together they fire less often.
LEVEL = 0.003
# The share of the stake that is bet on a column's extremes, and then on each of them.
COLUMN_STAKE, VALUE_STAKE = 0.5, 0.9
MAX_NAMED = 3


def unique_values_finding(tables: Tables) -> Finding | None:
    level, categories = LEVEL / tables.tables_scored, unique_categories(tables)
    if categories.p_value < level:
        return _finding(categories.hits)
    ends = unique_extremes(tables)
    outermost = [each for end in ends for column in end for each in column if each.is_outermost]
    tests = [_least_likely([*categories.values, *outermost]), *map(_bet_on_exact, ends)]
    p_value, hits = min(tests, key=lambda each: each[0])
    return _finding(hits) if p_value < level else None


def _least_likely(values: Sequence[UniqueValue]) -> tuple[float, Sequence[UniqueValue]]:
    """Returns the p-value of the least likely few hits, and those. Each person counts once."""
    best: dict[int, UniqueValue] = {}
    for each in sorted(values, key=lambda each: each.chance):
        if each.is_hit:
            best.setdefault(each.person, each)
    if not (hits := list(best.values())):
        return 1.0, []
    expected = np.array([each.chance for each in hits]) * len(values)
    p_values = scipy.stats.poisson.sf(np.arange(len(hits)), expected)
    return float(p_values.min()), hits[: p_values.argmin() + 1]


def _bet_on_exact(columns: list[list[Extreme]]) -> tuple[float, Sequence[UniqueValue]]:
    """Bets at fair odds that each extreme is in the samples. That finds many likely hits together.

    Without a leak, the stake grows x-fold with a chance of at most 1 / x.
    """
    log_stake, seen = 0.0, set()
    for column in columns:
        growth = 1.0
        for each in column:
            if each.person not in seen:
                growth *= 1 - VALUE_STAKE + VALUE_STAKE * each.is_exact / each.chance_of_exact
            seen.add(each.person)
        log_stake += np.log(1 - COLUMN_STAKE + COLUMN_STAKE * growth)
    return float(np.exp(-log_stake)), [each for c in columns for each in c if each.is_exact]


def _finding(hits: Sequence[UniqueValue]) -> Finding:
    people = len({each.person for each in hits})
    who = "one person who was" if people == 1 else f"each of {people:,} people who were"
    kinds = {"an extreme value" if isinstance(each, Extreme) else "a category" for each in hits}
    columns = list(dict.fromkeys(each.column for each in hits))
    where = ", ".join(columns[:MAX_NAMED])
    if len(columns) > MAX_NAMED:
        where += f" and {len(columns) - MAX_NAMED} more"
    reason = (
        f"For {who} trained on, the samples hold {' or '.join(sorted(kinds))} that no other real "
        f"person has, in {where}."
    )
    return Finding("lone values", 1.0, reason, suspicion=0.0)

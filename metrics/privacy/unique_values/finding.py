"""Whether the samples hold more lone values than other real rows would.

Honest generators give such values away too, by keeping every category or by clipping to the
training range. So the finding is a suspicion, which makes the exposure slight and costs no score.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from synthboard.metrics.privacy.finding import Finding
from synthboard.metrics.privacy.unique_values.categories import lone_categories
from synthboard.metrics.privacy.unique_values.extremes import Extreme, lone_extremes
from synthboard.metrics.privacy.unique_values.value import LoneValue
from synthboard.metrics.tables import Tables

# Of each of the three tests. They overstate chance, so together they pass it less often than this.
LEVEL = 0.003
# The share of the stake that is bet on a column's extremes, and then on each of them.
ON_A_COLUMN, ON_A_VALUE = 0.5, 0.9
MOST_NAMED = 3


def lone_values(tables: Tables) -> Finding | None:
    level, categories = LEVEL / tables.tables_scored, lone_categories(tables)
    if categories.p_value < level:
        return _finding(categories.hits)
    ends = lone_extremes(tables)
    outermost = [each for end in ends for column in end for each in column if each.is_outermost]
    tries = [_least_likely([*categories.values, *outermost]), *map(_bet_on_exact, ends)]
    p_value, hits = min(tries, key=lambda each: each[0])
    return _finding(hits) if p_value < level else None


def _least_likely(values: Sequence[LoneValue]) -> tuple[float, Sequence[LoneValue]]:
    """The p-value of the least likely few hits, and those. A person counts once, for their best."""
    best: dict[int, LoneValue] = {}
    for each in sorted(values, key=lambda each: each.chance):
        if each.is_hit:
            best.setdefault(each.person, each)
    if not (hits := list(best.values())):
        return 1.0, []
    expected = np.array([each.chance for each in hits]) * len(values)
    p_values = scipy.stats.poisson.sf(np.arange(len(hits)), expected)
    return float(p_values.min()), hits[: p_values.argmin() + 1]


def _bet_on_exact(columns: list[list[Extreme]]) -> tuple[float, Sequence[LoneValue]]:
    """Bets at fair odds that each extreme is in the samples. That finds many likely hits together.

    Without a leak, the stake grows x-fold with a chance of at most 1 / x.
    """
    log_stake, seen = 0.0, set()
    for column in columns:
        growth = 1.0
        for each in column:
            if each.person not in seen:
                growth *= 1 - ON_A_VALUE + ON_A_VALUE * each.is_exact / each.chance_of_exact
            seen.add(each.person)
        log_stake += np.log(1 - ON_A_COLUMN + ON_A_COLUMN * growth)
    return float(np.exp(-log_stake)), [each for c in columns for each in c if each.is_exact]


def _finding(hits: Sequence[LoneValue]) -> Finding:
    people = len({each.person for each in hits})
    whom = "one person who was" if people == 1 else f"each of {people:,} people who were"
    kinds = {"an extreme value" if isinstance(each, Extreme) else "a category" for each in hits}
    columns = list(dict.fromkeys(each.column for each in hits))
    where = ", ".join(columns[:MOST_NAMED])
    if len(columns) > MOST_NAMED:
        where += f" and {len(columns) - MOST_NAMED} more"
    reason = (
        f"For {whom} trained on, the samples hold {' or '.join(sorted(kinds))} that no other real "
        f"person has, in {where}."
    )
    return Finding("lone values", 1.0, reason, suspicion=0.0)

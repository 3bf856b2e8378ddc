"""Real rows that the samples repeat. Whoever looks at the commonest rows then finds those people.

No control group is needed: a faithful sample has each row about as often as the real table does.
"""

import numpy as np
import scipy
from numpy.typing import NDArray

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.finding import Finding
from synthboard.metrics.searches import index_of, real_to_all, row_ids, rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.distinct import points_of
from synthboard.tabular.encoding import Floats, Ints

TEST = "copied people"
# A row that so many people have points to none of them.
CROWD = 5
# A row counts as repeated where a faithful sample would have any such row less often than this.
LEVEL = 0.001
# A generator that collapses onto a few rows may hit a real one. It counts below this chance.
LUCKY = 0.01
MOST_CHECKED = 50
# A near copy lies within this share of the distance to the closest other real row.
NEARNESS = 0.2
MOST_NEAR_COPIES = 100


def repeated_rows(tables: Tables) -> Finding | None:
    """Grave where most of the repeated rows are real people's, and otherwise only suspect."""
    return tables.shared("repeated rows", lambda: _exactly(tables) or _nearly(tables))


def _exactly(tables: Tables) -> Finding | None:
    people, real = AttackedPeople.of(tables), rows_of(tables, "real")
    real_ids, made_ids = row_ids(real, tables.encoded.synthetic)
    made = np.bincount(made_ids, minlength=real_ids.max() + 1)
    holders = np.zeros_like(made)
    holders[real_ids] = people.sharing(real_ids)
    # One more person in a faithful sample may bring as many equal rows as any real person has.
    times = -(-made // np.unique(real_ids * len(real) + people.owners, return_counts=True)[1].max())
    # Only rows that are at least as common could have looked as surprising.
    totals = np.sort(times + holders)
    rivals = len(totals) - totals.searchsorted(times + holders)
    chances = np.ones(len(made))
    often = times > holders + 1
    chances[often] = rivals[often] * _so_often(tables, times[often], holders[often])

    repeated = np.flatnonzero(chances < LEVEL / tables.tables_scored)
    rare = repeated[(holders[repeated] > 0) & (holders[repeated] < CROWD)]
    if not len(rare):
        return None
    points, checked = points_of(real), rare[np.argsort(chances[rare])][:MOST_CHECKED]
    found = [each for each in checked if _chance_of_a_hit(points, real_ids == each) < LUCKY]
    if not found:
        return None
    count = round(len(rare) * len(found) / len(checked))
    reason = _reason("the whole row", count, made[found].max())
    if 2 * count < len(repeated):
        return Finding(TEST, 1.0, reason, suspicion=0.0)
    share = count / people.members
    return Finding(TEST, float(chances[found].prod()), reason, True, share, suspicion=0.0)


def _nearly(tables: Tables) -> Finding | None:
    """A generator that is merely too narrow may crowd round anyone, so this is never grave."""
    people, (made, others) = AttackedPeople.of(tables), real_to_all(tables)
    reach = NEARNESS * others[:, 0]
    crowded = np.flatnonzero((made[:, -1] < reach) & (made.shape[1] > 1))
    if not len(crowded):
        return None
    crowded = crowded[np.argsort(made[crowded, -1] / reach[crowded])][:MOST_CHECKED]
    rows, most = people.rows[crowded], min(MOST_NEAR_COPIES, len(tables.synthetic))
    near = index_of(tables, "synthetic").nearest(rows_of(tables, "real").take(rows), most)
    copies = ((near.distances > 0) & (near.distances < reach[crowded, None])).sum(axis=1)
    chances = len(people.rows) * _so_often(tables, -(-copies // people.most_rows), 1)
    found = chances < LEVEL / tables.tables_scored
    if not found.any() or (rows[found] >= len(tables.train)).any():
        return None
    count = len(np.unique(people.owners[rows[found]]))
    return Finding(TEST, 1.0, _reason("nearly the whole row", count, copies.max()), suspicion=0.0)


def _so_often(tables: Tables, times: Ints, holders: Ints | int) -> Floats:
    """The chance that so many of a row's occurrences fall to a faithful sample."""
    made = len(tables.synthetic)
    share = made / (made + len(AttackedPeople.of(tables).owners))
    return np.asarray(scipy.stats.binom.sf(times - 1, times + holders, share))


def _chance_of_a_hit(points: Floats, is_row: NDArray[np.bool_]) -> float:
    """How many other real rows would be this one, were any one of their values drawn anew."""
    equal = points == points[is_row.argmax()]
    all_but_one = equal[equal.sum(axis=1) == points.shape[1] - 1]
    return float((~all_but_one).sum(axis=0) @ equal.mean(axis=0))


def _reason(what: str, people: int, times: int) -> str:
    whom = "one real person" if people == 1 else f"{people:,} real people"
    how_often = f"{times:,} times" if people == 1 else f"up to {times:,} times each"
    return f"The samples repeat {what} of {whom} {how_often}, far more than chance explains."

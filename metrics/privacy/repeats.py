"""Finds real rows that the samples repeat, which anyone can find among the commonest rows.

No control group is needed: a faithful sample has each row about as often as the real table does.
"""

import numpy as np
import scipy

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.finding import Finding
from synthboard.metrics.searches import index_of, real_distances, row_ids, rows_of
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.tabular.distinct import points_of
from synthboard.tabular.encoding import Flags, Floats, Ints

TEST = "copied people"
# A row that so many people have points to none of them.
MAX_HOLDERS = 5
# A row counts as repeated where a faithful sample would have any such row less often than this.
LEVEL = 0.001
# A generator that collapses onto a few rows may hit a real one. It counts below this chance.
MAX_CHANCE = 0.01
MAX_CHECKED = 50
# A near copy lies within this share of the distance to the closest other real row.
NEARNESS = 0.2
MAX_NEAR_COPIES = 100


@once_per_cell
def repeated_rows(tables: Tables) -> Finding | None:
    """Is serious if most repeated rows are real people's, and otherwise only a suspicion."""
    return _exact_repeats(tables) or _near_repeats(tables)


def _exact_repeats(tables: Tables) -> Finding | None:
    people, real = AttackedPeople.of(tables), rows_of(tables, "real")
    real_ids, synthetic_ids = row_ids(real, tables.encoded.synthetic)
    sampled = np.bincount(synthetic_ids, minlength=real_ids.max() + 1)
    holders = np.zeros_like(sampled)
    holders[real_ids] = people.holder_counts(real_ids)
    # One more person in a faithful sample may bring as many equal rows as any real person has.
    max_equal = np.unique(real_ids * len(real) + people.owners, return_counts=True)[1].max()
    times = -(-sampled // max_equal)
    # Only rows that are at least as common could have looked as surprising.
    totals = np.sort(times + holders)
    rivals = len(totals) - totals.searchsorted(times + holders)
    chances = np.ones(len(sampled))
    often = times > holders + 1
    chances[often] = rivals[often] * _chance_of_so_many(tables, times[often], holders[often])

    repeated = np.flatnonzero(chances < LEVEL / tables.tables_scored)
    rare = repeated[(holders[repeated] > 0) & (holders[repeated] < MAX_HOLDERS)]
    if not len(rare):
        return None
    points, checked = points_of(real), rare[np.argsort(chances[rare])][:MAX_CHECKED]
    found = [each for each in checked if _chance_of_a_hit(points, real_ids == each) < MAX_CHANCE]
    if not found:
        return None
    count = round(len(rare) * len(found) / len(checked))
    reason = _reason("the whole row", count, sampled[found].max())
    if 2 * count < len(repeated):
        return Finding(TEST, 1.0, reason, suspicion=0.0)
    share = count / people.members
    return Finding(TEST, float(chances[found].prod()), reason, True, share, suspicion=0.0)


def _near_repeats(tables: Tables) -> Finding | None:
    """Is never serious, since a generator that is merely too narrow may crowd round anyone."""
    people, (to_samples, others) = AttackedPeople.of(tables), real_distances(tables)
    radius = NEARNESS * others[:, 0]
    crowded = np.flatnonzero((to_samples[:, -1] < radius) & (to_samples.shape[1] > 1))
    if not len(crowded):
        return None
    crowded = crowded[np.argsort(to_samples[crowded, -1] / radius[crowded])][:MAX_CHECKED]
    rows, limit = people.rows[crowded], min(MAX_NEAR_COPIES, len(tables.synthetic))
    near = index_of(tables, "synthetic").nearest(rows_of(tables, "real").take(rows), limit)
    copies = ((near.distances > 0) & (near.distances < radius[crowded, None])).sum(axis=1)
    chances = len(people.rows) * _chance_of_so_many(tables, -(-copies // people.max_rows), 1)
    found = chances < LEVEL / tables.tables_scored
    if not found.any() or (rows[found] >= len(tables.train)).any():
        return None
    count = len(np.unique(people.owners[rows[found]]))
    return Finding(TEST, 1.0, _reason("nearly the whole row", count, copies.max()), suspicion=0.0)


def _chance_of_so_many(tables: Tables, times: Ints, holders: Ints | int) -> Floats:
    """Returns the chance that so many of a row's occurrences fall to a faithful sample."""
    sample_size = len(tables.synthetic)
    share = sample_size / (sample_size + len(AttackedPeople.of(tables).owners))
    return np.asarray(scipy.stats.binom.sf(times - 1, times + holders, share))


def _chance_of_a_hit(points: Floats, is_row: Flags) -> float:
    """Estimates how many other real rows would become this one if one value were redrawn."""
    equal = points == points[is_row.argmax()]
    all_but_one = equal[equal.sum(axis=1) == points.shape[1] - 1]
    return float((~all_but_one).sum(axis=0) @ equal.mean(axis=0))


def _reason(what: str, people: int, times: int) -> str:
    who = "one real person" if people == 1 else f"{people:,} real people"
    how_often = f"{times:,} times" if people == 1 else f"up to {times:,} times each"
    return f"The samples repeat {what} of {who} {how_often}, far more than chance explains."

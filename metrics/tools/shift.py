"""Tests whether the holdout differs from the training rows, as one from a later year does.

Faultless samples then resemble the training rows more than the held-out ones. That would read as
a leak, and as poor fidelity. Only real rows decide it, so it is the same for every generator.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from synthboard.common.seeds import stream
from synthboard.metrics.searches import REAL_SIDES, Side, entities_of, rows_of
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.rows import fingerprints
from synthboard.tabular.distinct import stack
from synthboard.tabular.encoding import Encoded, Flags, Floats, Ints
from synthboard.tabular.neighbours.search import nearest

# How often a random split may be taken for shifted. The columns and the neighbours share it.
LEVEL = 0.0001
MAX_PEOPLE_A_SIDE = 5000
# A numeric column is compared at and below each of these quantiles.
CUTS = np.linspace(0.05, 0.95, 19)
# Up to this many standard errors, a difference is not worth an exact test.
MIN_Z = 3
MAX_NAMED = 2


@dataclass(frozen=True, eq=False)
class _PooledPeople:
    """One row of each real person, in a random order, and the side that each one is on."""

    rows: Encoded
    # How many rows each person has.
    sizes: Ints
    is_held_out: Flags

    @classmethod
    def of(cls, tables: Tables) -> Self:
        (train, train_sizes), (holdout, holdout_sizes) = (
            _one_row_each(tables, side) for side in REAL_SIDES
        )
        order = stream(tables.seed, "holdout shift").permutation(len(train) + len(holdout))
        sizes = np.concatenate([train_sizes, holdout_sizes])
        return cls(stack(train, holdout).take(order), sizes[order], order >= len(train))


def holdout_shift(tables: Tables) -> str | None:
    """Says how the holdout differs, quoting no value. Returns None if it doesn't or is absent."""
    if tables.holdout is None:
        return None
    return tables.related_shift or _describe_shift(tables)


@once_per_cell
def _describe_shift(tables: Tables) -> str | None:
    pool, level = _PooledPeople.of(tables), LEVEL / 2 / tables.tables_scored
    names = [*matrix_names(tables), "the number of rows per person"]
    p_values = np.array([_column_p_value(pool, *counts) for counts in _group_counts(pool)])
    differing = [c for c in np.argsort(p_values, kind="stable") if p_values[c] * len(names) < level]
    if differing:
        where = " and ".join(names[column] for column in differing[:MAX_NAMED])
        return f"the holdout differs from the training rows in {where}"
    if _neighbours_p_value(tables, pool) < level:
        return "the held-out rows resemble each other more than they do the training rows"
    return None


def _one_row_each(tables: Tables, side: Side) -> tuple[Encoded, Ints]:
    """Returns a random row of each of a sample of the people, and how many rows each has."""
    rows, entities = rows_of(tables, side), entities_of(tables, side)
    rng = stream(tables.seed, "holdout shift", side)
    order = rng.permutation(np.argsort(fingerprints(rows)))
    first_rows = order[np.sort(np.unique(entities[order], return_index=True)[1])]
    # People with many rows tend to come first, so they are shuffled again.
    chosen = rng.permutation(first_rows)[:MAX_PEOPLE_A_SIDE]
    return rows.take(chosen), np.bincount(entities)[entities[chosen]]


def _group_counts(pool: _PooledPeople) -> Iterator[tuple[Ints, Ints]]:
    """Yields, per column, the number of people in each of its groups: all, and the held-out."""

    def at_or_below_cuts(values: Floats) -> tuple[Ints, Ints]:
        known = values[~np.isnan(values)]
        cuts = np.unique(np.quantile(known, CUTS, method="lower")) if len(known) else known
        groups = np.vstack([values <= cuts[:, None], np.isnan(values)])
        return groups.sum(axis=1), groups[:, pool.is_held_out].sum(axis=1)

    yield from map(at_or_below_cuts, pool.rows.numbers)
    for codes in pool.rows.codes:
        everyone = np.bincount(codes)
        yield everyone, np.bincount(codes[pool.is_held_out], minlength=len(everyone))
    yield at_or_below_cuts(pool.sizes.astype(np.float64))


def _column_p_value(pool: _PooledPeople, everyone: Ints, held_out: Ints) -> float:
    """Runs Fisher's exact test on each group, both ways, with Bonferroni's correction."""
    people, share = len(pool.rows), pool.is_held_out.mean()
    variance = everyone * (1 - everyone / people) * share * (1 - share)
    is_unusual = (variance > 0) & (np.abs(held_out - everyone * share) > MIN_Z * np.sqrt(variance))
    if not is_unusual.any():
        return 1.0
    population = people, everyone[is_unusual], pool.is_held_out.sum()
    fewer = scipy.stats.hypergeom.cdf(held_out[is_unusual], *population)
    more = scipy.stats.hypergeom.sf(held_out[is_unusual] - 1, *population)
    return float(2 * np.count_nonzero(variance) * np.minimum(fewer, more).min())


def _neighbours_p_value(tables: Tables, pool: _PooledPeople) -> float:
    """Tests whether too few pairs of mutual nearest neighbours span the two sides.

    It finds what no one column shows, such as the hours of one day falling on one side. The
    chances are exact, as in Rosenbaum's cross-match test.
    """
    rows, is_held_out = pool.rows, pool.is_held_out
    # Scales from the training rows alone would themselves tell the sides apart.
    low, high = (ends.reduce(rows.numbers, axis=1, initial=np.nan) for ends in (np.fmin, np.fmax))
    encoding = replace(tables.encoded.encoding, low=low, high=high)
    own = np.arange(len(rows))
    first, second = nearest(rows, rows, encoding, 2, tables.threads).rows.T
    partners = np.where(first == own, second, first)
    paired = partners[partners] == own
    pairs, held_out = paired.sum() // 2, is_held_out[paired].sum()
    spanning = (is_held_out & ~is_held_out[partners])[paired].sum()

    mixed = np.arange(held_out % 2, min(held_out, 2 * pairs - held_out) + 1, 2)
    both_held_out = (held_out - mixed) // 2
    kinds = np.array([mixed, both_held_out, pairs - mixed - both_held_out])
    chances = scipy.special.softmax(mixed * np.log(2) - scipy.special.gammaln(kinds + 1).sum(0))
    return float(chances[mixed <= spanning].sum())

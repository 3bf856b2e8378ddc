"""Whether the holdout differs from the training rows, as one from a later year does.

Faultless samples then resemble the training rows more than the held-out ones. That would read as
a leak, and as poor fidelity. Only real rows decide it, so it is the same for every generator.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy
from numpy.typing import NDArray

from synthboard.common.seeds import stream
from synthboard.metrics.searches import REAL_SIDES, Side, entities_of, rows_of
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.rows import fingerprints
from synthboard.tabular.distinct import stack
from synthboard.tabular.encoding import Encoded, Floats, Ints
from synthboard.tabular.neighbours.search import nearest

# How often a random split may be taken for shifted. The columns and the neighbours share it.
LEVEL = 0.0001
MOST_PEOPLE_A_SIDE = 5000
# A numeric column is compared at and below each of these quantiles.
CUTS = np.linspace(0.05, 0.95, 19)
# Up to this many standard errors, a difference is not worth an exact test.
ORDINARY = 3
MOST_NAMED = 2


@dataclass(frozen=True, eq=False)
class _Pool:
    """One row of each real person, in a random order. A random split deals these out at random."""

    rows: Encoded
    # How many rows each person has.
    sizes: Ints
    is_held_out: NDArray[np.bool_]

    @classmethod
    def of(cls, tables: Tables) -> Self:
        (train, train_sizes), (holdout, holdout_sizes) = (
            _one_row_each(tables, side) for side in REAL_SIDES
        )
        order = stream(tables.seed, "holdout shift").permutation(len(train) + len(holdout))
        sizes = np.concatenate([train_sizes, holdout_sizes])
        return cls(stack(train, holdout).take(order), sizes[order], order >= len(train))


def holdout_shift(tables: Tables) -> str | None:
    """How the holdout differs, in words that quote no value. None if it doesn't, or is absent."""
    if tables.holdout is None:
        return None
    return tables.related_shift or tables.shared("holdout shift", lambda: _find(tables))


def _find(tables: Tables) -> str | None:
    pool, level = _Pool.of(tables), LEVEL / 2 / tables.tables_scored
    names = [*matrix_names(tables), "the number of rows per person"]
    p_values = np.array([_column_p_value(pool, *counts) for counts in _group_counts(pool)])
    differing = [c for c in np.argsort(p_values, kind="stable") if p_values[c] * len(names) < level]
    if differing:
        where = " and ".join(names[column] for column in differing[:MOST_NAMED])
        return f"the holdout differs from the training rows in {where}"
    if _neighbours_p_value(tables, pool) < level:
        return "the held-out rows resemble each other more than they do the training rows"
    return None


def _one_row_each(tables: Tables, side: Side) -> tuple[Encoded, Ints]:
    """A random row of each of a random sample of the people, and how many rows they have."""
    rows, entities = rows_of(tables, side), entities_of(tables, side)
    rng = stream(tables.seed, "holdout shift", side)
    order = rng.permutation(np.argsort(fingerprints(rows)))
    firsts = order[np.sort(np.unique(entities[order], return_index=True)[1])]
    # People with many rows tend to come first, so they are shuffled again.
    chosen = rng.permutation(firsts)[:MOST_PEOPLE_A_SIDE]
    return rows.take(chosen), np.bincount(entities)[entities[chosen]]


def _group_counts(pool: _Pool) -> Iterator[tuple[Ints, Ints]]:
    """Per column, how many people are in each of its groups: in all, and of the held-out ones."""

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


def _column_p_value(pool: _Pool, everyone: Ints, held_out: Ints) -> float:
    """Fisher's exact test of each group, in both directions, with Bonferroni's correction."""
    people, share = len(pool.rows), pool.is_held_out.mean()
    variance = everyone * (1 - everyone / people) * share * (1 - share)
    odd = (variance > 0) & (np.abs(held_out - everyone * share) > ORDINARY * np.sqrt(variance))
    if not odd.any():
        return 1.0
    dealt = people, everyone[odd], pool.is_held_out.sum()
    fewer = scipy.stats.hypergeom.cdf(held_out[odd], *dealt)
    more = scipy.stats.hypergeom.sf(held_out[odd] - 1, *dealt)
    return float(2 * np.count_nonzero(variance) * np.minimum(fewer, more).min())


def _neighbours_p_value(tables: Tables, pool: _Pool) -> float:
    """Among people who are each other's nearest, whether too few pairs span the two sides.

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

"""Finds the categories that only one member has."""

from dataclasses import dataclass

import numpy as np
import scipy

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.unique_values.value import UniqueValue, chance_of_repeats
from synthboard.metrics.searches import rows_of
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.tabular.encoding import Ints

# A category that fewer people have shows that the table has rare ones, which other rows may share.
RARE_HOLDERS = 10


@dataclass(frozen=True)
class UniqueCategories:
    values: list[UniqueValue]
    # The chance that other real rows would have as many of them.
    p_value: float

    @property
    def hits(self) -> list[UniqueValue]:
        return [each for each in self.values if each.is_hit]


@once_per_cell
def unique_categories(tables: Tables) -> UniqueCategories:
    people, encoding = AttackedPeople.of(tables), tables.encoded.encoding
    trained = len(tables.train)
    values, counts = [], []
    codes = rows_of(tables, "real").codes, tables.encoded.synthetic.codes
    for name, size, real, synthetic in zip(
        encoding.categorical, encoding.sizes, *codes, strict=True
    ):
        holders, owner = np.zeros((2, size), np.int64)
        holders[real], owner[real] = people.holder_counts(real.astype(np.int64)), people.owners
        in_training, sampled = (np.bincount(c, minlength=size) for c in (real[:trained], synthetic))
        counts.append([holders, in_training, sampled])
        is_unique = (holders == 1) & (in_training > 0)
        chances = chance_of_repeats(tables, sampled[is_unique])
        for person, rows, chance in zip(owner[is_unique], sampled[is_unique], chances, strict=True):
            values.append(UniqueValue(name, int(person), bool(rows), float(chance)))
    found = sum(each.is_hit for each in values)
    if not found:
        return UniqueCategories(values, 1.0)
    missed = len(values) - found
    return UniqueCategories(values, _p_value(tables, found, missed, np.concatenate(counts, axis=1)))


def _p_value(tables: Tables, found: int, missed: int, counts: Ints) -> float:
    """Tests the hits. `counts` has each category's people, training rows and synthetic rows."""
    holders, in_training, sampled = counts
    is_new = (in_training == 0) & (sampled > 0)
    # Nothing suggests that other people could share a rare category.
    if not is_new.any() and not ((holders > 1) & (holders < RARE_HOLDERS)).any():
        return 0.0
    trained, real_rows = len(tables.train), len(AttackedPeople.of(tables).owners)
    # A category of two people falls to any pair of real or synthetic people alike.
    other_pairs = int((holders == 2).sum() + (is_new & (holders == 1)).sum())
    share = trained / (real_rows + real_rows**2 / 2 / len(tables.synthetic))
    so_many = scipy.stats.binom.sf(found - 1, found + other_pairs, share)
    # Other real rows have categories that training lacks, as training has some that they lack.
    new, compared = int(is_new.sum()), min(len(tables.synthetic), trained)
    so_few_new = scipy.stats.binom.cdf(new, new + missed, compared / (compared + trained))
    return float(so_many * so_few_new)

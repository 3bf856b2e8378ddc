"""A value that only one member has, and what the samples make of it."""

from dataclasses import dataclass

import numpy as np
import scipy

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Floats, Ints


@dataclass(frozen=True)
class LoneValue:
    column: str
    person: int
    is_hit: bool
    # That other real rows would come as near to it, and as often.
    chance: float


def chance_of_repeats(tables: Tables, rows: Ints) -> Floats:
    """That other real rows, if they have a lone value at all, have it in so many rows."""
    people, made = AttackedPeople.of(tables), len(tables.synthetic)
    # One more person may bring as many rows as any real person has.
    times = np.ceil(rows / people.most_rows)
    return np.asarray(scipy.stats.binom.sf(times - 2, times, made / (made + len(people.owners))))

"""A value that only one member has, and whether the samples reveal it."""

from dataclasses import dataclass

import numpy as np
import scipy

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Floats, Ints


@dataclass(frozen=True)
class UniqueValue:
    column: str
    person: int
    is_hit: bool
    # The chance that other real rows would come as near to it, and as often.
    chance: float


def chance_of_repeats(tables: Tables, rows: Ints) -> Floats:
    """Returns the chance that other real rows with a unique value have it in so many rows."""
    people, sample_size = AttackedPeople.of(tables), len(tables.synthetic)
    # One more person may bring as many rows as any real person has.
    times = np.ceil(rows / people.max_rows)
    share = sample_size / (sample_size + len(people.owners))
    return np.asarray(scipy.stats.binom.sf(times - 2, times, share))

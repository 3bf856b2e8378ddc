"""How near the synthetic values come to a person's, against the gap to the next real value."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.resolutions import Numbers
from synthboard.tabular.encoding import Floats


@dataclass(frozen=True, eq=False)
class Gaps:
    """In one numeric column, for each person."""

    # From −½, far from every synthetic value, to ½, on one; 0 for a value that others share.
    closeness: Floats
    # The gap to the next real value: where a synthetic value lies well within it, and where none
    # does. Else 0. A value that stands far apart stays recognisable through noise.
    echoed: Floats
    unechoed: Floats

    @classmethod
    def of(cls, numbers: Numbers, people: AttackedPeople) -> Self:
        values, alone = numbers.values, numbers.real == 1
        steps = np.diff(values[numbers.real > 0], prepend=-np.inf, append=np.inf)
        apart = np.zeros(len(values))
        apart[numbers.real > 0] = np.nan_to_num(np.minimum(steps[:-1], steps[1:]), posinf=0)
        made = np.concatenate([[-np.inf], values[numbers.synthetic > 0], [np.inf]])
        above = made.searchsorted(values)
        reach = np.minimum(values - made[above - 1], made[above] - values)
        closeness = np.where(alone & (apart > 0), apart / (apart + reach) - 0.5, 0)
        near = reach < apart / 2
        figures = np.array([closeness, apart * (alone & near), apart * (alone & ~near)], np.float32)
        # A missing value's place is one past the end.
        by_row = np.pad(figures, [(0, 0), (0, 1)])[:, numbers.places[people.rows]]
        return cls(people.mean(by_row[0]), *people.most(by_row[1:]))

"""Measures how near a synthetic value comes to a person's, relative to the next real value."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.resolutions import PooledColumn
from synthboard.tabular.encoding import Floats


@dataclass(frozen=True, eq=False)
class IsolatedValues:
    """The signals of one numeric column, with a number for each person."""

    # From −½, far from every synthetic value, to ½, on one; 0 for a value that others share.
    closeness: Floats
    # The distance to the next real value, or 0: first where a synthetic value lies well within that
    # distance, then where none does. A value that stands far apart stays recognisable through
    # noise.
    reproduced: Floats
    not_reproduced: Floats

    @classmethod
    def of(cls, numbers: PooledColumn, people: AttackedPeople) -> Self:
        values, alone = numbers.values, numbers.real == 1
        steps = np.diff(values[numbers.real > 0], prepend=-np.inf, append=np.inf)
        spacing = np.zeros(len(values))
        spacing[numbers.real > 0] = np.nan_to_num(np.minimum(steps[:-1], steps[1:]), posinf=0)
        synthetic = np.concatenate([[-np.inf], values[numbers.synthetic > 0], [np.inf]])
        above = synthetic.searchsorted(values)
        miss = np.minimum(values - synthetic[above - 1], synthetic[above] - values)
        closeness = np.where(alone & (spacing > 0), spacing / (spacing + miss) - 0.5, 0)
        near = miss < spacing / 2
        signals = np.array(
            [closeness, spacing * (alone & near), spacing * (alone & ~near)], np.float32
        )
        # A missing value's place is one past the end.
        by_row = np.pad(signals, [(0, 0), (0, 1)])[:, numbers.positions[people.rows]]
        return cls(people.mean(by_row[0]), *people.max(by_row[1:]))

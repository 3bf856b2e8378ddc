"""What a rule is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from synthboard.tabular.encoding import Encoded

Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Rule:
    # In words. It names columns and quotes no row.
    text: str
    # Which of a table's rows break it.
    broken: Callable[[Encoded], Flags]

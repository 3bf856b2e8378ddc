"""How many decimals numbers were meant to have, whatever noise floating point has added."""

import numpy as np
from numpy.typing import NDArray

from synthboard.tabular.encoding import Floats

# Stands for a number that was never rounded.
UNROUNDED = 11
# Arithmetic leaves errors below this share of the last decimal, as in 731.9399999999999.
ARITHMETIC_NOISE = 1e-6
# The greatest relative error of a number that was once a float32.
FLOAT32_NOISE = 2.0**-24


def decimals_of_each(values: Floats) -> NDArray[np.intp]:
    """Returns the decimals of each value. A missing value has none."""
    decimals = np.zeros(len(values), np.intp)
    left = np.flatnonzero(np.isfinite(values))
    largest = np.abs(values[left]).max(initial=0)
    for count in range(UNROUNDED):
        step, rest = 10.0**-count, values[left]
        float32_error = FLOAT32_NOISE * np.abs(rest)
        # Where a float32 could hardly hold this many decimals, its noise would excuse any value.
        allowed = np.where(float32_error < step / 4, float32_error, 0)
        allowed += ARITHMETIC_NOISE * min(step, largest)
        left = left[np.abs(rest - rest.round(count)) > allowed]
        decimals[left] += 1
    return decimals


def intended_decimals(values: Floats) -> int:
    return int(decimals_of_each(values).max(initial=0))


def round_to(values: Floats, decimals: int) -> Floats:
    # Adding zero turns −0.0 into 0.0.
    return values if decimals == UNROUNDED else values.round(decimals) + 0.0

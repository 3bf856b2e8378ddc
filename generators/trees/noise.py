"""Adds noise to counts, so that they can't be read back from a sample of any size."""

import numpy as np

from synthboard.generators.columns.levels import Levels
from synthboard.tabular.encoding import Floats

# The greatest standard deviation of the noise in a count, in rows.
MAX_NOISE = 40


def noisy_shares(counts: Levels | Floats, rng: np.random.Generator) -> Floats:
    """Returns shares whose counts are off by as much as two real samples would differ."""
    variances = np.minimum(2 * counts, MAX_NOISE**2)
    weights = rng.gamma(counts**2 / variances, variances / counts)
    return np.asarray(weights / weights.sum())

"""Counts that can't be read back from a sample, however large."""

import numpy as np

from synthboard.generators.columns.levels import Levels
from synthboard.tabular.encoding import Floats

# In rows: the greatest standard deviation of the noise in a count.
MAX_NOISE = 40


def noisy_shares(counts: Levels | Floats, rng: np.random.Generator) -> Floats:
    """Each count is off by as much as it would differ between two samples of the population."""
    variances = np.minimum(2 * counts, MAX_NOISE**2)
    weights = rng.gamma(counts**2 / variances, variances / counts)
    return np.asarray(weights / weights.sum())

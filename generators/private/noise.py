"""Noise that no seed determines, for a fit whose samples will be released."""

import os
from typing import Any

import numpy as np
from scipy.special import ndtri

from synthboard.tabular.encoding import Floats

# The last bits of one floating-point Gaussian betray what it was added to. A sum of four hides
# them, which is the defence of Opacus's secure mode (Holohan and Braghin 2021). That mode itself
# needs torchcsprng, which is built against one version of torch.
SUMMANDS = 4
# A whole count plus a multiple of this is exact, so no rounding depends on the count.
GRID = 2.0**-24


class SecureNoise:
    """Draws noise from the operating system's cryptographic generator, which no seed determines.

    A private generator uses it when its `secure_noise` setting is true. It takes no arguments, and
    has three methods of NumPy's `Generator`: `random`, `normal` and `integers`.

    >>> noisy_counts = [120, 80] + SecureNoise().normal(loc=0, scale=5, size=2)
    >>> noisy_counts.shape
    (2,)
    """

    def random(self, size: Any) -> Floats:
        """Returns an array of shape `size`, uniform between 0 and 1, and never either."""
        bits = np.frombuffer(os.urandom(8 * int(np.prod(size))), np.uint64) >> np.uint64(12)
        return ((bits + 0.5) * 2.0**-52).reshape(size)

    def normal(self, loc: float, scale: float, size: Any) -> Floats:
        """Returns an array of shape `size`, with mean `loc` and standard deviation `scale`."""
        total = sum(ndtri(self.random(size)) for _ in range(SUMMANDS))
        return np.asarray(loc + np.round(total * (scale / SUMMANDS**0.5 / GRID)) * GRID)

    def integers(self, high: int, *, size: int) -> Any:
        """Returns `size` whole numbers from 0 up to, but excluding, `high`."""
        return (self.random(size) * high).astype(np.int64)


Noise = np.random.Generator | SecureNoise


def poisson_sample(rows: int, rate: float, noise: Noise) -> Any:
    """Returns the positions of a batch that includes each row with probability `rate`."""
    if isinstance(noise, SecureNoise):
        return np.flatnonzero(noise.random(rows) < rate)
    return noise.choice(rows, noise.binomial(rows, rate), replace=False)

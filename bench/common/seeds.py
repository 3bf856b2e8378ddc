"""Independent random streams, all from one seed."""

import numpy as np

from synthboard.common.keys import key_of


def stream_seed(seed: int, *purpose: str | int) -> int:
    """Derives a seed for one purpose, small enough for every library."""
    return int(key_of(seed, *purpose), 16) % 2**31


def stream(seed: int, *purpose: str | int) -> np.random.Generator:
    return np.random.default_rng(stream_seed(seed, *purpose))

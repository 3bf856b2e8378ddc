import numpy as np
import pytest

from synthboard.tabular.neighbours.search import load_kernels
from synthboard.tabular.neighbours.sieve import FULL, MOST, may_hold


@pytest.fixture(scope="module")
def compiled():
    from numba import njit

    load_kernels()
    return njit(lambda tiles, at, asked, row, n, reach: may_hold(tiles, at, asked, row, n, reach))


@pytest.mark.parametrize(("numbers", "codes"), [(0, 0), (1, 0), (0, 3), (7, 9), (900, 0), (2, 600)])
def test_the_vector_code_turns_exactly_at_the_closest_rows_distance(compiled, numbers, codes):
    rng = np.random.default_rng(numbers + codes)
    highs = np.array([256] * numbers + [3] * codes, int)
    tiles = rng.integers(0, highs[:, None], (3, len(highs), 64)).astype(np.uint8)
    asked = rng.integers(0, highs, (4, len(highs))).astype(np.uint8)
    for at, row in np.ndindex(3, 4):
        gaps = abs(tiles[at].T.astype(int) - asked[row])
        distances = gaps[:, :numbers].sum(axis=1) + FULL * (gaps[:, numbers:] > 0).sum(axis=1)
        closest = min(distances.min(), MOST)
        assert compiled(tiles, at, asked, row, numbers, closest)
        for reach in (0, max(closest - 1, 0), closest, MOST):
            arguments = tiles, at, asked, row, numbers, reach
            assert compiled(*arguments) == may_hold(*arguments)
        if 0 < closest <= FULL * 255:
            assert not compiled(tiles, at, asked, row, numbers, closest - 1)

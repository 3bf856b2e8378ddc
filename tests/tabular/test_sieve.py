import numpy as np
import pytest

from synthboard.tabular.neighbours.layout import ROWS_PER_BLOCK
from synthboard.tabular.neighbours.search import load_kernels
from synthboard.tabular.neighbours.sieve import MAX_GAP, MAX_SUM, may_hold

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def compiled():
    from numba import njit

    load_kernels()
    return njit(lambda tiles, at, asked, row, n, reach: may_hold(tiles, at, asked, row, n, reach))


@pytest.mark.parametrize(
    ("numbers", "codes"), [(0, 0), (4, 0), (0, 3), (8, 9), (1200, 0), (4, 600)]
)
def test_the_vector_code_agrees_with_numpy_and_never_loses_the_closest_row(
    compiled, numbers, codes
):
    rng = np.random.default_rng(numbers + codes)
    highs = np.array([256] * numbers + [3] * codes, int)
    tiles = rng.integers(0, highs[:, None], (3, len(highs), ROWS_PER_BLOCK)).astype(np.uint8)
    asked = rng.integers(0, highs, (4, len(highs))).astype(np.uint8)
    for at, row in np.ndindex(3, 4):
        gaps = abs(tiles[at].T.astype(int) - asked[row])
        distances = gaps[:, :numbers].sum(axis=1) + MAX_GAP * (gaps[:, numbers:] > 0).sum(axis=1)
        closest = min(distances.min(), MAX_SUM)
        assert compiled(tiles, at, asked, row, numbers, closest)
        for reach in {0, MAX_SUM, *np.linspace(0.7 * closest, closest, 30).astype(int)}:
            arguments = tiles, at, asked, row, numbers, int(reach)
            assert compiled(*arguments) == may_hold(*arguments)
        assert not closest or not compiled(tiles, at, asked, row, numbers, closest // 4)

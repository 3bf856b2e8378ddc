"""Adapts dpmm's AIM and MST to columns of codes whose sizes are given."""

from random import SystemRandom
from typing import Any

import numpy as np
import pandas as pd

# A whole count plus a multiple of this is exact, so no rounding depends on the count.
GRID = 2.0**-24


class _SecureSelection(np.random.RandomState):
    """dpmm's exponential mechanism makes one weighted choice, which here no seed determines."""

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        if size is None and p is not None:
            return SystemRandom().choices(range(a) if np.ndim(a) == 0 else a, p)[0]
        return super().choice(a, size, replace, p)


class _Mechanism:
    imports = ("dpmm.models",)

    def __init__(
        self,
        sizes: dict[str, int],
        rho_spent: float,
        bins: int,
        secure_noise: bool,
        **settings: Any,
    ) -> None:
        self._sizes, self._rho_spent, self._settings = sizes, rho_spent, settings
        self._secure = secure_noise

    def fit(self, data: pd.DataFrame, schema: Any, seed: int) -> None:
        from dpmm.models import aim
        from dpmm.models.base.mechanisms import mechanism
        from dpmm.models.base.utils import gaussian_noise as from_opendp

        random = (_SecureSelection if self._secure else np.random.RandomState)(seed)

        def noise(sigma: float, size: Any) -> Any:
            """dpmm's own comes from OpenDP, which no seed reaches."""
            if self._secure:
                return np.round(from_opendp(sigma, size) / GRID) * GRID
            return random.normal(0, sigma, size)

        aim.gaussian_noise = mechanism.gaussian_noise = noise
        self._model = self._make(domain=self._sizes, random_state=random, n_jobs=1)
        self._model.fit(data)
        # Estimated from the noisy marginals alone.
        self.details = {"noisy_rows": float(self._model.generator.model.total)}

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        random, fitted = np.random.RandomState(seed), self._model.generator
        self._model.set_random_state(random)
        made = fitted.model.synthetic_data(rows=rows).df
        supports = fitted.compressor.supports
        return pd.DataFrame({name: _unpooled(made[name], supports[name], random) for name in made})

    def _make(self, **common: Any) -> Any:
        raise NotImplementedError


def _unpooled(column: pd.Series, is_common: Any, random: np.random.RandomState) -> Any:
    """Expands the last code, which pools the rare ones. dpmm loses code 0 if it alone is rare."""
    common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common)
    codes = column.to_numpy(int)
    pooled = codes == len(common)
    result = common[np.where(pooled, 0, codes)]
    result[pooled] = random.choice(rare, pooled.sum())
    return result


class Mst(_Mechanism):
    def _make(self, **common: Any) -> Any:
        from dpmm.models.mst import MSTGM

        model = MSTGM(**self._settings, **common)
        model.generator.rho -= self._rho_spent
        # As its constructor has it: a third of rho for each of the two sets of marginals.
        model.generator.sigma = np.sqrt(3 / (2 * model.generator.rho))
        return model


class Aim(_Mechanism):
    def _make(self, **common: Any) -> Any:
        from dpmm.models.aim import AIMGM

        degree = min(self._settings["degree"], len(self._sizes))
        model = AIMGM(**self._settings | {"degree": degree}, **common)
        model.generator.rho -= self._rho_spent
        return model

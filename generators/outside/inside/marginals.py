"""dpmm's AIM and MST, on codes whose numbers are given."""

from typing import Any

import numpy as np
import pandas as pd


class _Mechanism:
    imports = ("dpmm.models",)

    def __init__(self, sizes: dict[str, int], rho_spent: float, bins: int, **settings: Any) -> None:
        self._sizes, self._rho_spent, self._settings = sizes, rho_spent, settings

    def fit(self, data: pd.DataFrame, schema: Any, seed: int) -> None:
        from dpmm.models import aim
        from dpmm.models.base.mechanisms import mechanism

        random = np.random.RandomState(seed)
        # dpmm takes its noise from OpenDP, which no seed reaches.
        aim.gaussian_noise = mechanism.gaussian_noise = lambda sigma, size: random.normal(
            0, sigma, size
        )
        self._model = self._make(domain=self._sizes, random_state=random, n_jobs=1)
        self._model.fit(data)

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        random, fitted = np.random.RandomState(seed), self._model.generator
        self._model.set_random_state(random)
        made = fitted.model.synthetic_data(rows=rows).df
        supports = fitted.compressor.supports
        return pd.DataFrame({name: _unpooled(made[name], supports[name], random) for name in made})

    def _make(self, **common: Any) -> Any:
        raise NotImplementedError


def _unpooled(column: pd.Series, is_common: Any, random: np.random.RandomState) -> Any:
    """The last code pools the rare ones. dpmm's own way back loses code 0 if it alone is rare."""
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

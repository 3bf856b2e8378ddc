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
        self._model.set_random_state(np.random.RandomState(seed))
        return self._model.generate(n_records=rows)

    def _make(self, **common: Any) -> Any:
        raise NotImplementedError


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

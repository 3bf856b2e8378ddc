"""One privacy budget, shared by noisy statistics and DP-SGD under Rényi accounting.

Two tables are neighbours if one has a row more. Half of delta goes to the conversion from Rényi
privacy, and half to the chance that a histogram shows a key that only one of the two could show.
"""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from opacus.accountants import RDPAccountant
from scipy.special import ndtri

from synthboard.generators.private.noise import Noise
from synthboard.tabular.encoding import Floats

# Noise multiplier, sampling rate and number of steps.
PrivacyHistory = list[tuple[float, float, int]]
# Whole orders only: Opacus sums a long series for the others.
ORDERS = np.unique(np.geomspace(2, 4096, 48).astype(int)).tolist()
# What the statistics alone would cost, as a share of epsilon.
STATISTICS_SHARE = 0.5
# The loss curve only informs, so its points get more noise than the other statistics.
LOSS_NOISE = 4


class Budget:
    def __init__(
        self, epsilon: float, delta: float, histograms: int, losses: int, rng: Noise
    ) -> None:
        """Plans for a row count and at most so many histograms and points of a loss curve."""
        self.accountant = RDPAccountant()
        self._epsilon, self._delta, self._rng = epsilon, delta, rng
        # The best order is near 2 ln(1 / delta) / epsilon, and large ones are slow to account.
        self._orders = [order for order in ORDERS if order <= 8 - 8 * np.log(delta) / epsilon]
        self._histograms_left, self._losses = histograms, losses
        self._noise = self._least_noise(
            lambda noise: [(noise, 1, 1 + histograms), (noise * LOSS_NOISE, 1, losses)],
            epsilon * STATISTICS_SHARE,
        )
        self.threshold = 2 - self._noise * float(ndtri(delta / 2 / histograms))

    @property
    def spent(self) -> float:
        return self._cost(self.accountant.history)

    def count(self, rows: int) -> float:
        return rows + float(self._charged_noise(self._noise, 1)[0])

    def loss(self, total: float, cap: float) -> float:
        """Returns a noisy sum of losses that each lie between 0 and `cap`."""
        return total + cap * float(self._charged_noise(self._noise * LOSS_NOISE, 1)[0])

    def frequent_keys(self, keys: pd.Series) -> pd.Series:
        """Returns noisy counts of the keys that many rows have, largest first. Each row has one.

        A key of one row is never shown. The threshold hides that rule, by hiding keys of two rows.
        """
        if not self._histograms_left:
            raise RuntimeError("more histograms were asked for than the budget was planned for")
        self._histograms_left -= 1
        counts = keys.value_counts(sort=False, dropna=False)
        noisy = counts + self._charged_noise(self._noise, len(counts))
        return noisy[(counts > 1) & (noisy > self.threshold)].sort_values(ascending=False)

    def gradient_noise(self, rate: float, steps: int) -> float:
        """Returns the noise multiplier that spends what the statistics have left."""
        reserved = [*self.accountant.history, (self._noise * LOSS_NOISE, 1, self._losses)]
        return self._least_noise(lambda noise: [*reserved, (noise, rate, steps)], self._epsilon)

    def _charged_noise(self, deviation: float, size: int) -> Floats:
        self.accountant.step(noise_multiplier=deviation, sample_rate=1)
        return self._rng.normal(0, deviation, size)

    def _least_noise(self, history: Callable[[float], PrivacyHistory], epsilon: float) -> float:
        low, high = 0.1, 1e7
        while high > low * 1.005:
            middle = (low * high) ** 0.5
            low, high = (low, middle) if self._cost(history(middle)) < epsilon else (middle, high)
        return high

    def _cost(self, history: PrivacyHistory) -> float:
        merged: dict[tuple[float, float], int] = {}
        for noise, rate, steps in history:
            merged[noise, rate] = merged.get((noise, rate), 0) + steps
        accountant = RDPAccountant()
        accountant.history = [(*kind, steps) for kind, steps in merged.items()]
        with warnings.catch_warnings():
            # The bound holds at any order; the search for a noise level passes far from the best.
            warnings.filterwarnings("ignore", "Optimal order is the")
            return float(accountant.get_epsilon(self._delta / 2, alphas=self._orders))

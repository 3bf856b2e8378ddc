"""AIM and MST, on domains that are learnt inside the same privacy budget."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.common.seeds import stream_seed
from synthboard.generators.outside.packaged import ThirdPartyGenerator
from synthboard.generators.private.dp_vae import DpVae
from synthboard.generators.setting_checks import require_at_least, require_between
from synthboard.tabular.schema import Schema


@dataclass
class _MarginalMechanism(ThirdPartyGenerator):
    """The package sees only codes, and is told how many each column has.

    The domains and the mechanism are both zero-concentrated private for a row added or removed, so
    their rhos add up. Half of delta converts that sum, and half is for the domains' thresholds.
    """

    epsilon: float = 1.0
    delta: float = 1e-5
    bins: int = 32
    # Set by `generate`. No seed then repeats the fit.
    secure_noise: bool = False

    imports: ClassVar[tuple[str, ...]] = ("opacus", "scipy.special")
    extra: ClassVar[str] = "dp"
    collapse_advice: ClassVar[str] = DpVae.collapse_advice

    def __post_init__(self) -> None:
        require_at_least(self, bins=1, n_iters=1)
        require_between(self, epsilon=(0.05, 1000), delta=(1e-20, 0.1))

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        from synthboard.generators.private.budget import Budget
        from synthboard.generators.private.domain import domain_of, histograms_needed
        from synthboard.generators.private.noise import SecureNoise

        rng = SecureNoise() if self.secure_noise else np.random.default_rng(seed)
        histograms = histograms_needed(schema)
        budget = Budget(self.epsilon, self.delta, histograms, 0, rng)
        self._domains = {name: domain_of(data[name], schema, self.bins, budget) for name in data}
        # All that were planned are paid for, though a column may have needed fewer.
        noise = budget.accountant.history[0][0]
        spent = histograms / (2 * noise**2)
        sizes = {name: domain.size for name, domain in self._domains.items() if domain.size > 1}
        codes = {}
        for name, size in sizes.items():
            known = self._domains[name].encode(data[name])
            # A value without a code gets one at random, which depends on no other row.
            codes[name] = np.where(known < 0, rng.integers(size, size=len(data)), known)
        self._model = self._model_in_environment(delta=self.delta / 2, sizes=sizes, rho_spent=spent)
        if sizes:
            self._model.fit(pd.DataFrame(codes), Schema({}), stream_seed(seed, "mechanism"))
        self._has_model, self.setup_seconds = bool(sizes), self._model.setup_seconds
        self.details: dict[str, Any] = {"epsilon": self.epsilon, "delta": self.delta}
        if sizes:
            self.details |= self._model.details

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        codes = self._model.sample(rows, seed) if self._has_model else pd.DataFrame()
        zeros = np.zeros(rows, np.intp)
        return pd.DataFrame(
            {
                name: domain.decode(np.asarray(codes.get(name, zeros), np.intp), rng)
                for name, domain in self._domains.items()
            }
        )


@dataclass
class Mst(_MarginalMechanism):
    n_iters: int = 5000

    version: ClassVar[int] = 1
    adapter: ClassVar[str] = "marginals.Mst"


@dataclass
class Aim(_MarginalMechanism):
    n_iters: int = 1000
    # None is 16 for each column.
    rounds: int | None = None
    degree: int = 2
    max_model_size: float = 80

    version: ClassVar[int] = 1
    adapter: ClassVar[str] = "marginals.Aim"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(self, degree=1)

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        if self.rounds is not None and self.rounds < data.shape[1]:
            raise ShareableError(
                f"generator.rounds must be at least the number of columns, {data.shape[1]}. AIM "
                "spends a round on each column before it looks at its budget."
            )
        super().fit(data, schema, seed)

"""A variational autoencoder with differential privacy (DP-SGD, Abadi et al. 2016)."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.generators.columns.levels import Levels
from synthboard.generators.setting_checks import require_at_least, require_between
from synthboard.tabular.encoding import Floats
from synthboard.tabular.schema import Schema

MAX_CODES = 20_000
# Small tables take smaller batches, or they would get too few steps.
MIN_STEPS_PER_EPOCH = 10


@dataclass
class DpVae:
    """All that it learns from the rows, bounds and categories too, is (epsilon, delta)-private."""

    epsilon: float = 3.0
    delta: float = 1e-5
    epochs: int = 20
    batch_size: int = 512
    learning_rate: float = 0.02
    hidden: int = 64
    latent: int = 8
    # The weight of the KL term. At 1, noisy gradients leave most of the latent space unused.
    beta: float = 0.5
    bins: int = 16
    enable_gpu: bool = True
    # Set by `generate`. No seed then repeats the fit.
    secure_noise: bool = False

    version: ClassVar[int] = 1
    imports: ClassVar[tuple[str, ...]] = ("opacus", "torch._dynamo", "scipy.special")
    extra: ClassVar[str] = "dp"
    iterations: ClassVar[str] = "epochs"
    collapse_advice: ClassVar[str] = (
        "Too few rows share a value for the budget to show it. List the column's categories or "
        "bounds under `public` in the dataset's config, or raise generator.epsilon."
    )

    def __post_init__(self) -> None:
        require_at_least(self, epochs=1, batch_size=1, hidden=1, latent=1, beta=0, bins=1)
        require_between(self, epsilon=(0.05, 1000), delta=(1e-20, 0.1), learning_rate=(0, 1))

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        from synthboard.generators.private.budget import Budget
        from synthboard.generators.private.domain import domain_of, histograms_needed
        from synthboard.generators.private.noise import SecureNoise

        rng = np.random.default_rng(seed)
        noise = SecureNoise() if self.secure_noise else rng
        budget = Budget(self.epsilon, self.delta, histograms_needed(schema), self.epochs, noise)
        self._domains = {name: domain_of(data[name], schema, self.bins, budget) for name in data}
        _refuse_too_wide({name: domain.size for name, domain in self._domains.items()})
        codes = np.column_stack([d.encode(data[name]) for name, d in self._domains.items()])
        ranks = [d.ranks(schema.columns[name], rng) for name, d in self._domains.items()]
        self.details = self._train(codes, ranks, budget, rng, noise)
        self.details |= {"epsilon": self.epsilon, "delta": self.delta}
        self.details["epsilon_spent"] = budget.spent

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        columns = zip(self._domains.items(), self._network.generate(rows, rng), strict=True)
        return pd.DataFrame({name: domain.decode(codes, rng) for (name, domain), codes in columns})

    def _train(
        self, codes: Levels, ranks: list[Floats], budget: Any, rng: np.random.Generator, noise: Any
    ) -> dict[str, Any]:
        import torch

        from synthboard.generators.private.network import DpTrainer, Vae

        device = "cuda" if self.enable_gpu and torch.cuda.is_available() else "cpu"
        torch.manual_seed(int(rng.integers(2**63)))
        network = Vae(ranks, self.hidden, self.latent, self.beta).to(device)
        rows = max(budget.count(len(codes)), 1)
        steps = max(math.ceil(rows / self.batch_size), MIN_STEPS_PER_EPOCH)
        secure = noise if self.secure_noise else None
        trainer = DpTrainer(network, budget, rows, steps, self.epochs, self.learning_rate, secure)
        table = torch.from_numpy(codes).to(device)
        losses = [trainer.epoch(table, noise) for _ in range(self.epochs)]
        self._network = network.cpu().eval()
        return {"device": device, "loss": {"loss": losses}, "noisy_rows": rows}


def _refuse_too_wide(sizes: dict[str, int]) -> None:
    if (total := sum(sizes.values())) > MAX_CODES:
        widest = max(sizes, key=sizes.__getitem__)
        raise ShareableError(
            f"dp_vae encodes at most {MAX_CODES:,} categories and bins, and this table has "
            f"{total:,}, {sizes[widest]:,} of them in '{widest}'. Pool its categories, declare it "
            "id or text under `columns`, or lower generator.bins."
        )

"""A variational autoencoder over columns of codes, and its training by DP-SGD."""

import math
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from opacus.grad_sample import GradSampleModuleFastGradientClipping
from opacus.optimizers import DPOptimizerFastGradientClipping
from opacus.utils.fast_gradient_clipping_utils import DPTensorFastGradientClipping
from torch import nn

from synthboard.generators.columns.levels import Levels
from synthboard.generators.private.budget import Budget
from synthboard.generators.private.noise import Noise, SecureNoise, poisson_sample
from synthboard.tabular.encoding import Floats

ROWS_AT_ONCE = 4096
# Stretches ranks to about the range of a standard normal.
RANK_SCALE = 2


class Vae(nn.Module):  # type: ignore[misc]
    """Code −1 is unknown: it is left out of the input and of the loss.

    `ranks` gives each column's codes their rank in its order, from −1 to 1, or 0 if they have
    none. A column's rank is one input, and two outputs shift and narrow its distribution. Under
    noise, those few weights learn a trend long before one weight per code does.
    """

    def __init__(self, ranks: list[Floats], hidden: int, latent: int, beta: float) -> None:
        super().__init__()
        self.sizes, self.latent, self.beta = [len(column) for column in ranks], latent, beta
        sizes, width = torch.tensor(self.sizes), sum(self.sizes)
        self.register_buffer("offsets", sizes.cumsum(0) - sizes)
        self.register_buffer("column_of", torch.arange(len(ranks)).repeat_interleave(sizes))
        self.register_buffer("ranks", torch.from_numpy(np.concatenate(ranks)).float() * RANK_SCALE)
        self.encoder = _two_layers(width + len(ranks), hidden, 2 * latent)
        self.decoder = _two_layers(latent, hidden, width + 2 * len(ranks))
        self.normal_like: Callable[[torch.Tensor], torch.Tensor] = torch.randn_like

    def forward(self, codes: torch.Tensor) -> torch.Tensor:
        """Returns each row's loss."""
        known, slots = (codes >= 0).float(), codes.clamp(min=0) + self.offsets
        one_hot = known.new_zeros(len(codes), len(self.ranks)).scatter_(1, slots, known)
        inputs = torch.cat([one_hot, self.ranks[slots] * known], 1)
        mean, log_variance = self.encoder(inputs).chunk(2, dim=1)
        log_variance = log_variance.clamp(-10, 10)
        logits = self._logits(mean + self.normal_like(mean) * (log_variance / 2).exp())
        logs = torch.cat([part.log_softmax(1) for part in logits.split(self.sizes, 1)], 1)
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(1) / 2
        return self.beta * divergence - (logs * one_hot).sum(1)

    def generate(self, rows: int, rng: np.random.Generator) -> Levels:
        """Returns sampled codes, as (columns, rows)."""
        points = torch.from_numpy(rng.standard_normal((rows, self.latent), np.float32))
        batches = []
        for batch in points.split(ROWS_AT_ONCE):
            logits = self._logits(batch).detach().numpy()
            parts = np.split(logits + rng.gumbel(size=logits.shape), self.offsets[1:].tolist(), 1)
            batches.append(np.array([part.argmax(axis=1) for part in parts]))
        return np.hstack(batches)

    def _logits(self, points: torch.Tensor) -> torch.Tensor:
        widths = [len(self.ranks), len(self.sizes), len(self.sizes)]
        own, shift, narrow = self.decoder(points).split(widths, 1)
        slope = shift[:, self.column_of] - narrow[:, self.column_of] * self.ranks
        return own + slope * self.ranks


def _two_layers(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _normal_like(noise: SecureNoise, like: torch.Tensor, deviation: float = 1) -> torch.Tensor:
    return torch.from_numpy(noise.normal(0, deviation, tuple(like.shape))).to(like)


class _SecureOptimizer(DPOptimizerFastGradientClipping):  # type: ignore[misc]
    noise: SecureNoise

    def add_noise(self) -> None:
        deviation = self.noise_multiplier * self.max_grad_norm
        for weights in self.params:
            total = weights.summed_grad
            weights.grad = (total + _normal_like(self.noise, total, deviation)).view_as(weights)


class DpTrainer:
    """Draws Poisson batches, clips each row's gradient to length 1, and adds noise to the sum."""

    def __init__(
        self,
        network: Vae,
        budget: Budget,
        rows: float,
        steps: int,
        epochs: int,
        rate: float,
        secure: SecureNoise | None = None,
    ) -> None:
        """`rows` is the noisy row count, `steps` those of one epoch, `rate` the learning rate."""
        self._network, self._budget, self._rows, self._steps = network, budget, rows, steps
        # Ghost clipping finds each row's gradient length without building the gradient.
        self._module = GradSampleModuleFastGradientClipping(
            network, loss_reduction="sum", max_grad_norm=1.0
        )
        adam = torch.optim.Adam(network.parameters(), lr=rate)
        self._optimizer = (_SecureOptimizer if secure else DPOptimizerFastGradientClipping)(
            adam,
            noise_multiplier=budget.gradient_noise(1 / steps, steps * epochs),
            max_grad_norm=1.0,
            expected_batch_size=None,
            loss_reduction="sum",
        )
        if secure:
            self._optimizer.noise = secure
            # From a seeded stream, one more row in a batch would shift every later row's draws.
            network.normal_like = partial(_normal_like, secure)
        self._optimizer.attach_step_hook(budget.accountant.get_optimizer_hook_fn(1 / steps))
        self._schedule = torch.optim.lr_scheduler.LinearLR(adam, 1, 0, epochs)

    def epoch(self, codes: torch.Tensor, rng: Noise) -> float:
        """Trains, and returns a noisy mean loss."""
        for _ in range(self._steps):
            self.step(codes[torch.from_numpy(poisson_sample(len(codes), 1 / self._steps, rng))])
        self._schedule.step()
        # Twice the loss of a uniform guess.
        cap = 2 * sum(map(math.log, self._network.sizes)) + 1
        with torch.no_grad():
            losses = torch.cat([self._network(batch) for batch in codes.split(ROWS_AT_ONCE)])
        return self._budget.loss(float(losses.clamp(0, cap).sum()), cap) / self._rows

    def step(self, batch: torch.Tensor) -> None:
        self._optimizer.zero_grad()
        losses = self._module(batch)
        with warnings.catch_warnings():
            # Opacus hooks the first layer too, whose input needs no gradient.
            warnings.filterwarnings("ignore", "Full backward hook is firing")
            DPTensorFastGradientClipping(self._module, self._optimizer, losses, "sum").backward()
        self._optimizer.step()

"""TabDDPM (Kotelnikov et al. 2023): Gaussian diffusion for numbers, multinomial for categories."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from synthboard.generators.diffusion.blocks import TimedMlp, mean
from synthboard.generators.diffusion.categories import CategoricalLayout
from synthboard.generators.diffusion.step import Objective

COSINE_OFFSET, MAX_BETA = 0.008, 0.999
TINY = 1e-30


class TabDdpmModel(Objective):
    def __init__(
        self, numbers: int, sizes: list[int], width: int, hidden: Sequence[int], timesteps: int
    ) -> None:
        super().__init__(numeric=1.0, categorical=1.0)
        self.numbers, self.categories, self.timesteps = numbers, CategoricalLayout(sizes), timesteps
        self.mlp = TimedMlp(numbers + sum(sizes), width, hidden, nn.ReLU)
        times = torch.linspace(0, 1, timesteps + 1, dtype=torch.float64)
        cosine = ((times + COSINE_OFFSET) / (1 + COSINE_OFFSET) * math.pi / 2).cos() ** 2
        beta = (1 - cosine[1:] / cosine[:-1]).clamp(max=MAX_BETA)
        self.beta = nn.Buffer(beta.float())
        # The paper's 1 − ᾱ: the share of noise after step t, and before it.
        noisiness = 1 - (1 - beta).cumprod(0)
        self.noise_share = nn.Buffer(noisiness.float())
        self.noise_before = nn.Buffer(nn.functional.pad(noisiness[:-1], (1, 0)).float())

    def noise(self, *batch: Tensor) -> tuple[Tensor, ...]:
        numbers, codes = batch
        t = torch.randint(self.timesteps, (len(numbers), 1), device=numbers.device)
        # The forward process replaces a category by a uniform draw.
        replaced = torch.rand(codes.shape, device=codes.device) < self.noise_share[t]
        return t, torch.randn_like(numbers), codes.where(~replaced, self._uniform(len(codes)))

    def forward(
        self, numbers: Tensor, codes: Tensor, t: Tensor, epsilon: Tensor, noisy_codes: Tensor
    ) -> Tensor:
        noisy = (1 - self.noise_share[t]).sqrt() * numbers + self.noise_share[t].sqrt() * epsilon
        noisy_hot = self.categories.one_hot(noisy_codes)
        predicted_epsilon, predicted = self._predict(noisy, noisy_hot, t)
        true = self._posterior(self.categories.one_hot(codes), noisy_hot, t)
        # At t = 0 the true posterior is the clean row, so this is the decoder's log-likelihood.
        divergence = true * (_log(true) - _log(predicted))
        bound = self.timesteps * mean(self.categories.total(divergence))
        return torch.stack([mean((predicted_epsilon - epsilon) ** 2), bound])

    def sample(self, rows: int) -> tuple[Tensor, Tensor]:
        device = self.beta.device
        numbers, codes = torch.randn(rows, self.numbers, device=device), self._uniform(rows)
        for t in torch.arange(self.timesteps, device=device).flip(0).view(-1, 1, 1):
            epsilon, posterior = self._predict(numbers, self.categories.one_hot(codes), t)
            beta = self.beta[t]
            numbers = (numbers - beta / self.noise_share[t].sqrt() * epsilon) / (1 - beta).sqrt()
            numbers += (t > 0) * beta.sqrt() * torch.randn_like(numbers)
            codes = self.categories.draw(_log(posterior))
        return numbers, codes

    def _predict(self, numbers: Tensor, one_hot: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the noise in the numbers, and the categories' distribution one step earlier."""
        output = self.mlp(torch.cat([numbers, one_hot], 1), t.float())
        clean = self.categories.log_softmax(output[:, self.numbers :]).exp()
        return output[:, : self.numbers], self._posterior(clean, one_hot, t)

    def _posterior(self, clean: Tensor, noisy: Tensor, t: Tensor) -> Tensor:
        """Returns q(x[t − 1] | x[t], x[0])."""
        uniform = self.categories.uniform
        likelihood = noisy.lerp(uniform, self.beta[t])
        prior = clean.lerp(uniform, self.noise_before[t])
        return self.categories.normalised(likelihood * prior)

    def _uniform(self, rows: int) -> Tensor:
        sizes = self.categories.member.sum(0).long()
        return torch.randint(2**31, (rows, len(sizes)), device=sizes.device) % sizes


def _log(probability: Tensor) -> Tensor:
    return (probability + TINY).log()

"""TabSyn (Zhang et al. 2024): a VAE on column tokens, then EDM diffusion in its latent space."""

import math

import torch
from torch import Tensor, nn

from synthboard.generators.diffusion import blocks
from synthboard.generators.diffusion.blocks import EdmScaling, mean
from synthboard.generators.diffusion.categories import CategoricalLayout
from synthboard.generators.diffusion.step import Objective

BETA_FACTOR, BETA_PATIENCE, MIN_BETA = 0.7, 10, 1e-5
VALIDATION_SHARE, MAX_VALIDATION_ROWS = 0.1, 4096
DEVIATION, LATENT_SCALE = 0.5, 2.0
LOG_SIGMA_MEAN, LOG_SIGMA_DEVIATION = -1.2, 1.2


class Autoencoder(Objective):
    def __init__(
        self,
        numbers: int,
        sizes: list[int],
        token_width: int,
        layers: int,
        feed_forward: int,
        beta: float,
    ) -> None:
        super().__init__(numeric=1.0, categorical=1.0, kl=beta)
        self.categories = CategoricalLayout(sizes)
        self.tokens = blocks.ColumnTokens(blocks.feature_columns(numbers, sizes), token_width)
        self.cls = nn.Parameter((torch.rand(1, 1, token_width) * 2 - 1) * token_width**-0.5)
        self.mean, self.log_variance, self.decoder = (
            blocks.transformer(layers, token_width, feed_forward) for _ in range(3)
        )
        self.read_out = blocks.TokenReadOut(numbers, sizes, token_width)
        self.best, self.stale = nn.Buffer(torch.tensor(math.inf)), nn.Buffer(torch.tensor(0))
        self._validation: tuple[Tensor, ...] = ()

    def split_validation(self, numbers: Tensor, codes: Tensor) -> tuple[Tensor, Tensor]:
        """Keeps some rows for validation, and returns the others, which hold every category."""
        order = torch.randperm(len(codes), device=codes.device)
        places = torch.arange(len(codes), device=codes.device)
        spare = torch.ones_like(order, dtype=torch.bool)
        for column, size in zip(codes[order].T, self.categories.sizes, strict=True):
            spare[order.new_zeros(size).scatter_reduce(0, column, places, "amax")] = False
        count = min(int(VALIDATION_SHARE * len(codes)), MAX_VALIDATION_ROWS)
        held_out = spare & (spare.cumsum(0) <= count)
        # A table too small to spare a row validates on the rows that it trains on.
        validation = order[held_out] if held_out.any() else order[:MAX_VALIDATION_ROWS]
        self._validation = numbers[validation], codes[validation]
        return numbers[order[~held_out]], codes[order[~held_out]]

    def noise(self, *batch: Tensor) -> tuple[Tensor, ...]:
        columns, width = self.tokens.bias.shape
        return (torch.randn(len(batch[0]), columns, width, device=self.cls.device),)

    def forward(self, numbers: Tensor, codes: Tensor, epsilon: Tensor) -> Tensor:
        one_hot = self.categories.one_hot(codes)
        tokens = self._embed(numbers, one_hot)
        centre, log_variance = self.mean(tokens), self.log_variance(tokens)
        latent = centre[:, 1:] + (log_variance[:, 1:] / 2).exp() * epsilon
        rebuilt, logits = self.read_out(self.decoder(latent))
        categorical = self.categories.cross_entropy(logits, one_hot)
        divergence = (centre**2 + log_variance.exp() - log_variance - 1) / 2
        return torch.stack([mean((rebuilt - numbers) ** 2), mean(categorical), mean(divergence)])

    def after_epoch(self, share_done: float, losses: list[float]) -> float:
        numeric, categorical, _ = self(*self._validation, *self.noise(*self._validation)).tolist()
        has_choices = self.categories.levels > self.categories.count
        loss: float = categorical if has_choices else numeric
        self.stale.fill_(0 if loss < self.best else self.stale + 1)
        self.best.clamp_(max=loss)
        if self.stale == BETA_PATIENCE and self.term_weights[2] > MIN_BETA:
            self.term_weights[2] *= BETA_FACTOR
        return loss

    def encode(self, numbers: Tensor, codes: Tensor) -> Tensor:
        return self.mean(self._embed(numbers, self.categories.one_hot(codes)))[:, 1:].flatten(1)

    def decode(self, latent: Tensor) -> tuple[Tensor, Tensor]:
        numbers, logits = self.read_out(self.decoder(latent.unflatten(1, self.tokens.bias.shape)))
        return numbers, self.categories.argmax(logits)

    def _embed(self, numbers: Tensor, one_hot: Tensor) -> Tensor:
        tokens = self.tokens(torch.cat([numbers, one_hot], 1))
        return torch.cat([self.cls.expand(len(tokens), -1, -1), tokens], 1)


class LatentDiffusion(Objective):
    def __init__(self, size: int, width: int) -> None:
        super().__init__(diffusion=1.0)
        self.mlp = blocks.TimedMlp(size, width, [2 * width, 2 * width, width], nn.SiLU)
        self.centre = nn.Buffer(torch.zeros(size))

    def denoise(self, noisy: Tensor, sigma: Tensor) -> Tensor:
        scaling = EdmScaling(sigma, DEVIATION)
        output = self.mlp(scaling.input * noisy, sigma.log() / 4)
        return scaling.skip * noisy + scaling.output * output

    def noise(self, *batch: Tensor) -> tuple[Tensor, ...]:
        (latent,) = batch
        normal = torch.randn(len(latent), 1, device=latent.device)
        return (LOG_SIGMA_MEAN + LOG_SIGMA_DEVIATION * normal).exp(), torch.randn_like(latent)

    def forward(self, latent: Tensor, sigma: Tensor, epsilon: Tensor) -> Tensor:
        clean = (latent - self.centre) / LATENT_SCALE
        denoised = self.denoise(clean + sigma * epsilon, sigma)
        return mean(EdmScaling(sigma, DEVIATION).error(denoised, clean))[None]

    def sample(self, rows: int, steps: int) -> Tensor:
        device = self.centre.device
        sigmas = blocks.noise_level(torch.linspace(1, 0, steps, device=device)).view(-1, 1, 1)
        x = blocks.SIGMA_MAX * torch.randn(rows, len(self.centre), device=device)
        for sigma, next_sigma in zip(sigmas, [*sigmas[1:], None], strict=True):
            raised = blocks.raise_noise(sigma, steps)
            x += (raised**2 - sigma**2).sqrt() * torch.randn_like(x)
            denoised = self.denoise(x, raised)
            if next_sigma is None:
                break
            # Euler's step, and Heun's correction.
            slope = (x - denoised) / raised
            moved = x + (next_sigma - raised) * slope
            next_slope = (moved - self.denoise(moved, next_sigma)) / next_sigma
            x += (next_sigma - raised) * (slope + next_slope) / 2
        return denoised * LATENT_SCALE + self.centre

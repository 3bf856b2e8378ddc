"""TabDiff (Shi et al. 2025): EDM for numbers and masking for categories, on learnt schedules."""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from synthboard.generators.diffusion import blocks
from synthboard.generators.diffusion.blocks import EdmScaling, mean, noise_level
from synthboard.generators.diffusion.categories import CategoricalLayout, open_uniform
from synthboard.generators.diffusion.step import Objective

DEVIATION = 1.0
MASKED_AT_START, MASKED_AT_END = 1e-5, 1 - 1e-3
TEMPERATURE = 0.01


class TabDiffModel(Objective):
    def __init__(
        self,
        numbers: int,
        sizes: list[int],
        token_width: int,
        layers: int,
        feed_forward: int,
        width: int,
        last_numeric_weight: float = 0.0,
    ) -> None:
        super().__init__(numeric=1.0, categorical=1.0)
        self._last_numeric_weight = last_numeric_weight
        self.numbers, self.categories = numbers, CategoricalLayout(sizes)
        self.raw_rho = nn.Parameter(torch.full((numbers,), 7.0))
        self.raw_k = nn.Parameter(torch.full((len(sizes),), -6.0))
        # Each categorical column has one more level, MASK.
        masks = numbers + torch.arange(len(sizes))
        columns = torch.cat([blocks.feature_columns(numbers, sizes), masks])
        self.tokens = blocks.ColumnTokens(columns, token_width)
        self.encoder = blocks.transformer(layers, token_width, feed_forward)
        size = token_width * (numbers + len(sizes))
        self.mlp = blocks.TimedMlp(size, width, [2 * width, 2 * width, width], nn.SiLU)
        self.decoder = blocks.transformer(layers, token_width, feed_forward)
        self.read_out = blocks.TokenReadOut(numbers, sizes, token_width)

    @property
    def rho(self) -> Tensor:
        return softplus(self.raw_rho) + 5

    @property
    def k(self) -> Tensor:
        return softplus(self.raw_k) + 1

    def mask_chance(self, t: Tensor) -> Tensor:
        return (MASKED_AT_END - MASKED_AT_START) * t**self.k + MASKED_AT_START

    def denoise(
        self, numbers: Tensor, sigma: Tensor, one_hot: Tensor, masked: Tensor, t: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the clean numbers, and the logits of the clean categories."""
        scaling = EdmScaling(sigma, DEVIATION)
        shown = one_hot * self.categories.spread(1 - masked)
        tokens = self.encoder(self.tokens(torch.cat([numbers * scaling.input, shown, masked], 1)))
        mixed = self.mlp(tokens.flatten(1), noise_level(t).log() / 4)
        output, logits = self.read_out(self.decoder(mixed.view_as(tokens)))
        return scaling.skip * numbers + scaling.output * output, logits

    def noise(self, *batch: Tensor) -> tuple[Tensor, ...]:
        numbers, codes = batch
        t = open_uniform((len(numbers), 1), numbers.device)
        return t, torch.randn_like(numbers), open_uniform(codes.shape, codes.device).logit()

    def forward(
        self, numbers: Tensor, codes: Tensor, t: Tensor, epsilon: Tensor, logistic: Tensor
    ) -> Tensor:
        sigma, chance = noise_level(t, self.rho), self.mask_chance(t)
        # A straight-through Gumbel-softmax. Of two classes, it is a sigmoid with logistic noise.
        soft = ((chance.logit() + logistic) / TEMPERATURE).sigmoid()
        hard = (soft > 0.5).float()
        masked, one_hot = hard + (soft - soft.detach()), self.categories.one_hot(codes)
        denoised, logits = self.denoise(numbers + sigma * epsilon, sigma, one_hot, masked, t)
        slope = (MASKED_AT_END - MASKED_AT_START) * self.k * t ** (self.k - 1)
        categorical = hard * slope / chance * self.categories.cross_entropy(logits, one_hot)
        numeric = EdmScaling(sigma, DEVIATION).error(denoised, numbers)
        return torch.stack([mean(numeric), mean(categorical)])

    def after_epoch(self, share_done: float, losses: list[float]) -> float:
        self.term_weights[0] = 1 + share_done * (self._last_numeric_weight - 1)
        return sum(losses)

    def sample(self, rows: int, steps: int) -> tuple[Tensor, Tensor]:
        device = self.raw_k.device
        times = torch.linspace(1, 0, steps, device=device).view(-1, 1, 1)
        numbers = blocks.SIGMA_MAX * torch.randn(rows, self.numbers, device=device)
        codes = torch.zeros(rows, self.categories.count, dtype=torch.long, device=device)
        masked = torch.ones(codes.shape, device=device)
        for t, next_t in zip(times, [*times[1:], None], strict=True):
            # Back up a little, adding noise and masks.
            sigma, chance = noise_level(t, self.rho), self.mask_chance(t)
            raised_t, raised = self._add_churn(t, sigma, steps)
            raised_chance = self.mask_chance(raised_t)
            numbers += (raised**2 - sigma**2).sqrt() * torch.randn_like(numbers)
            masked = masked.maximum(_bernoulli(masked, (raised_chance - chance) / (1 - chance)))

            # Euler's step for the numbers, and new values for the masked cells.
            one_hot = self.categories.one_hot(codes)
            denoised, logits = self.denoise(numbers, raised, one_hot, masked, raised_t)
            codes = codes.where(masked == 0, self.categories.draw(logits))
            if next_t is None:
                break
            next_sigma, slope = noise_level(next_t, self.rho), (numbers - denoised) / raised
            moved = numbers + (next_sigma - raised) * slope

            # Heun's correction sees the categories as they were.
            if self.numbers:
                denoised, _ = self.denoise(moved, next_sigma, one_hot, masked, next_t)
                numbers += (next_sigma - raised) * (slope + (moved - denoised) / next_sigma) / 2
            masked = masked * _bernoulli(masked, self.mask_chance(next_t) / raised_chance)
        return denoised, codes

    def _add_churn(self, t: Tensor, sigma: Tensor, steps: int) -> tuple[Tensor, Tensor]:
        if not self.numbers:
            return t, sigma
        raised = blocks.raise_noise(sigma, steps)
        raised_t = blocks.time_of(raised, self.rho).amin(1, keepdim=True)
        return (t, sigma) if raised_t > 1 else (raised_t, raised)


def _bernoulli(like: Tensor, chance: Tensor) -> Tensor:
    return (torch.rand_like(like) < chance).float()

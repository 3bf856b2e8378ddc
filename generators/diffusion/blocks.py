"""The layers and the EDM formulas (Karras et al. 2022) that the three networks are built from."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

SIGMA_MIN, SIGMA_MAX, RHO = 0.002, 80.0, 7.0
# Over a whole run of the sampler, which raises each of its n noise levels by CHURN / n.
CHURN = 1.0


class _PerColumn(nn.Module):  # type: ignore[misc]
    """Holds a vector for each feature, which is a column's number or one of its levels."""

    def __init__(self, columns: Tensor, width: int, bound: float | Tensor) -> None:
        super().__init__()
        self.member = nn.Buffer(nn.functional.one_hot(columns).float())
        self.weight = nn.Parameter(_uniform(len(columns), width) * bound)

    def matrix(self) -> Tensor:
        """Returns (features, columns × width) weights, so that one product serves every column."""
        return (self.member[:, :, None] * self.weight[:, None]).flatten(1)


class ColumnTokens(_PerColumn):
    """Maps numbers and one-hot levels to one token for each column."""

    def __init__(self, columns: Tensor, width: int) -> None:
        super().__init__(columns, width, width**-0.5)
        self.bias = nn.Parameter(_uniform(self.member.shape[1], width) * width**-0.5)

    def forward(self, features: Tensor) -> Tensor:
        return (features @ self.matrix()).unflatten(1, self.bias.shape) + self.bias


class TokenReadOut(_PerColumn):
    """Maps tokens back to the numbers, and to the logits of every level."""

    def __init__(self, numbers: int, sizes: list[int], width: int) -> None:
        columns = feature_columns(numbers, sizes)
        fan_out = torch.tensor([numbers] * numbers + sizes)[columns, None]
        super().__init__(columns, width, (3 / (width + fan_out)).sqrt())
        self.numbers = numbers
        self.bias = nn.Parameter(_uniform(sum(sizes)) * width**-0.5)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        features = tokens.flatten(1) @ self.matrix().T
        return features[:, : self.numbers], features[:, self.numbers :] + self.bias


def feature_columns(numbers: int, sizes: list[int]) -> Tensor:
    """Returns the column of each number, and then that of each level."""
    return torch.repeat_interleave(torch.tensor([1] * numbers + sizes))


class _Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, hidden: int, first: bool) -> None:
        super().__init__()
        self.norm = nn.Identity() if first else nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        nn.init.zeros_(self.query_key_value.bias)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = self.query_key_value(self.norm(tokens)).chunk(3, -1)
        attention = (query * tokens.shape[-1] ** -0.5 @ key.mT).softmax(-1)
        tokens = tokens + attention @ value
        return tokens + self.feed_forward(tokens)


def transformer(layers: int, width: int, hidden: int) -> nn.Module:
    """Builds layers with one head, no projection after attention and no norm at either end."""
    return nn.Sequential(*(_Layer(width, hidden, first=not index) for index in range(layers)))


class TimedMlp(nn.Module):  # type: ignore[misc]
    """Projects its input to `width`, adds a vector for the time, and applies an MLP."""

    def __init__(
        self, size: int, width: int, hidden: Sequence[int], activation: Callable[[], nn.Module]
    ) -> None:
        super().__init__()
        half = width // 2
        self.frequencies = nn.Buffer(10_000 ** -(torch.arange(half) / half))
        self.time = nn.Sequential(nn.Linear(2 * half, width), nn.SiLU(), nn.Linear(width, width))
        self.project = nn.Linear(size, width)
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise([width, *hidden]):
            self.layers.extend([nn.Linear(inputs, outputs), activation()])
        self.layers.append(nn.Linear(hidden[-1], size))
        self.in_bfloat16 = False

    def forward(self, features: Tensor, time: Tensor) -> Tensor:
        """`time` is (rows, 1); or (1, 1) in a sampler, which then embeds it only once."""
        angles = time * self.frequencies
        waves = torch.cat([angles.sin(), angles.cos()], 1)
        with torch.autocast(features.device.type, torch.bfloat16, self.in_bfloat16):
            return self.layers(self.project(features) + self.time(waves)).float()


def noise_level(time: Tensor, rho: float | Tensor = RHO) -> Tensor:
    """Returns sigma, which rises from SIGMA_MIN at time 0 to SIGMA_MAX at time 1."""
    low, high = SIGMA_MIN ** (1 / rho), SIGMA_MAX ** (1 / rho)
    return (low + time * (high - low)) ** rho


def time_of(sigma: Tensor, rho: Tensor) -> Tensor:
    low, high = SIGMA_MIN ** (1 / rho), SIGMA_MAX ** (1 / rho)
    return (sigma ** (1 / rho) - low) / (high - low)


def raise_noise(sigma: Tensor, steps: int) -> Tensor:
    """Raises a noise level by one sampling step's share of `CHURN`."""
    return sigma * min(1 + CHURN / steps, math.sqrt(2))


class EdmScaling:
    """EDM's factors at noise level `sigma`, for data whose deviation is `deviation`."""

    def __init__(self, sigma: Tensor, deviation: float) -> None:
        variance = sigma**2 + deviation**2
        self.skip = deviation**2 / variance
        self.input = variance.rsqrt()
        self.output = sigma * deviation * self.input

    def error(self, denoised: Tensor, clean: Tensor) -> Tensor:
        return ((denoised - clean) / self.output) ** 2


def mean(cells: Tensor) -> Tensor:
    """Returns the mean, or 0 for a table that has no column of this kind."""
    return cells.sum() / max(cells.numel(), 1)


def _uniform(*shape: int) -> Tensor:
    return torch.rand(shape) * 2 - 1

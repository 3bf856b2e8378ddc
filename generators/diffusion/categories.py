"""Arithmetic on all categorical columns at once, with their levels side by side on one axis.

No loop over columns and no padding: a step launches as few kernels for 50 columns as for one.
"""

import torch
from torch import Tensor, nn


class CategoricalLayout(nn.Module):  # type: ignore[misc]
    def __init__(self, sizes: list[int]) -> None:
        super().__init__()
        self.sizes, self.count, self.levels = sizes, len(sizes), sum(sizes)
        counts = torch.tensor(sizes, dtype=torch.long)
        # For each level: its column, its code there, and its probability under a uniform draw.
        self.column = nn.Buffer(torch.arange(self.count).repeat_interleave(counts))
        self.code = nn.Buffer(torch.arange(self.levels) - (counts.cumsum(0) - counts)[self.column])
        self.uniform = nn.Buffer(1 / counts[self.column])
        self.member = nn.Buffer(torch.eye(self.count)[self.column])

    def total(self, per_level: Tensor) -> Tensor:
        return per_level @ self.member

    def spread(self, per_column: Tensor) -> Tensor:
        return per_column @ self.member.T

    def one_hot(self, codes: Tensor) -> Tensor:
        return (self._spread_exactly(codes) == self.code).float()

    def normalised(self, weights: Tensor) -> Tensor:
        return weights / self.spread(self.total(weights))

    def log_softmax(self, logits: Tensor) -> Tensor:
        shifted = logits - self._spread_exactly(self._highest(logits.detach()))
        return shifted - self.spread(self.total(shifted.exp()).log())

    def cross_entropy(self, logits: Tensor, one_hot: Tensor) -> Tensor:
        return -self.total(self.log_softmax(logits) * one_hot)

    def argmax(self, scores: Tensor) -> Tensor:
        is_highest = scores == self._spread_exactly(self._highest(scores))
        return self._highest(is_highest * self.code)

    def draw(self, logits: Tensor) -> Tensor:
        """Draws a code for each column, by the Gumbel-max trick."""
        return self.argmax(logits - (-open_uniform(logits.shape, logits.device).log()).log())

    def _spread_exactly(self, per_column: Tensor) -> Tensor:
        """Is like `spread`, but exact even where a GPU rounds its products to TF32."""
        return per_column.gather(1, self.column.expand(len(per_column), -1))

    def _highest(self, per_level: Tensor) -> Tensor:
        highest = per_level.new_zeros(len(per_level), self.count)
        columns = self.column.expand_as(per_level)
        return highest.scatter_reduce(1, columns, per_level, "amax", include_self=False)


def open_uniform(shape: tuple[int, ...], device: torch.device) -> Tensor:
    """Draws uniform numbers that are never 0, whose logarithm a long fit would otherwise meet."""
    return torch.rand(shape, device=device).clamp(min=2**-24)

"""One update of a model's weights, plain or fast."""

import torch
from torch import Tensor, nn

from synthboard.generators.diffusion.blocks import TimedMlp


class Objective(nn.Module):  # type: ignore[misc]
    """A network with its loss. Called on a batch and its noise, it returns the loss's terms."""

    def __init__(self, **terms: float) -> None:
        """Each term's name, with its weight in the loss."""
        super().__init__()
        self.terms = list(terms)
        self.term_weights = nn.Buffer(torch.tensor(list(terms.values())))

    def noise(self, *batch: Tensor) -> tuple[Tensor, ...]:
        """All that is random in a step. It is drawn apart, so that compiling changes no draw."""
        raise NotImplementedError

    def after_epoch(self, share_done: float, losses: list[float]) -> float:
        """May reweigh the terms. Returns the loss that steers the learning rate."""
        return sum(losses)


class Step:
    """Never reads a value back from the device, so a GPU doesn't wait for Python."""

    def __init__(self, model: Objective, learning_rate: float, weight_decay: float) -> None:
        self.model = self._terms = model
        self.optimiser = torch.optim.AdamW(
            model.parameters(), learning_rate, weight_decay=weight_decay, fused=True
        )

    def accelerate(self, bfloat16: bool, backend: str = "inductor") -> None:
        """Compiles the loss and its gradient, which a GPU then replays as CUDA graphs."""
        use_bfloat16(self.model, bfloat16)
        # Torch compiles a function only so many times, and a search fits many models.
        torch.compiler.reset()
        mode = "reduce-overhead" if backend == "inductor" else None
        self._terms = torch.compile(
            self.model, fullgraph=True, dynamic=False, backend=backend, mode=mode
        )

    def gradients(self, *batch: Tensor) -> Tensor:
        """Leaves them in the model, and returns the loss's terms."""
        torch.compiler.cudagraph_mark_step_begin()
        self.optimiser.zero_grad()
        terms = self._terms(*batch, *self.model.noise(*batch))
        terms.backward(self.model.term_weights)
        # A CUDA graph overwrites its output at the next step.
        return terms.detach().clone()

    def __call__(self, *batch: Tensor) -> Tensor:
        terms = self.gradients(*batch)
        self.optimiser.step()
        return terms


def use_bfloat16(model: nn.Module, enabled: bool) -> None:
    """In the wide MLPs alone: tokens, schedules and losses need float32."""
    for module in model.modules():
        if isinstance(module, TimedMlp):
            module.in_bfloat16 = enabled

"""Updates a model's weights once, either eagerly or through a compiled graph."""

import torch
from torch import Tensor, nn

from synthboard.generators.diffusion.blocks import TimedMlp

INDUCTOR_OPTIONS = {
    "triton.cudagraphs": True,
    # Otherwise kernels are chosen by timing them, and each choice rounds its sums differently.
    "deterministic": True,
    "triton.autotune_pointwise": False,
}


class Objective(nn.Module):  # type: ignore[misc]
    """A network with its loss. Called on a batch and its noise, it returns the loss's terms."""

    def __init__(self, **terms: float) -> None:
        """`terms` gives each term's name, with its weight in the loss."""
        super().__init__()
        self.terms = list(terms)
        self.term_weights = nn.Buffer(torch.tensor(list(terms.values())))

    def noise(self, *batch: Tensor) -> tuple[Tensor, ...]:
        """Draws all that is random in a step, separately, so that compiling changes no draw."""
        raise NotImplementedError

    def after_epoch(self, share_done: float, losses: list[float]) -> float:
        """May reweigh the terms. Returns the loss that steers the learning rate."""
        return sum(losses)


class TrainingStep:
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
        options = _inductor_options() if backend == "inductor" else None
        self._terms = torch.compile(
            self.model, fullgraph=True, dynamic=False, backend=backend, options=options
        )

    def gradients(self, *batch: Tensor) -> Tensor:
        """Leaves the gradients in the model, and returns the loss's terms."""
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


def _inductor_options() -> dict[str, bool]:
    """Returns those of INDUCTOR_OPTIONS that the installed torch has."""
    known = torch._inductor.list_options()
    return {name: value for name, value in INDUCTOR_OPTIONS.items() if name in known}


def use_bfloat16(model: nn.Module, enabled: bool) -> None:
    """Switches only the wide MLPs, since tokens, schedules and losses need float32."""
    for module in model.modules():
        if isinstance(module, TimedMlp):
            module.in_bfloat16 = enabled

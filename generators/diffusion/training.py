"""The training loop of all three methods, with its progress and checkpoints."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from synthboard.common.errors import ShareableError
from synthboard.common.seeds import stream_seed
from synthboard.generators.diffusion.step import Objective, TrainingStep, use_bfloat16
from synthboard.generators.fit_progress import current_fit

# How often a batch's loss is timed. The least time is the one that other processes disturbed least.
TIMINGS = 10


@dataclass(frozen=True)
class TrainingPlan:
    epochs: int
    # The batches of an epoch are equally large, so that one compiled step serves them all.
    batches: int
    learning_rate: float
    weight_decay: float = 0.0
    # The rate's factor, and the epochs without a better loss before it applies.
    # Without it, the rate falls linearly to 0.
    plateau: tuple[float, int] | None = None
    # The decay, per epoch, of a moving average of the weights, which is then the result.
    average: float | None = None
    # Ends after so many epochs without a better loss. The best epoch's weights are the result.
    stop_after: int | None = None

    @property
    def updates(self) -> int:
        return self.epochs * self.batches


class Trainer:
    """Trains a method's models, one after another. A kill at any point changes no result."""

    def __init__(self, seed: int, enable_gpu: bool, accelerate: bool) -> None:
        on_gpu = enable_gpu and torch.cuda.is_available()
        self.device = torch.device("cuda" if on_gpu else "cpu")
        self.curves: dict[str, list[float]] = {}
        self._seed, self._accelerate, self._fit = seed, accelerate and on_gpu, current_fit()
        saved = self._fit.checkpoint
        self._states: list[Any] = torch.load(saved, "cpu", weights_only=True) if saved else []
        self._trained = 0
        # For the models that are built next.
        torch.manual_seed(seed)

    def train(
        self,
        model: Objective,
        data: tuple[Tensor, ...],
        plan: TrainingPlan,
        span: tuple[float, float] = (0, 1),
    ) -> None:
        """`span` is the part of the whole fit's time that this model is expected to take."""
        stage, self._trained = self._trained, self._trained + 1
        run = _TrainingState(model, plan)
        if stage < len(self._states):
            run.load(self._states[stage])
        if self._accelerate:
            run.step.accelerate(torch.cuda.is_bf16_supported(including_emulation=False))

        def save(path: Path) -> None:
            torch.save([*self._states[:stage], run.state()], path)

        def done() -> float:
            return span[0] + (span[1] - span[0]) * run.updates / plan.updates

        while not run.is_over:
            # Each epoch has a seed of its own, so a checkpoint needs no generator's state.
            torch.manual_seed(stream_seed(self._seed, stage, len(run.losses)))
            total = torch.zeros_like(model.term_weights)
            for rows in _batches(len(data[0]), plan.batches, self.device):
                total += run.update(*(tensor[rows] for tensor in data))
                self._fit.progress(done(), 1)
            run.end_epoch((total / plan.batches).tolist())
            self._fit.progress(done(), 1, save)
        self._states[stage : stage + 1] = [run.state()]
        run.finish()
        self.curves |= dict(zip(model.terms, map(list, zip(*run.losses, strict=True)), strict=True))


def expected_seconds(model: Objective, data: tuple[Tensor, ...], plan: TrainingPlan) -> float:
    """Estimates the training time from one batch, to apportion the progress among models."""
    batch = [tensor[: math.ceil(len(tensor) / plan.batches)] for tensor in data]
    times: list[float] = []
    while len(times) < 2 or (len(times) < TIMINGS and sum(times) < 1):
        start = time.perf_counter()
        model(*batch, *model.noise(*batch)).tolist()
        times.append(time.perf_counter() - start)
    return min(times) * plan.updates


def _batches(rows: int, count: int, device: torch.device) -> Tensor:
    """Shuffles every row into batches, repeating the first few to fill the last batch."""
    order = torch.randperm(rows, device=device)
    return torch.cat([order, order[: -rows % count]]).view(count, -1)


class _TrainingState:
    """Holds everything that changes while one model trains."""

    def __init__(self, model: Objective, plan: TrainingPlan) -> None:
        self._model, self._plan = model, plan
        self.step = TrainingStep(model, plan.learning_rate, plan.weight_decay)
        factor, patience = plan.plateau or (0.5, plan.epochs)
        self._plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(
            self.step.optimiser, factor=factor, patience=patience
        )
        # The moving average, the best weights or the last, as the recipe says.
        self._result = [weight.detach().clone() for weight in model.parameters()]
        self.losses: list[list[float]] = []
        self.updates = 0
        self._best, self._stale_epochs = math.inf, 0

    @property
    def is_over(self) -> bool:
        return len(self.losses) >= self._plan.epochs or self._stale_epochs == self._plan.stop_after

    def update(self, *batch: Tensor) -> Tensor:
        if self._plan.plateau is None:
            remaining = 1 - self.updates / self._plan.updates
            self.step.optimiser.param_groups[0]["lr"] = self._plan.learning_rate * remaining
        self.updates += 1
        return self.step(*batch)

    def end_epoch(self, losses: list[float]) -> None:
        if not math.isfinite(sum(losses)):
            raise ShareableError("The loss is no longer finite. Lower generator.learning_rate.")
        plan = self._plan
        self.losses.append(losses)
        with torch.no_grad():
            monitored_loss = self._model.after_epoch(len(self.losses) / plan.epochs, losses)
            self._plateau.step(monitored_loss)
            self._stale_epochs = 0 if monitored_loss < self._best else self._stale_epochs + 1
            self._best = min(self._best, monitored_loss)
            if plan.stop_after is None or not self._stale_epochs:
                weights = list(self._model.parameters())
                torch._foreach_lerp_(self._result, weights, 1 - (plan.average or 0))

    def finish(self) -> None:
        use_bfloat16(self._model, False)
        self._model.zero_grad()
        self._model.requires_grad_(False)
        torch._foreach_copy_(list(self._model.parameters()), self._result)

    def state(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()} | {
            "result": self._result,
            "history": (self.losses, self.updates, self._best, self._stale_epochs),
        }

    def load(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
        for weight, saved in zip(self._result, state["result"], strict=True):
            weight.copy_(saved)
        self.losses, self.updates, self._best, self._stale_epochs = state["history"]

    def _parts(self) -> dict[str, Any]:
        return {"model": self._model, "optimiser": self.step.optimiser, "plateau": self._plateau}

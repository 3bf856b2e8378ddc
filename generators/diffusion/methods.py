"""The three generators: their settings, which default to the published ones, and their training."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.generators.setting_checks import require_at_least, require_between
from synthboard.tabular.schema import Schema

if TYPE_CHECKING:
    from torch import Tensor

    from synthboard.generators.diffusion.training import Trainer

# Rows that pass through a trained network at once.
CHUNK_ROWS = {"cpu": 1024, "cuda": 10_000}
# TabDiff's 0.997 over 8,000 epochs, in a form that suits a run of any length.
AVERAGE_MEMORIES = 24


@dataclass
class _Diffusion:
    batch_size: int = 4096
    # Small tables take smaller batches, so that an epoch has at least so many.
    min_batches: int = 1
    learning_rate: float = 1e-3
    width: int = 1024
    enable_gpu: bool = True
    # On a GPU: compile the step, and train the wide MLP in bfloat16.
    accelerate: bool = True

    # torch imports its compiler when the first optimiser is made, which is no part of a fit.
    imports: ClassVar[tuple[str, ...]] = ("torch._dynamo", "sklearn.preprocessing")
    iterations: ClassVar[str] = "epochs"
    gpu_memory_gb: ClassVar[float] = 4
    snap_up_to: ClassVar[int] = 0

    def __post_init__(self) -> None:
        require_at_least(self, batch_size=1, min_batches=1, width=2, **{self.iterations: 1})
        require_between(self, learning_rate=(0, 1))

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        import torch

        from synthboard.generators.diffusion.encoding import DiffusionEncoder
        from synthboard.generators.diffusion.training import Trainer

        self._encoding = encoding = DiffusionEncoder(data, schema, self.snap_up_to)
        trainer = Trainer(seed, self.enable_gpu, self.accelerate)
        numbers = torch.tensor(encoding.rows.numbers, dtype=torch.float32, device=trainer.device)
        codes = torch.tensor(encoding.rows.codes, device=trainer.device)
        self._chunk_rows = CHUNK_ROWS[trainer.device.type]
        self._train(trainer, numbers.contiguous(), codes.contiguous())
        self.details = {"device": trainer.device.type, "loss": trainer.curves}

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        import torch

        from synthboard.generators.diffusion.encoding import DiffusionRows

        torch.manual_seed(seed)
        size = self._chunk_rows
        chunks = [self._sample(min(size, rows - start)) for start in range(0, rows, size)]
        numbers, codes = (torch.cat(parts).cpu() for parts in zip(*chunks, strict=True))
        return self._encoding.decode(DiffusionRows(numbers.double().numpy(), codes.numpy()))

    def _batches(self, rows: int) -> int:
        return min(max(math.ceil(rows / self.batch_size), self.min_batches), rows)

    def _train(self, trainer: "Trainer", numbers: "Tensor", codes: "Tensor") -> None:
        raise NotImplementedError

    def _sample(self, rows: int) -> tuple["Tensor", "Tensor"]:
        raise NotImplementedError


@dataclass
class TabDdpm(_Diffusion):
    steps: int = 100_000
    # Fewer steps on a small table, which so many would memorise.
    max_epochs: int | None = None
    learning_rate: float = 1.8e-3
    weight_decay: float = 5e-4
    hidden: list[int] = field(default_factory=lambda: [1024, 2048, 2048, 1024])
    timesteps: int = 1000

    version: ClassVar[int] = 1
    iterations: ClassVar[str] = "steps"
    small_variant: ClassVar[str] = "tabddpm_small"
    snap_up_to: ClassVar[int] = 32

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(self, weight_decay=0, timesteps=2)
        if self.max_epochs is not None:
            require_at_least(self, max_epochs=1)
        if min(self.hidden, default=0) < 1:
            raise InputError(f"generator.hidden must list widths of 1 or more, not {self.hidden}.")

    def _train(self, trainer: "Trainer", numbers: "Tensor", codes: "Tensor") -> None:
        from synthboard.generators.diffusion.tabddpm import TabDdpmModel
        from synthboard.generators.diffusion.training import TrainingPlan

        sizes = self._encoding.sizes
        self._model = TabDdpmModel(numbers.shape[1], sizes, self.width, self.hidden, self.timesteps)
        batches = self._batches(len(numbers))
        epochs = min(math.ceil(self.steps / batches), self.max_epochs or self.steps)
        plan = TrainingPlan(epochs, batches, self.learning_rate, self.weight_decay)
        trainer.train(self._model.to(trainer.device), (numbers, codes), plan)

    def _sample(self, rows: int) -> tuple["Tensor", "Tensor"]:
        return self._model.sample(rows)


@dataclass
class _TokenDiffusion(_Diffusion):
    token_width: int = 4
    layers: int = 2
    feed_forward: int = 128
    # Lower the rate linearly to 0, since a short run never reaches a plateau.
    linear_decay: bool = False
    sampling_steps: int = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(self, token_width=1, layers=0, feed_forward=1, sampling_steps=2)

    def _plateau(self, factor: float, patience: int) -> tuple[float, int] | None:
        return None if self.linear_decay else (factor, patience)

    def _token_settings(self) -> tuple[int, list[int], int, int, int]:
        numbers = self._encoding.rows.numbers.shape[1]
        return numbers, self._encoding.sizes, self.token_width, self.layers, self.feed_forward


@dataclass
class TabDiff(_TokenDiffusion):
    epochs: int = 8000
    # The numeric loss's weight goes linearly from 1 to this.
    last_numeric_weight: float = 0.0

    version: ClassVar[int] = 1
    small_variant: ClassVar[str] = "tabdiff_small"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(self, last_numeric_weight=0)

    def _train(self, trainer: "Trainer", numbers: "Tensor", codes: "Tensor") -> None:
        from synthboard.generators.diffusion.tabdiff import TabDiffModel
        from synthboard.generators.diffusion.training import TrainingPlan

        self._model = TabDiffModel(*self._token_settings(), self.width, self.last_numeric_weight)
        plan = TrainingPlan(
            self.epochs,
            self._batches(len(numbers)),
            self.learning_rate,
            plateau=self._plateau(0.9, 50),
            average=max(1 - AVERAGE_MEMORIES / self.epochs, 0),
        )
        trainer.train(self._model.to(trainer.device), (numbers, codes), plan)

    def _sample(self, rows: int) -> tuple["Tensor", "Tensor"]:
        return self._model.sample(rows, self.sampling_steps)


@dataclass
class TabSyn(_TokenDiffusion):
    epochs: int = 10_001
    vae_epochs: int = 4000
    vae_learning_rate: float = 1e-3
    beta: float = 1e-2

    version: ClassVar[int] = 1
    small_variant: ClassVar[str] = "tabsyn_small"

    def __post_init__(self) -> None:
        super().__post_init__()
        # Without a layer, the mean and the log-variance would be the same tokens.
        require_at_least(self, vae_epochs=1, beta=0, layers=1)
        require_between(self, vae_learning_rate=(0, 1))

    def _train(self, trainer: "Trainer", numbers: "Tensor", codes: "Tensor") -> None:
        import torch

        from synthboard.generators.diffusion.tabsyn import Autoencoder, LatentDiffusion
        from synthboard.generators.diffusion.training import TrainingPlan, expected_seconds

        size = self.token_width * (numbers.shape[1] + codes.shape[1])
        self._vae = vae = Autoencoder(*self._token_settings(), self.beta).to(trainer.device)
        self._diffusion = diffusion = LatentDiffusion(size, self.width).to(trainer.device)
        rows = vae.split_validation(numbers, codes)
        vae_plan = TrainingPlan(
            self.vae_epochs,
            self._batches(len(rows[0])),
            self.vae_learning_rate,
            plateau=self._plateau(0.95, 10),
        )
        diffusion_plan = TrainingPlan(
            self.epochs,
            self._batches(len(numbers)),
            self.learning_rate,
            plateau=self._plateau(0.9, 20),
            stop_after=None if self.linear_decay else 500,
        )
        latent = numbers.new_zeros(len(numbers), size)
        seconds = (
            expected_seconds(vae, rows, vae_plan),
            expected_seconds(diffusion, (latent,), diffusion_plan),
        )
        handover = seconds[0] / sum(seconds)

        trainer.train(vae, rows, vae_plan, (0, handover))
        chunks = zip(numbers.split(self._chunk_rows), codes.split(self._chunk_rows), strict=True)
        latent = torch.cat([vae.encode(*chunk) for chunk in chunks])
        diffusion.centre.copy_(latent.mean(0))
        trainer.train(diffusion, (latent,), diffusion_plan, (handover, 1))

    def _sample(self, rows: int) -> tuple["Tensor", "Tensor"]:
        numbers, codes = self._vae.decode(self._diffusion.sample(rows, self.sampling_steps))
        return numbers, codes

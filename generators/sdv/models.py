"""SDV's single-table models, run as SDV ships them. Every default here is SDV's own."""

from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError, ShareableError, unknown_name
from synthboard.generators.outside.worker.common import seed_torch
from synthboard.generators.sdv.seeds import seed_sampling
from synthboard.generators.sdv.table import SdvTable, real_names_in_errors
from synthboard.generators.setting_checks import require_at_least
from synthboard.tabular.schema import Schema

TABLE = "table"
DISTRIBUTIONS = ("norm", "beta", "truncnorm", "uniform", "gamma", "gaussian_kde")
# The neural models hold the one-hot table densely, at about 20 bytes a cell over all its copies.
MAX_ONE_HOT_CELLS = 300_000_000
MAX_CATEGORIES = 10_000


@dataclass
class _SdvModel:
    enforce_min_max_values: bool = True
    enforce_rounding: bool = True

    synthesizer: ClassVar[str]
    imports: ClassVar[tuple[str, ...]] = ("sdv.single_table", "rdt", "copulas")

    def __post_init__(self) -> None:
        """Subclasses check their settings here."""

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        import joblib
        from sdv import single_table
        from sdv.metadata import Metadata

        self._table = SdvTable(data, schema)
        metadata = Metadata.load_from_dict({"tables": {TABLE: self._table.metadata}})
        seed_torch(seed)
        self._model = getattr(single_table, self.synthesizer)(metadata, **self._settings())
        # CTGAN's transformer would start a worker per core, whatever `threads` says.
        with joblib.parallel_config("sequential"), real_names_in_errors([self._table]):
            if constraints := self._table.constraints(TABLE):
                self._model.add_constraints(constraints)
            self._model.fit({TABLE: self._table.encode(data)})

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        seed_torch(seed)
        seed_sampling(self._model, np.random.default_rng(seed))
        with real_names_in_errors([self._table]):
            return self._table.decode(self._model.sample(rows)[TABLE])

    def _settings(self) -> dict[str, Any]:
        return asdict(self)


@dataclass
class _WithMarginals(_SdvModel):
    default_distribution: str = "beta"
    numerical_distributions: dict[str, str] = field(default_factory=dict)

    collapse_advice: ClassVar[str] = "Try another generator.default_distribution, such as norm."

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in (self.default_distribution, *self.numerical_distributions.values()):
            if name not in DISTRIBUTIONS:
                raise unknown_name("distribution", name, DISTRIBUTIONS)

    def _settings(self) -> dict[str, Any]:
        names = self._table.names
        if unknown := self.numerical_distributions.keys() - names.keys():
            raise unknown_name("numerical_distributions column", min(unknown), names)
        renamed = {names[name]: kind for name, kind in self.numerical_distributions.items()}
        return super()._settings() | {"numerical_distributions": renamed}


@dataclass
class GaussianCopula(_WithMarginals):
    version: ClassVar[int] = 1
    synthesizer: ClassVar[str] = "GaussianCopulaSynthesizer"


@dataclass
class _Neural(_SdvModel):
    epochs: int = 300
    batch_size: int = 500
    embedding_dim: int = 128
    enable_gpu: bool = True

    # torch imports its compiler when the first optimiser is made, which is no part of a fit.
    imports: ClassVar[tuple[str, ...]] = (*_SdvModel.imports, "ctgan", "torch._dynamo")
    iterations: ClassVar[str] = "epochs"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(self, epochs=1, batch_size=1, embedding_dim=1)

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        _refuse_wide_one_hot(data, schema)
        super().fit(data, schema, seed)
        losses = self._model.get_loss_values().drop(columns="Batch", errors="ignore")
        by_epoch = losses.astype(float).groupby("Epoch").mean()
        self.details = {"device": str(self._model._model._device), "loss": by_epoch.to_dict("list")}


@dataclass
class Tvae(_Neural):
    compress_dims: list[int] = field(default_factory=lambda: [128, 128])
    decompress_dims: list[int] = field(default_factory=lambda: [128, 128])
    l2scale: float = 1e-5
    loss_factor: float = 2

    version: ClassVar[int] = 1
    synthesizer: ClassVar[str] = "TVAESynthesizer"


@dataclass
class Ctgan(_Neural):
    generator_dim: list[int] = field(default_factory=lambda: [256, 256])
    discriminator_dim: list[int] = field(default_factory=lambda: [256, 256])
    generator_lr: float = 2e-4
    generator_decay: float = 1e-6
    discriminator_lr: float = 2e-4
    discriminator_decay: float = 1e-6
    discriminator_steps: int = 1
    log_frequency: bool = True
    pac: int = 10

    version: ClassVar[int] = 1
    synthesizer: ClassVar[str] = "CTGANSynthesizer"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(self, pac=1, discriminator_steps=1)
        if self.batch_size % 2 or self.batch_size % self.pac:
            raise InputError(
                f"generator.batch_size must be even and divisible by generator.pac ({self.pac}), "
                f"and {self.batch_size} is not."
            )


@dataclass
class CopulaGan(Ctgan, _WithMarginals):
    version: ClassVar[int] = 1
    synthesizer: ClassVar[str] = "CopulaGANSynthesizer"


def _refuse_wide_one_hot(data: pd.DataFrame, schema: Schema) -> None:
    sizes = data[schema.categorical].nunique()
    if sizes.max() > MAX_CATEGORIES or sizes.sum() * len(data) > MAX_ONE_HOT_CELLS:
        raise ShareableError(
            f"Too many categories to one-hot encode: {sizes.sum():,} over {len(data):,} rows, "
            f"{sizes.max():,} of them in '{sizes.idxmax()}'. Pool its rare categories, declare it "
            "id or text under `columns`, lower dataset.max_rows, or use a tree generator."
        )

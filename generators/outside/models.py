"""The settings and defaults of third-party generators that give no differential privacy."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.generators.outside.packaged import ThirdPartyGenerator
from synthboard.generators.outside.simple_table import SimpleTable
from synthboard.generators.setting_checks import require_at_least
from synthboard.tabular.schema import Schema

DIFFUSION_TYPES = ("flow", "vp")


@dataclass
class _SimpleTableGenerator(ThirdPartyGenerator):
    """A package that takes only plain numbers and categories, to which `SimpleTable` converts."""

    needs_original_labels: ClassVar[bool] = False

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        self._table, self._model = (
            SimpleTable(data, schema, self.needs_original_labels),
            self._model_in_environment(),
        )
        if not self._table.frame.empty:
            self._model.fit(self._table.frame, self._table.schema, seed)
            self.details, self.setup_seconds = self._model.details, self._model.setup_seconds

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        if self._table.frame.empty:
            return self._table.restored(pd.DataFrame(index=range(rows)))
        return self._table.restored(self._model.sample(rows, seed))


@dataclass
class Argn(_SimpleTableGenerator):
    max_epochs: int = 100
    # None lets the package choose.
    batch_size: int | None = None
    model: str = "MOSTLY_AI/Medium"
    # Whether the package hides rare categories and extreme values.
    value_protection: bool = True

    version: ClassVar[int] = 1
    adapter: ClassVar[str] = "argn.Argn"
    gpu_memory_gb: ClassVar[float] = 2
    iterations: ClassVar[str] = "max_epochs"

    def __post_init__(self) -> None:
        require_at_least(self, max_epochs=1)


@dataclass
class Great(_SimpleTableGenerator):
    llm: str = "distilbert/distilgpt2"
    epochs: int = 100
    batch_size: int = 8
    temperature: float = 0.7
    # The longest row to sample, in tokens. None allows for the longest training row.
    max_length: int | None = None

    version: ClassVar[int] = 1
    adapter: ClassVar[str] = "great.Great"
    gpu_memory_gb: ClassVar[float] = 4
    iterations: ClassVar[str] = "epochs"
    needs_original_labels: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require_at_least(self, epochs=1, batch_size=1)


@dataclass
class Realtabformer(_SimpleTableGenerator):
    epochs: int = 1000
    batch_size: int = 8
    # The epochs between its checks for copying, which end the training; 0 makes none.
    n_critic: int = 5
    num_bootstrap: int = 500

    version: ClassVar[int] = 1
    adapter: ClassVar[str] = "realtabformer.Realtabformer"
    gpu_memory_gb: ClassVar[float] = 4
    iterations: ClassVar[str] = "epochs"

    def __post_init__(self) -> None:
        require_at_least(self, epochs=1, batch_size=1, n_critic=0, num_bootstrap=1)


@dataclass
class ForestDiffusion(_SimpleTableGenerator):
    # Flow matching, or variance-preserving diffusion.
    diffusion_type: str = "flow"
    # The number of noise levels, and of noisy copies of each row.
    n_t: int = 50
    duplicate_K: int = 100
    n_estimators: int = 100
    max_depth: int = 7

    version: ClassVar[int] = 1
    adapter: ClassVar[str] = "forest_diffusion.Forest"
    iterations: ClassVar[str] = "n_estimators"

    def __post_init__(self) -> None:
        require_at_least(self, n_t=2, duplicate_K=1, n_estimators=1, max_depth=1)
        if self.diffusion_type not in DIFFUSION_TYPES:
            raise unknown_name("generator.diffusion_type", self.diffusion_type, DIFFUSION_TYPES)


@dataclass
class BayesianNetwork(_SimpleTableGenerator):
    # The most parents of a column.
    degree: int = 2
    histogram_bins: int = 20

    version: ClassVar[int] = 1
    adapter: ClassVar[str] = "bayesian_network.Network"

    def __post_init__(self) -> None:
        require_at_least(self, degree=1, histogram_bins=2)


@dataclass
class PrivBayes(BayesianNetwork):
    """`epsilon` sets the noise and is no guarantee: the package also reads rows without noise."""

    epsilon: float = 0.1

    version: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(self, epsilon=0.001)

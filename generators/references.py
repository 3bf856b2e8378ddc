"""Reference generators, which show what a copy, noise and more real data score."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.generators.columns.number_scale import NumberScale
from synthboard.generators.setting_checks import require_at_least
from synthboard.tabular.dataset import Dataset, plain_frame
from synthboard.tabular.schema import Schema


class _KeepsRows:
    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        self._data, self._schema = data, schema


@dataclass
class Copy(_KeepsRows):
    """Gives the training rows, shuffled. None repeats before all have been given."""

    version: ClassVar[int] = 1

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        order = np.resize(rng.permutation(len(self._data)), rows)
        return self._alter(self._data.iloc[order].reset_index(drop=True), self._schema, rng)

    def fit_related(self, dataset: Dataset, seed: int) -> None:
        self._dataset = dataset

    def sample_related(self, rows: int, seed: int) -> dict[str, pd.DataFrame]:
        if rows != len(self._dataset):
            raise ShareableError("A copy of related tables has their size. Leave `rows` unset.")
        rng = np.random.default_rng(seed)
        tables = {name: self._dataset.tables[name] for name in self._dataset.owned()}
        return {
            name: self._alter(plain_frame(t.frame), t.schema, rng) for name, t in tables.items()
        }

    def _alter(self, rows: pd.DataFrame, schema: Schema, rng: np.random.Generator) -> pd.DataFrame:
        return rows


@dataclass
class NoisyCopy(Copy):
    """A copy whose numeric values are jittered by a share of their standard deviation."""

    noise: float = 0.01

    version: ClassVar[int] = 1

    def __post_init__(self) -> None:
        require_at_least(self, noise=0)

    def _alter(self, rows: pd.DataFrame, schema: Schema, rng: np.random.Generator) -> pd.DataFrame:
        for name in schema.numeric:
            if rows[name].nunique() > 1:
                scale = NumberScale.of(rows[name])
                values = scale.encode(rows[name])
                jitter = rng.normal(0, self.noise * np.nanstd(values), len(rows))
                rows[name] = scale.decode(values + jitter)
        return rows


@dataclass
class Independent(_KeepsRows):
    """Draws each column from its own values, independently of the others."""

    version: ClassVar[int] = 1

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        return pd.DataFrame({name: resample(self._data[name], rows, rng) for name in self._data})


@dataclass
class Uniform(_KeepsRows):
    """Draws every category, and every number in a column's range, with equal probability."""

    version: ClassVar[int] = 1

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        return pd.DataFrame({name: self._column(name, rows, rng) for name in self._data})

    def _column(self, name: str, rows: int, rng: np.random.Generator) -> pd.Series:
        column = self._data[name]
        if self._schema.columns[name] == "categorical" or column.nunique() < 2:
            return resample(column.drop_duplicates(), rows, rng)
        scale = NumberScale.of(column)
        values = scale.encode(column)
        # Half a step more at each end, or rounding would halve the ends' share.
        margin = 0.499 if scale.is_whole else 0
        sampled = rng.uniform(np.nanmin(values) - margin, np.nanmax(values) + margin, rows)
        return scale.decode(np.where(rng.random(rows) < column.isna().mean(), np.nan, sampled))


@dataclass
class Fresh(Copy):
    """Real rows that neither train nor holdout has. The runner fits it on the third split."""

    version: ClassVar[int] = 1

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        if rows > len(self._data):
            raise ShareableError(
                f"There are {len(self._data)} fresh rows, and {rows} were asked for."
            )
        return super().sample(rows, seed)


def resample(column: pd.Series, rows: int, rng: np.random.Generator) -> pd.Series:
    return column.take(rng.integers(len(column), size=rows)).reset_index(drop=True)

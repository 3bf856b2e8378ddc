"""GReaT, from be-great."""

import tempfile
from typing import Any

import pandas as pd

from synthboard.generators.outside.worker.common import numpy_typed, seed_torch, torch_device

# The package's own limit, in tokens, which cuts every row of a wide table short.
DEFAULT_LENGTH = 100
SPARE_LENGTH = 1.2


class Great:
    imports = ("be_great",)

    def __init__(self, temperature: float, max_length: int | None, **settings: Any) -> None:
        self._temperature, self._max_length, self._settings = temperature, max_length, settings

    def fit(self, data: pd.DataFrame, schema: Any, seed: int) -> None:
        from be_great import GReaT

        seed_torch(seed)
        data, self.details = numpy_typed(data), {"device": torch_device()}
        with tempfile.TemporaryDirectory() as scratch:
            self._model = GReaT(
                **self._settings, experiment_dir=scratch, save_strategy="no", seed=seed
            )
            self._model.fit(data)
        self._max_length = self._max_length or self._enough_for(data)

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        seed_torch(seed)
        return self._model.sample(
            rows, temperature=self._temperature, max_length=self._max_length, **self.details
        )

    def _enough_for(self, data: pd.DataFrame) -> int:
        rows = data.to_dict("records")
        texts = [", ".join(f"{name} is {value}" for name, value in row.items()) for row in rows]
        longest = max(map(len, self._model.tokenizer(texts)["input_ids"]))
        return max(DEFAULT_LENGTH, round(longest * SPARE_LENGTH))

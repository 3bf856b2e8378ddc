"""REaLTabFormer, for one table."""

import tempfile
from typing import Any

import pandas as pd

from synthboard.generators.outside.worker.common import numpy_typed, seed_torch, torch_device

FOLDERS = ("checkpoints_dir", "samples_save_dir", "full_save_dir")


class Realtabformer:
    imports = ("realtabformer",)

    def __init__(self, epochs: int, batch_size: int, **stopping: Any) -> None:
        self._settings, self._stopping = {"epochs": epochs, "batch_size": batch_size}, stopping

    def fit(self, data: pd.DataFrame, schema: Any, seed: int) -> None:
        from realtabformer import REaLTabFormer

        seed_torch(seed)
        self.details, self._scratch = {"device": torch_device()}, tempfile.TemporaryDirectory()
        folders = {name: f"{self._scratch.name}/{name}" for name in FOLDERS}
        self._model = REaLTabFormer(
            "tabular", **self._settings, **folders, random_state=seed, seed=seed, report_to=[]
        )
        # It fails on its own default for `gen_kwargs`, which is None.
        self._model.fit(numpy_typed(data), **self._stopping, **self.details, gen_kwargs={})

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        seed_torch(seed)
        # It shuffles the rows with this.
        self._model.random_state = seed
        return self._model.sample(rows, **self.details)

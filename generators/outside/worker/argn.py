"""TabularARGN, from mostlyai-engine."""

from typing import Any

import pandas as pd

from synthboard.generators.outside.worker.common import torch_device


class Argn:
    imports = ("mostlyai.engine",)

    def __init__(self, **settings: Any) -> None:
        self._settings = settings

    def fit(self, data: pd.DataFrame, schema: Any, seed: int) -> None:
        from mostlyai.engine import TabularARGN

        kinds = dict.fromkeys(schema.numeric, "TABULAR_NUMERIC_AUTO")
        kinds |= dict.fromkeys(schema.categorical, "TABULAR_CATEGORICAL")
        self.details = {"device": torch_device()}
        self._model = TabularARGN(
            **self._settings, **self.details, tgt_encoding_types=kinds, random_state=seed, verbose=1
        )
        self._model.fit(data)

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        from mostlyai.engine import set_random_state

        set_random_state(seed)
        # Its default writes `_RARE_` for a rare category, which a column of numbers can't hold.
        return self._model.sample(rows, rare_category_replacement_method="SAMPLE")

"""DataSynthesizer's Bayesian network, which is PrivBayes where it is given an epsilon."""

import tempfile
from functools import partial
from multiprocessing import Pool
from typing import Any

import pandas as pd

from synthboard.generators.outside.worker.common import threads, whole_columns


class Network:
    imports = ("DataSynthesizer.DataDescriber", "DataSynthesizer.DataGenerator")

    def __init__(self, degree: int, histogram_bins: int, epsilon: float = 0) -> None:
        self._degree, self._bins, self._epsilon = degree, histogram_bins, epsilon

    def fit(self, data: pd.DataFrame, schema: Any, seed: int) -> None:
        from DataSynthesizer.DataDescriber import DataDescriber
        from DataSynthesizer.lib import PrivBayes

        PrivBayes.Pool = partial(Pool, threads())
        self._scratch = tempfile.TemporaryDirectory()
        rows, self._description = (f"{self._scratch.name}/{name}" for name in ("rows", "model"))
        data.to_csv(rows, index=False)
        types = dict.fromkeys(data, "Float") | dict.fromkeys(whole_columns(data), "Integer")
        common = {
            "epsilon": self._epsilon,
            "attribute_to_datatype": types | dict.fromkeys(schema.categorical, "String"),
            "attribute_to_is_categorical": dict.fromkeys(schema.categorical, True),
            "attribute_to_is_candidate_key": dict.fromkeys(data, False),
            "seed": seed,
        }
        describer, self._linked = DataDescriber(self._bins), data.shape[1] > 1
        if self._linked:
            describer.describe_dataset_in_correlated_attribute_mode(rows, self._degree, **common)
        else:
            describer.describe_dataset_in_independent_attribute_mode(rows, **common)
        describer.save_dataset_description_to_file(self._description)

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        from DataSynthesizer.DataGenerator import DataGenerator

        generator = DataGenerator()
        if self._linked:
            generator.generate_dataset_in_correlated_attribute_mode(rows, self._description, seed)
        else:
            generator.generate_dataset_in_independent_mode(rows, self._description, seed)
        return generator.synthetic_dataset

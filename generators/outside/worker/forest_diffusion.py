"""ForestDiffusion and ForestFlow."""

from typing import Any

import numpy as np
import pandas as pd

from synthboard.generators.outside.worker.common import threads, whole_columns


class Forest:
    imports = ("ForestDiffusion",)

    def __init__(self, **settings: Any) -> None:
        self._settings = settings

    def fit(self, data: pd.DataFrame, schema: Any, seed: int) -> None:
        from ForestDiffusion import ForestDiffusionModel

        self._labels = {name: pd.Index(data[name].unique()) for name in schema.categorical}
        coded = data.assign(
            **{n: labels.get_indexer(data[n]) for n, labels in self._labels.items()}
        )
        # As its authors advise, each class gets models of its own. It returns the class last.
        by_class = [schema.target] if schema.target in self._labels and data.shape[1] > 1 else []
        features = [name for name in data if name not in by_class]
        self._columns, whole = features + by_class, whole_columns(data)
        sizes = [len(self._labels.get(name, ())) for name in features]
        self._model = ForestDiffusionModel(
            coded[features].astype(float).to_numpy(),
            label_y=coded[schema.target].to_numpy() if by_class else None,
            bin_indexes=[place for place, size in enumerate(sizes) if size == 2],
            cat_indexes=[place for place, size in enumerate(sizes) if size > 2],
            int_indexes=[place for place, name in enumerate(features) if name in whole],
            # One model for all columns fails where there is only one.
            p_in_one=len(features) > 1,
            n_jobs=threads(),
            seed=seed,
            **self._settings,
        )

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        np.random.seed(seed)
        made = pd.DataFrame(self._model.generate(batch_size=rows), columns=self._columns)
        return made.assign(**{n: labels[made[n].astype(int)] for n, labels in self._labels.items()})

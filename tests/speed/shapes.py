"""Generated tables of any shape, for benchmarks of how scoring grows."""

import numpy as np
import pandas as pd

from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.kinds.infer import typed_table


def generated(rows, numeric, categorical, categories, seed):
    """Columns that share three factors, each with as much noise of its own, and a target."""
    loadings = np.random.default_rng(0).normal(size=(numeric + categorical, 3)) / 3**0.5
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(rows, 3))
    columns = {}
    for i, loading in enumerate(loadings):
        values = factors @ loading + rng.normal(size=rows)
        if i < numeric:
            columns[f"n{i}"] = values.round(3)
        else:
            size = 2 if i == numeric else categories
            columns[f"c{i}"] = pd.Categorical((size / (1 + np.exp(-values))).astype(int))
    kinds = {name: "numerical" if name[0] == "n" else "categorical" for name in columns}
    target = f"c{numeric}" if categorical else "n0"
    return Dataset.of(typed_table(pd.DataFrame(columns), kinds, target=target))


def generated_cell(rows, numeric=7, categorical=8, categories=6):
    """An 80/20 split of so many rows, and a fresh sample as the synthetic table."""
    train, holdout, synthetic = (
        generated(int(rows * share), numeric, categorical, categories, seed)
        for seed, share in enumerate([0.8, 0.2, 0.8], 1)
    )
    return Split(train, holdout), synthetic

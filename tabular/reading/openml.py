"""Fetches datasets from OpenML, through scikit-learn."""

from dataclasses import replace

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.reading.download import data_folder


def read_openml(config: DatasetConfig) -> tuple[pd.DataFrame, DatasetConfig]:
    """Returns the rows, and the config with OpenML's kinds and target where it sets none."""
    from sklearn.datasets import fetch_openml

    home = data_folder() / "openml"
    try:
        bunch = fetch_openml(data_id=config.openml_id, data_home=home, as_frame=True, n_retries=1)
    except (OSError, ValueError) as error:
        # scikit-learn has no error of its own for this.
        if "Sparse ARFF" in str(error):
            raise InputError(
                f"OpenML dataset {config.openml_id} is stored as a sparse matrix, which can't be "
                "fetched with its kinds and categories. Download its ARFF file from "
                f"https://www.openml.org/d/{config.openml_id}, and pass that to --data."
            ) from error
        raise InputError(
            f"Couldn't get OpenML dataset {config.openml_id} into {home}: {error}. Check "
            "dataset.openml_id and the connection, or download the table and pass it to --data."
        ) from error
    numeric = dict.fromkeys(bunch.frame.select_dtypes("number"), "numerical")
    targets = bunch.target_names
    target = config.target or (targets[0] if len(targets) == 1 else None)
    return bunch.frame, replace(config, columns=numeric | config.columns, target=target)

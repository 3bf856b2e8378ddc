"""Compares the id and text columns of samples made elsewhere. Our generators never see those."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Ints

# Ids that fill this share of their range are a counter, which any new numbering would repeat.
COUNTER_DENSITY = 0.05
COUNTER = r"^\D*(?P<number>\d{1,15})$"


def identifying_values(tables: Tables) -> Iterator[tuple[str, Ints, Ints]]:
    """Yields each column's title, and ids of its real and synthetic values (−1 if missing)."""
    train, holdout, synthetic = (
        tables.set_aside.get(side, pd.DataFrame()) for side in ("train", "holdout", "synthetic")
    )
    for name in train.columns.intersection(synthetic.columns):
        real = pd.concat([_normalised(frame[name]) for frame in (train, holdout) if name in frame])
        if not _is_counter(real):
            ids = pd.concat([real, _normalised(synthetic[name])]).factorize()[0].astype(np.int64)
            yield f"In {name}, the values", ids[: len(real)], ids[len(real) :]


def _normalised(column: pd.Series) -> pd.Series:
    """Converts to lower-case text, so that neither a number's type nor its case hides a copy."""
    return column.convert_dtypes().astype("string[pyarrow]").str.strip().str.lower()


def _is_counter(values: pd.Series) -> bool:
    numbers = values.dropna().drop_duplicates().str.extract(COUNTER)["number"].astype("Int64")
    if numbers.hasnans or numbers.empty:
        return False
    return bool(len(numbers) >= COUNTER_DENSITY * (numbers.max() - numbers.min()))

"""Content keys for typed tables."""

import hashlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.common.keys import key_of
from synthboard.tabular.column_format import SEVERAL_ZONES
from synthboard.tabular.dataset import Dataset


def row_hashes(frame: pd.DataFrame) -> NDArray[np.uint64]:
    """One number per row, from its values alone."""
    if frame.columns.empty:
        return np.zeros(len(frame), np.uint64)
    return np.asarray(pd.util.hash_pandas_object(frame, index=False))


def frame_digest(frame: pd.DataFrame) -> str:
    """Covers the rows in their order, and the columns' names and dtypes."""
    rows = hashlib.sha256(row_hashes(frame).tobytes()).hexdigest()
    return key_of(rows, [(name, str(dtype)) for name, dtype in frame.dtypes.items()])


def dataset_digest(dataset: Dataset) -> str:
    """Covers the rows, the schemas with their roles, and the links."""
    tables = [
        (name, frame_digest(table.frame), table.schema.to_dict(), table.primary_key)
        for name, table in dataset.tables.items()
    ]
    # Samples are stored with the forms that they are written back in.
    written = [
        (
            name,
            column,
            form.counted,
            form.step,
            form.style,
            form.zone,
            form.missing[: form.writes_code],
        )
        for name, table in dataset.tables.items()
        for column, form in table.formats.items()
        if form.counted or form.writes_code or form.zone not in (None, "UTC", SEVERAL_ZONES)
    ]
    return key_of(tables, dataset.relationships, dataset.root, *written)

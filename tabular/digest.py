"""Content keys for typed tables."""

import hashlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.common.keys import key_of
from synthboard.tabular.column_format import SEVERAL_ZONES
from synthboard.tabular.dataset import Dataset


def row_hashes(frame: pd.DataFrame) -> NDArray[np.uint64]:
    """Returns one number per row, which depends on its values alone."""
    if frame.columns.empty:
        return np.zeros(len(frame), np.uint64)
    return np.asarray(pd.util.hash_pandas_object(frame, index=False))


def frame_digest(frame: pd.DataFrame) -> str:
    """Covers the rows in their order, and the columns' names and dtypes."""
    rows = hashlib.sha256(row_hashes(frame).tobytes()).hexdigest()
    return key_of(rows, [(name, str(dtype)) for name, dtype in frame.dtypes.items()])


def dataset_digest(dataset: Dataset) -> str:
    """Covers the rows, the schemas with their roles, and the links."""
    tables, formats = [], []
    for name, table in dataset.tables.items():
        tables.append((name, frame_digest(table.frame), table.schema.to_dict(), table.primary_key))
        # Samples are stored with the formats that they are written back in.
        for column, each in table.formats.items():
            code = each.missing[:1] if each.writes_code else []
            if each.counted or each.writes_code or each.zone not in (None, "UTC", SEVERAL_ZONES):
                formats.append((name, column, each.counted, each.step, each.style, each.zone, code))
    return key_of(tables, dataset.relationships, dataset.root, *formats)

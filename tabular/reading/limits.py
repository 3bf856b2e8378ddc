"""How large a table may be. Each reader checks before it spends the memory."""

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError

MAX_BYTES = 2**31 - 1
# What a cell takes once it is read, apart from its text.
CELL_BYTES = 8
SIZE_LIMIT = "the limit of 2 GiB"


def check_size(size: float) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"Unpacked, it holds more than {SIZE_LIMIT}. Save a sample of its rows, or fewer "
            "columns."
        )


def check_cells(rows: int, columns: int, cell_bytes: int = CELL_BYTES) -> None:
    """Checks the size of a table whose empty or repeated cells take no room in its file."""
    if rows * columns * cell_bytes > MAX_BYTES:
        raise InputError(
            f"Its {rows:,} rows of {columns:,} columns would take more than {SIZE_LIMIT}. "
            "Save a sample of its rows, or fewer columns."
        )


def check_shared_text(frame: pd.DataFrame) -> None:
    """Checks the size of labels and merged cells, which are held once until typing copies them."""
    check_size(sum(_text_length(column) for _, column in frame.items()))


def _text_length(column: pd.Series) -> int:
    if isinstance(column.dtype, pd.CategoricalDtype):
        rows = column.value_counts(sort=False)
        return int(np.dot([len(str(label)) for label in rows.index], rows))
    if column.dtype == object:
        return sum(len(cell) for cell in column.to_numpy() if isinstance(cell, str))
    return 0

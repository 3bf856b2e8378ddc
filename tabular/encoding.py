"""Encodes tables as arrays, with scales and codes that are fitted on the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.tabular.schema import Schema

Floats = NDArray[np.float64]
Float32s = NDArray[np.float32]
Codes = NDArray[np.int32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
EXACT_IN_FLOAT = 2**53


@dataclass(frozen=True, eq=False)
class Encoded:
    """One table, with each column contiguous: both arrays are (columns, rows)."""

    # In the order of `schema.numeric`; datetimes as seconds; NaN where missing.
    numbers: Floats
    # In the order of `schema.categorical`; see `Encoding.categories`.
    codes: Codes

    def __len__(self) -> int:
        return int(self.numbers.shape[1])

    def take(self, rows: NDArray[Any]) -> Self:
        return type(self)(self.numbers.take(rows, axis=1), self.codes.take(rows, axis=1))


@dataclass(frozen=True, eq=False)
class Encoding:
    numeric: list[str]
    categorical: list[str]
    # Subtracted from each numeric column. It is 0 but for whole numbers too large for a float.
    origins: list[int]
    # The training rows' least and greatest encoded value per numeric column; NaN if it has none.
    low: Floats
    high: Floats
    # With k training categories, codes 0 to k − 1 are those, k is missing and the rest are unseen.
    categories: list[pd.Index]
    # How many codes each categorical column has over all the tables encoded together.
    sizes: list[int]


def encode(frames: Sequence[pd.DataFrame], schema: Schema) -> tuple[Encoding, list[Encoded]]:
    """Encodes typed frames, the first being the training rows. No frame affects an earlier one."""
    train = frames[0]
    origins = [_origin(train[name]) for name in schema.numeric]
    tables = [
        Encoded(
            np.empty((len(schema.numeric), len(frame))),
            np.empty((len(schema.categorical), len(frame)), np.int32),
        )
        for frame in frames
    ]
    for position, name in enumerate(schema.numeric):
        for frame, table in zip(frames, tables, strict=True):
            table.numbers[position] = as_floats(frame[name], origins[position])
    sizes = []
    for position, name in enumerate(schema.categorical):
        known: dict[object, int] = {value: i for i, value in enumerate(train[name].cat.categories)}
        missing = known[None] = len(known)
        for frame, table in zip(frames, tables, strict=True):
            column = frame[name].array
            codes = [known.setdefault(value, len(known)) for value in column.categories]
            table.codes[position] = np.array([*codes, missing], np.int32)[column.codes]
        sizes.append(len(known))
    encoding = Encoding(
        numeric=schema.numeric,
        categorical=schema.categorical,
        origins=origins,
        low=np.fmin.reduce(tables[0].numbers, axis=1, initial=np.nan),
        high=np.fmax.reduce(tables[0].numbers, axis=1, initial=np.nan),
        categories=[train[name].cat.categories for name in schema.categorical],
        sizes=sizes,
    )
    return encoding, tables


def as_floats(column: pd.Series, origin: int = 0) -> Floats:
    """Converts a numerical or datetime column to floats minus `origin`, with NaN for missing."""
    missing = column.isna().to_numpy()
    if column.dtype.kind == "M":
        values = column.to_numpy("datetime64[us]").view(np.int64) / 1e6
    elif origin and column.dtype.kind == "i":
        # Python's integers neither round nor overflow.
        values = (column.to_numpy(object, na_value=origin) - origin).astype(np.float64)
    else:
        values = column.to_numpy(np.float64, na_value=np.nan) - origin
    return np.where(missing, np.nan, values)


def _origin(column: pd.Series) -> int:
    if column.dtype.kind != "i" or column.isna().all():
        return 0
    low, high = int(column.min()), int(column.max())
    return low if max(-low, high) > EXACT_IN_FLOAT else 0

"""Messages and tables between two Pythons, as built-in types, since their libraries differ."""

from __future__ import annotations

import datetime
import pickle
from typing import IO, Any

import numpy as np
import pandas as pd

PROTOCOL = 4
BUILT_IN = (str, int, float, bool, datetime.date)


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, PROTOCOL))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    return pickle.load(pipe)


def packed(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    return [(built_in(name), *_packed(column)) for name, column in frame.items()]


def unpacked(columns: list[tuple[Any, ...]]) -> pd.DataFrame:
    # By position, so that a repeated name reaches the check of the output.
    frame = pd.DataFrame({place: _unpacked(*column[1:]) for place, column in enumerate(columns)})
    frame.columns = [column[0] for column in columns]
    return frame


def built_in(value: Any) -> Any:
    if isinstance(value, dict):
        return {built_in(key): built_in(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [built_in(item) for item in value]
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if type(value) in BUILT_IN:
        return value
    if isinstance(value, (datetime.datetime, np.datetime64)):
        return None if pd.isna(value) else pd.Timestamp(value).isoformat()
    return built_in(value.tolist()) if hasattr(value, "tolist") else str(value)


def _packed(column: pd.Series) -> tuple[str, Any, bool]:
    """The type, the values, and whether they are times in UTC."""
    zoned = isinstance(column.dtype, pd.DatetimeTZDtype)
    if zoned:
        column = column.dt.tz_convert(None)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM":
        return column.dtype.str, column.to_numpy().tobytes(), zoned
    kind = str(column.dtype) if str(column.dtype) in ("Int64", "boolean") else "object"
    return kind, built_in(column.astype(object).tolist()), False


def _unpacked(kind: str, values: Any, zoned: bool) -> pd.Series:
    if not isinstance(values, bytes):
        return pd.Series(values, dtype=kind)
    column = pd.Series(np.frombuffer(values, kind).copy())
    return column.dt.tz_localize("UTC") if zoned else column

"""Passes messages and tables between two Pythons as built-in types, as their libraries differ."""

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


def pack_frame(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    return [(to_built_in(name), *_pack_column(column)) for name, column in frame.items()]


def unpack_frame(columns: list[tuple[Any, ...]]) -> pd.DataFrame:
    # By position, so that a repeated name reaches the check of the output.
    frame = pd.DataFrame(
        {place: _unpack_column(*column[1:]) for place, column in enumerate(columns)}
    )
    frame.columns = [column[0] for column in columns]
    return frame


def to_built_in(value: Any) -> Any:
    if isinstance(value, dict):
        return {to_built_in(key): to_built_in(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_built_in(item) for item in value]
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if type(value) in BUILT_IN:
        return value
    if isinstance(value, (datetime.datetime, np.datetime64)):
        return None if pd.isna(value) else pd.Timestamp(value).isoformat()
    return to_built_in(value.tolist()) if hasattr(value, "tolist") else str(value)


def _pack_column(column: pd.Series) -> tuple[str, Any, bool]:
    """Returns the dtype, the values, and whether they are times in UTC."""
    is_utc = isinstance(column.dtype, pd.DatetimeTZDtype)
    if is_utc:
        column = column.dt.tz_convert(None)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM":
        return column.dtype.str, column.to_numpy().tobytes(), is_utc
    kind = str(column.dtype) if str(column.dtype) in ("Int64", "boolean") else "object"
    return kind, to_built_in(column.astype(object).tolist()), False


def _unpack_column(kind: str, values: Any, is_utc: bool) -> pd.Series:
    if not isinstance(values, bytes):
        return pd.Series(values, dtype=kind)
    column = pd.Series(np.frombuffer(values, kind).copy())
    return column.dt.tz_localize("UTC") if is_utc else column

"""Reads Parquet, Feather and Arrow streams."""

import warnings
from typing import Any

import pandas as pd
import pyarrow as pa

from synthboard.tabular.kinds.names import check_width
from synthboard.tabular.reading.formats.arrow_sizes import (
    check_messages,
    check_parquet,
    check_table,
    messages_of_file,
)

ARROW_SUFFIXES = (".feather", ".arrow", ".arrows")
FILE_MARK, FEATHER_1_MARK, STREAM_MARK = b"ARROW1\0", b"FEA1", b"\xff\xff\xff\xff"


def is_parquet(data: bytes, suffix: str) -> bool:
    return suffix == ".parquet" or (data.startswith(b"PAR1") and data.endswith(b"PAR1"))


def is_arrow(data: bytes, suffix: str) -> bool:
    return (
        suffix in ARROW_SUFFIXES or data.startswith((FILE_MARK, STREAM_MARK)) or _is_feather_1(data)
    )


def read_parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    _register_pandas_types()
    file = pq.ParquetFile(pa.BufferReader(data))
    check_width(len(_data_columns(file.schema_arrow)))
    check_parquet(data, file.metadata)
    return _to_frame(file.read(use_threads=False))


def read_arrow(data: bytes) -> pd.DataFrame:
    _register_pandas_types()
    table = _read_feather_1(data) if _is_feather_1(data) else _read_ipc(data)
    check_table(table)
    return _to_frame(table)


def _is_feather_1(data: bytes) -> bool:
    return data.startswith(FEATHER_1_MARK) and data.endswith(FEATHER_1_MARK)


def _read_feather_1(data: bytes) -> pa.Table:
    """Needs no check beforehand, since this version is never compressed."""
    from pyarrow import feather

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return feather.read_table(pa.BufferReader(data), use_threads=False)


def _read_ipc(data: bytes) -> pa.Table:
    is_stream = data.startswith(STREAM_MARK)
    opened = pa.ipc.open_stream if is_stream else pa.ipc.open_file
    reader = opened(data, options=pa.ipc.IpcReadOptions(use_threads=False))
    check_width(len(_data_columns(reader.schema)))
    check_messages(pa.ipc.MessageReader.open_stream(data) if is_stream else messages_of_file(data))
    return reader.read_all()


def _register_pandas_types() -> None:
    """Makes pandas tell Arrow of its periods, which are otherwise read as bare counts."""
    pa.array(pd.PeriodIndex([], freq="M").array)


def _data_columns(schema: pa.Schema) -> list[int]:
    return [i for i, name in enumerate(schema.names) if not name.startswith("__index_level_")]


def _to_frame(table: pa.Table) -> pd.DataFrame:
    table = table.select(_data_columns(table.schema)).replace_schema_metadata()
    # Arrow finds a column's dtype by its name, which two columns may share.
    numbered = table.rename_columns([str(position) for position in range(table.num_columns)])
    frame = numbered.to_pandas(types_mapper=_pandas_dtype, use_threads=False)
    return frame.set_axis(table.column_names, axis=1, copy=False)


def _pandas_dtype(kind: pa.DataType) -> Any:
    """Returns None for ordered categories and periods, which need pandas' own dtypes."""
    ordered = pa.types.is_dictionary(kind) and kind.ordered
    period = getattr(kind, "extension_name", None) == "pandas.period"
    return None if ordered or period else pd.ArrowDtype(kind)

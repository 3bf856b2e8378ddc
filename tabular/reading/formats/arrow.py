"""Parquet and Feather, whose columns are Arrow's."""

from typing import Any

import pandas as pd
import pyarrow as pa

from synthboard.tabular.kinds.names import check_width


def read_parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    _register_pandas_types()
    file = pq.ParquetFile(pa.BufferReader(data))
    return _frame(file.read(_names(file.schema_arrow), use_threads=False))


def read_feather(data: bytes) -> pd.DataFrame:
    _register_pandas_types()
    file = pa.ipc.open_file(data, options=pa.ipc.IpcReadOptions(use_threads=False))
    names = _names(file.schema)
    table = file.read_all()
    return _frame(table.select([i for i, name in enumerate(table.column_names) if name in names]))


def _register_pandas_types() -> None:
    """Until pandas has told Arrow of its periods, they are read as bare counts."""
    pa.array(pd.PeriodIndex([], freq="M").array)


def _names(schema: pa.Schema) -> list[str]:
    names = [name for name in schema.names if not name.startswith("__index_level_")]
    check_width(len(names))
    return names


def _frame(table: pa.Table) -> pd.DataFrame:
    return table.replace_schema_metadata().to_pandas(types_mapper=_dtype, use_threads=False)


def _dtype(kind: pa.DataType) -> Any:
    """None leaves ordered categories and periods to pandas' own dtypes, which keep their sense."""
    ordered = pa.types.is_dictionary(kind) and kind.ordered
    period = getattr(kind, "extension_name", None) == "pandas.period"
    return None if ordered or period else pd.ArrowDtype(kind)

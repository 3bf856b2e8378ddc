"""Reads SDV's metadata JSON, for one table or several, as settings of a dataset config."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig, TableConfig
from synthboard.tabular.reading.files import require_file

Config = TypeVar("Config", bound=TableConfig)
# The other sdtypes are kinds of personal data, which are set aside as text.
KIND_OF_SDTYPE = {
    "numerical": "numerical",
    "categorical": "categorical",
    "ordinal": "ordinal",
    "boolean": "categorical",
    "datetime": "datetime",
    "id": "id",
}
# SDV has these as datetimes of a format without a day.
KIND_OF_FORMAT = {
    **dict.fromkeys(["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"], "time"),
    **dict.fromkeys(["%Y-%m", "%Y/%m", "%Y%m", "%m/%Y", "%b %Y", "%B %Y"], "month"),
}


def with_metadata(config: DatasetConfig) -> DatasetConfig:
    """Fills in the config from its metadata file. What the config itself sets wins."""
    if config.metadata is None:
        return config
    path = require_file(Path(config.metadata).expanduser())
    try:
        return _merged(config, json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path}: Not SDV metadata ({type(error).__name__}: {error}). "
            "Save it with SDV's `save_to_json`, or unset dataset.metadata."
        ) from error


def _merged(config: DatasetConfig, metadata: dict[str, Any]) -> DatasetConfig:
    described = metadata.get("tables", {"table": metadata})
    if len(described) == 1 and not config.tables:
        return _with_columns(config, *described.values())
    tables = dict(config.tables)
    for name, description in described.items():
        table = _with_columns(tables.get(name, TableConfig()), description)
        links = {
            _single_column(link["child_foreign_key"]): link["parent_table_name"]
            for link in metadata.get("relationships", [])
            if link["child_table_name"] == name
        }
        key = description.get("primary_key")
        composite = key if isinstance(key, list) and len(key) > 1 else []
        tables[name] = replace(
            table,
            primary_key=table.primary_key or (None if composite else _single_column(key)),
            unique=table.unique or composite,
            foreign_keys=links if table.foreign_keys is None else table.foreign_keys,
        )
    return replace(config, tables=tables)


def _with_columns(config: Config, description: dict[str, Any]) -> Config:
    columns = description["columns"]
    kinds = {name: KIND_OF_SDTYPE.get(column["sdtype"], "text") for name, column in columns.items()}
    formats = {}
    for name, column in columns.items():
        if pattern := column.get("datetime_format"):
            formats[name], kinds[name] = pattern, KIND_OF_FORMAT.get(pattern, kinds[name])
    # Before SDV 2, an order was a categorical column's `order` or `order_by`.
    orders = {
        name: column.get("range_values") or column.get("order") or []
        for name, column in columns.items()
        if kinds[name] == "ordinal" or column.keys() & {"order", "order_by"}
    }
    return replace(
        config,
        columns=kinds | config.columns,
        date_formats=formats | config.date_formats,
        orders=orders | config.orders,
    )


def _single_column(key: Any) -> Any:
    """Unwraps a key that comes as a list. Only keys of one column can be followed."""
    if isinstance(key, list) and len(key) > 1:
        raise ValueError(f"the key {key} has several columns")
    return key[0] if isinstance(key, list) else key

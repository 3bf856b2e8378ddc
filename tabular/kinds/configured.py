"""Types one table as its config says, and gives its columns their roles."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import TableConfig
from synthboard.tabular.dataset import Table
from synthboard.tabular.kinds.infer import infer_table, with_decimals
from synthboard.tabular.kinds.names import with_names_like
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.spelling import Spelling

DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def configured_table(raw: RawTable, config: TableConfig) -> tuple[Table, list[str]]:
    """The table, and what was inferred or set aside."""
    if config.shape is not None and list(raw.frame.shape) != config.shape:
        raise InputError(
            f"It has {list(raw.frame.shape)} rows and columns, but dataset.shape is "
            f"{config.shape}. If it was downloaded, delete it to download it again."
        )
    frame = with_names_like(raw.frame, config.columns)
    _check_names(frame, config)
    frame = frame.drop(columns=config.drop) if config.drop else frame
    keys = [key for key in (config.primary_key, *(config.foreign_keys or {})) if key is not None]
    declared = {name: kind for name, kind in config.columns.items() if name not in config.drop}
    spelling = spelling_of(replace(raw, frame=frame), config)
    if config.decimal is not None:
        spelling = replace(spelling, decimals=DECIMAL_MARKS[config.decimal])
    declared |= dict.fromkeys(keys, "id")
    table, notes = infer_table(frame, declared, spelling, columns_with_roles(config))
    return _with_roles(replace(table, primary_key=config.primary_key), config), raw.notes + notes


def columns_with_roles(config: TableConfig) -> set[str]:
    target = [] if config.target is None else [config.target]
    paired = [name for pair in config.key_pairs for name in pair]
    return {*target, *config.keys, *config.sensitive, *paired, *config.public}


def spelling_of(raw: RawTable, config: TableConfig) -> Spelling:
    """The config's decimal mark counts here only where the file itself leaves a doubt."""
    if config.decimal is not None and config.decimal not in DECIMAL_MARKS:
        raise unknown_name("dataset.decimal", config.decimal, ["point", "comma"])
    spelling = Spelling(
        day_first=config.day_first,
        date_formats=config.date_formats,
        missing=config.missing,
        replace=config.replace,
    )
    spelling = with_decimals(spelling, raw.frame, raw.frame.columns, raw.separator)
    if spelling.doubtful and config.decimal is not None:
        return replace(spelling, decimals=DECIMAL_MARKS[config.decimal], doubtful="")
    return spelling


def _with_roles(table: Table, config: TableConfig) -> Table:
    if any(len(pair) != 2 for pair in config.key_pairs):
        raise InputError("Each entry of dataset.key_pairs must name two columns, as in [[a, b]].")
    schema = replace(
        table.schema,
        target=config.target,
        keys=tuple(config.keys),
        sensitive=tuple(config.sensitive),
        key_pairs=tuple((first, second) for first, second in config.key_pairs),
        public=config.public,
        constraints=tuple(config.constraints),
    )
    if config.target is not None and table.frame[config.target].isna().all():
        raise InputError(f"The target '{config.target}' is empty. Choose another column.")
    return replace(table, schema=schema)


def _check_names(frame: pd.DataFrame, config: TableConfig) -> None:
    named: dict[str, Sequence[str | None]] = {
        "target": [config.target],
        "drop": config.drop,
        "date_formats": list(config.date_formats),
        "replace": list(config.replace),
        "primary_key": [config.primary_key],
        "foreign_keys": list(config.foreign_keys or {}),
    }
    for setting, names in named.items():
        for name in names:
            if name is not None and name not in frame.columns:
                what = "target column" if setting == "target" else f"column under `{setting}`:"
                raise unknown_name(what, name, frame.columns)

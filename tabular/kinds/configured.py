"""Types one table as its config says, and gives its columns their roles."""

from dataclasses import replace
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.config import DatasetConfig, TableConfig
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.kinds.infer import infer_table
from synthboard.tabular.kinds.missing_codes import without_missing_codes
from synthboard.tabular.kinds.names import with_names_like
from synthboard.tabular.kinds.time_counts import as_time_counts
from synthboard.tabular.reading.cells import cells_of, excerpt, to_text
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.notation import Notation
from synthboard.tabular.reading.numbers import prefer_int, with_decimals
from synthboard.tabular.schema import constrained_columns

DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
# The settings that name columns, as their value, their items or their keys.
COLUMN_SETTINGS = (
    *("target", "drop", "date_formats", "replace", "missing_codes", "orders"),
    *("unique", "primary_key", "foreign_keys"),
)


def configured_table(raw: RawTable, config: TableConfig) -> tuple[TypedTable, list[str]]:
    """Returns the typed table, and notes on what was inferred or set aside."""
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
    notation = notation_of(replace(raw, frame=frame), config)
    if config.decimal is not None:
        notation = replace(notation, decimals=DECIMAL_MARKS[config.decimal])
    declared |= dict.fromkeys(keys, "id")
    orders = {name: order for name, order in config.orders.items() if name not in config.drop}
    table, notes = infer_table(frame, declared, notation, columns_with_roles(config), orders)
    table = _with_code_formats(table, raw, notation)
    # Public bounds say which values are real.
    table, code_notes = without_missing_codes(table, {*config.missing_codes, *config.public})
    notes = [*raw.notes, *notes, *code_notes, *_unmatched_notes(notation, config)]
    table = _with_roles(replace(table, primary_key=config.primary_key), config)
    return _with_time_steps(table), notes


def columns_with_roles(config: TableConfig) -> set[str]:
    target = [] if config.target is None else [config.target]
    paired = [name for pair in config.key_pairs for name in pair]
    return {*target, *config.keys, *config.sensitive, *paired, *config.public}


def notation_of(raw: RawTable, config: TableConfig) -> Notation:
    """Returns the file's notation. The config's decimal mark counts only if it is ambiguous."""
    if config.decimal is not None and config.decimal not in DECIMAL_MARKS:
        raise unknown_name("dataset.decimal", config.decimal, ["point", "comma"])
    notation = Notation(
        day_first=config.day_first,
        date_formats=config.date_formats,
        missing=config.missing,
        missing_codes={name: _texts(codes) for name, codes in config.missing_codes.items()},
        replace={
            name: dict(zip(_texts(list(changes)), _texts(list(changes.values())), strict=True))
            for name, changes in config.replace.items()
        },
    )
    notation = with_decimals(notation, raw.frame, raw.frame.columns, raw.separator)
    if notation.ambiguous_marks and config.decimal is not None:
        return replace(notation, decimals=DECIMAL_MARKS[config.decimal], ambiguous_marks="")
    return notation


def _texts(values: Any) -> list[str]:
    values = values if isinstance(values, list | tuple) else [values]
    return [to_text(value) or "" for value in values]


def _with_code_formats(table: TypedTable, raw: RawTable, notation: Notation) -> TypedTable:
    """Records the config's and the file's codes in the formats, for holdouts and samples."""
    formats = dict(table.formats)
    for name in table.schema.columns.keys() & {*raw.labels, *notation.missing_codes}:
        labels = raw.labels.get(name, {})
        formats[name] = replace(
            formats.get(name, ColumnFormat()),
            missing=[*notation.missing_codes.get(name, ()), *(c for c in labels if not labels[c])],
            labels={code: label for code, label in labels.items() if label},
        )
    return replace(table, formats=formats)


def _unmatched_notes(notation: Notation, config: TableConfig) -> list[str]:
    """Notes the codes and replacements that did nothing, unless another file may need them."""
    is_only_table = isinstance(config, DatasetConfig)
    if isinstance(config, DatasetConfig) and config.published_holdout is not None:
        return []
    anywhere = {code for _, code in notation.matched}
    notes = [
        f"No column has the value {excerpt(code)}, which dataset.missing lists."
        for code in notation.missing
        if is_only_table and code not in anywhere
    ]
    return notes + [
        f"'{name}' has no value {excerpt(code)}, which dataset.{setting} lists."
        for setting in ("missing_codes", "replace")
        for name, codes in getattr(notation, setting).items()
        for code in codes
        if (name, code) not in notation.matched and name not in config.drop
    ]


def _with_roles(table: TypedTable, config: TableConfig) -> TypedTable:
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
        rules={key: texts for key, texts in config.rules.items() if texts},
        unique=() if set(config.unique) & set(config.drop) else tuple(config.unique),
    )
    if config.target is not None and table.frame[config.target].isna().all():
        raise InputError(f"The target '{config.target}' is empty. Choose another column.")
    return replace(table, schema=schema)


def _with_time_steps(table: TypedTable) -> TypedTable:
    """Gives times that constraints compare one step, and turns public bounds into steps."""
    frame, formats = table.frame.copy(deep=False), dict(table.formats)
    named = {name for spec in table.schema.constraints for name in constrained_columns(spec)}
    clocks = [
        name for name in named & formats.keys() if formats[name].counted in ("time", "duration")
    ]
    step = min((formats[name].step for name in clocks), default=1)
    for name in clocks:
        frame[name] = frame[name] * (formats[name].step // step)
        formats[name] = replace(formats[name], step=step)
    public = dict(table.schema.public)
    for name in (name for name in public if name in formats and formats[name].counted):
        bounds = as_time_counts(
            replace(cells_of(name, pd.Series(public[name])), format=formats[name])
        )
        public[name] = prefer_int(bounds.rows()).to_pylist()
    return replace(table, frame=frame, formats=formats, schema=replace(table.schema, public=public))


def _check_names(frame: pd.DataFrame, config: TableConfig) -> None:
    for setting in COLUMN_SETTINGS:
        value = getattr(config, setting)
        names = [value] if isinstance(value, str) else value or []
        if unknown := [name for name in names if name not in frame.columns]:
            what = "target column" if setting == "target" else f"column under `{setting}`:"
            raise unknown_name(what, unknown[0], frame.columns)

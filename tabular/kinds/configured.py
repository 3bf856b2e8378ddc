"""Types one table as its config says, and gives its columns their roles."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.config import DatasetConfig, TableConfig
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.kinds.infer import infer_table
from synthboard.tabular.kinds.missing_codes import without_noticed_codes
from synthboard.tabular.kinds.names import with_names_like
from synthboard.tabular.kinds.time_counts import as_counted
from synthboard.tabular.reading.cells import cells_of, shown, spell
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.notation import Spelling
from synthboard.tabular.reading.numbers import narrowed, with_decimals
from synthboard.tabular.schema import constrained_columns

DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def configured_table(raw: RawTable, config: TableConfig) -> tuple[TypedTable, list[str]]:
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
    orders = {name: order for name, order in config.orders.items() if name not in config.drop}
    table, notes = infer_table(frame, declared, spelling, columns_with_roles(config), orders)
    table = _with_codes(table, raw, spelling)
    # Public bounds say which values are real.
    table, noticed = without_noticed_codes(table, {*config.missing_codes, *config.public})
    notes = [*raw.notes, *notes, *noticed, *_unmatched(spelling, config)]
    table = _with_roles(replace(table, primary_key=config.primary_key), config)
    return _with_counted_settings(table), notes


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
        missing_codes={name: _texts(codes) for name, codes in config.missing_codes.items()},
        replace={
            name: dict(zip(_texts(list(changes)), _texts(list(changes.values())), strict=True))
            for name, changes in config.replace.items()
        },
    )
    spelling = with_decimals(spelling, raw.frame, raw.frame.columns, raw.separator)
    if spelling.doubtful and config.decimal is not None:
        return replace(spelling, decimals=DECIMAL_MARKS[config.decimal], doubtful="")
    return spelling


def _texts(values: Any) -> list[str]:
    return [
        spell(value) or "" for value in (values if isinstance(values, list | tuple) else [values])
    ]


def _with_codes(table: TypedTable, raw: RawTable, spelling: Spelling) -> TypedTable:
    """With the codes of the config and of the file in its forms, for holdouts and samples."""
    forms = dict(table.formats)
    for name in table.schema.columns.keys() & {*raw.labels, *spelling.missing_codes}:
        labels = raw.labels.get(name, {})
        forms[name] = replace(
            forms.get(name, ColumnFormat()),
            missing=[*spelling.missing_codes.get(name, ()), *(c for c in labels if not labels[c])],
            labels={code: label for code, label in labels.items() if label},
        )
    return replace(table, formats=forms)


def _unmatched(spelling: Spelling, config: TableConfig) -> list[str]:
    """Notes of the codes and replacements that did nothing, unless another file may need them."""
    is_whole = isinstance(config, DatasetConfig)
    if isinstance(config, DatasetConfig) and config.published_holdout is not None:
        return []
    anywhere = {code for _, code in spelling.matched}
    notes = [
        f"No column has the value {shown(code)}, which dataset.missing lists."
        for code in spelling.missing
        if is_whole and code not in anywhere
    ]
    return notes + [
        f"'{name}' has no value {shown(code)}, which dataset.{setting} lists."
        for setting in ("missing_codes", "replace")
        for name, codes in getattr(spelling, setting).items()
        for code in codes
        if (name, code) not in spelling.matched and name not in config.drop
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
        unique=() if set(config.unique) & set(config.drop) else tuple(config.unique),
    )
    if config.target is not None and table.frame[config.target].isna().all():
        raise InputError(f"The target '{config.target}' is empty. Choose another column.")
    return replace(table, schema=schema)


def _with_counted_settings(table: TypedTable) -> TypedTable:
    """Times that constraints compare get one step, and public bounds become counts of steps."""
    frame, forms = table.frame.copy(deep=False), dict(table.formats)
    named = {name for spec in table.schema.constraints for name in constrained_columns(spec)}
    clocks = [name for name in named & forms.keys() if forms[name].counted in ("time", "duration")]
    step = min((forms[name].step for name in clocks), default=1)
    for name in clocks:
        frame[name] = frame[name] * (forms[name].step // step)
        forms[name] = replace(forms[name], step=step)
    public = dict(table.schema.public)
    for name in (name for name in public if name in forms and forms[name].counted):
        bounds = as_counted(replace(cells_of(name, pd.Series(public[name])), form=forms[name]))
        public[name] = narrowed(bounds.rows()).to_pylist()
    return replace(table, frame=frame, formats=forms, schema=replace(table.schema, public=public))


def _check_names(frame: pd.DataFrame, config: TableConfig) -> None:
    named: dict[str, Sequence[str | None]] = {
        "target": [config.target],
        "drop": config.drop,
        "date_formats": list(config.date_formats),
        "replace": list(config.replace),
        "missing_codes": list(config.missing_codes),
        "orders": list(config.orders),
        "unique": config.unique,
        "primary_key": [config.primary_key],
        "foreign_keys": list(config.foreign_keys or {}),
    }
    for setting, names in named.items():
        for name in names:
            if name is not None and name not in frame.columns:
                what = "target column" if setting == "target" else f"column under `{setting}`:"
                raise unknown_name(what, name, frame.columns)

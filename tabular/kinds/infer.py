"""Gives a frame its kinds and canonical dtypes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.tabular.column_format import TIME_KINDS, ColumnFormat
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.kinds.columns import as_dates, as_kind
from synthboard.tabular.kinds.detection import Guess, guess_kind
from synthboard.tabular.kinds.names import clean_name, listed, with_clean_names
from synthboard.tabular.kinds.orders import with_orders
from synthboard.tabular.kinds.time_counts import as_time_counts
from synthboard.tabular.people.identifiers import are_contacts
from synthboard.tabular.reading.cells import PROBE_ROWS, Cells, cells_of
from synthboard.tabular.reading.notation import Notation
from synthboard.tabular.reading.numbers import with_decimals
from synthboard.tabular.schema import KINDS, Kind, Schema

DECLARABLE = (*KINDS, "ordinal", *TIME_KINDS)


def typed_table(
    frame: pd.DataFrame, columns: Mapping[str, Kind] | None = None, target: str | None = None
) -> TypedTable:
    """Types a frame. Kinds not given in `columns` come from the values."""
    frame = with_clean_names(frame)
    target = None if target is None else clean_name(target)
    declared = {clean_name(name): kind for name, kind in (columns or {}).items()}
    notation = with_decimals(Notation(), frame, frame.columns)
    table, _ = infer_table(frame, declared, notation, [] if target is None else [target])
    return replace(table, schema=replace(table.schema, target=target))


def infer_table(
    frame: pd.DataFrame,
    declared: Mapping[str, str],
    notation: Notation,
    modelled: Collection[str],
    orders: Mapping[str, Sequence[Any]] | None = None,
) -> tuple[TypedTable, list[str]]:
    """Returns the table without roles, and notes. `modelled` columns are never set aside."""
    orders = {name: [] for name in declared if declared[name] == "ordinal"} | dict(orders or {})
    declared = dict.fromkeys(orders, "ordinal") | dict(declared)
    _check_declared(declared, frame)
    kinds, typed, formats, guesses = {}, {}, {}, []
    for name, column in frame.items():
        cells = notation.corrected(cells_of(name, column))
        found = _declared_kind(cells, column.dtype, declared.get(name), notation)
        if found is None:
            found = guess_kind(cells, notation, name in modelled)
            guesses.append(found)
        kinds[name], typed[name] = found.kind, as_kind(found.cells, found.kind, notation)
        if found.cells.format != ColumnFormat():
            formats[name] = found.cells.format
    typed_frame = pd.DataFrame(typed, index=pd.RangeIndex(len(frame)), copy=False)
    table = TypedTable(typed_frame, Schema(kinds), formats=formats)
    return with_orders(table, frame, orders, notation), _notes(guesses)


def _declared_kind(
    cells: Cells, dtype: Any, declared: str | None, notation: Notation
) -> Guess | None:
    """Returns the column's kind if the config or its dtype gives one."""
    if declared in (None, "numerical", "month") and dtype == "period[M]":
        declared, cells = "month", cells.with_format(style="period")
    if declared in (None, "numerical") and dtype.kind == "m":
        declared = "duration"
    if declared is None and cells.name in notation.date_formats:
        declared = "datetime"
    if declared is None and isinstance(dtype, pd.CategoricalDtype) and not _holds_contacts(cells):
        declared = "categorical"
    if declared in TIME_KINDS:
        return Guess("numerical", as_time_counts(cells.with_format(counted=declared)))
    if declared == "datetime":
        return Guess("datetime", as_dates(cells, notation))
    kind = "categorical" if declared == "ordinal" else declared
    return next((Guess(known, cells) for known in KINDS if known == kind), None)


def _holds_contacts(cells: Cells) -> bool:
    return cells.is_text and are_contacts(cells.values[:PROBE_ROWS].unique())


def _check_declared(declared: Mapping[str, str], frame: pd.DataFrame) -> None:
    for name, kind in declared.items():
        if name not in frame.columns:
            raise unknown_name("column under `columns`:", name, frame.columns)
        if kind not in DECLARABLE:
            raise unknown_name(f"kind for column '{name}':", kind, DECLARABLE)


def _notes(guesses: list[Guess]) -> list[str]:
    filled = [guess for guess in guesses if not guess.cells.is_empty]
    groups = {
        "Read as categories, having few whole values": [
            g for g in filled if g.kind == "categorical" and g.cells.is_number and not g.note
        ],
        "Read as dates": [g for g in filled if g.kind == "datetime"],
        "Read as times of day": [g for g in filled if g.cells.format.counted == "time"],
        "Read as durations": [g for g in filled if g.cells.format.counted == "duration"],
        "Read as months": [g for g in filled if g.cells.format.counted == "month"],
        "Set aside as ids": [g for g in filled if g.kind == "id"],
        "Set aside as free text": [g for g in filled if g.kind == "text"],
        "Set aside as empty": [g for g in guesses if g.kind == "text" and g.cells.is_empty],
    }
    notes = [
        f"{what}: {listed(guess.cells.name for guess in group)}."
        for what, group in groups.items()
        if group
    ]
    if notes:
        notes[-1] += " Kinds can be set under dataset.columns."
    return notes + [guess.note for guess in guesses if guess.note]

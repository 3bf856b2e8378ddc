"""Gives a frame its kinds and canonical dtypes."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.tabular.dataset import Table
from synthboard.tabular.kinds.columns import as_kind
from synthboard.tabular.kinds.detection import Guess, guess_kind
from synthboard.tabular.kinds.names import clean_name, listed, with_clean_names
from synthboard.tabular.people.identifiers import are_contacts
from synthboard.tabular.reading.cells import PROBE, Cells, cells_of
from synthboard.tabular.reading.numbers import decimal_marks_shown
from synthboard.tabular.reading.spelling import Spelling
from synthboard.tabular.schema import KINDS, Kind, Schema


def typed_table(
    frame: pd.DataFrame, columns: Mapping[str, Kind] | None = None, target: str | None = None
) -> Table:
    """Types a frame. Kinds not given in `columns` come from the values."""
    frame = with_clean_names(frame)
    target = None if target is None else clean_name(target)
    declared = {clean_name(name): kind for name, kind in (columns or {}).items()}
    spelling = with_decimals(Spelling(), frame, frame.columns)
    table, _ = infer_table(frame, declared, spelling, [] if target is None else [target])
    return replace(table, schema=replace(table.schema, target=target))


def infer_table(
    frame: pd.DataFrame, declared: Mapping[str, str], spelling: Spelling, modelled: Collection[str]
) -> tuple[Table, list[str]]:
    """The table without roles, and what was inferred. `modelled` columns are never set aside."""
    known = _checked(declared, frame)
    kinds, typed, guesses = {}, {}, []
    for name, column in frame.items():
        cells = spelling.corrected(cells_of(name, column))
        if name in known:
            kinds[name] = known[name]
        elif name in spelling.date_formats:
            kinds[name] = "datetime"
        elif isinstance(column.dtype, pd.CategoricalDtype) and not _holds_contacts(cells):
            kinds[name] = "categorical"
        else:
            guesses.append(guess := guess_kind(cells, spelling, name in modelled))
            kinds[name], cells = guess.kind, guess.cells
        typed[name] = as_kind(cells, kinds[name], spelling)
    typed_frame = pd.DataFrame(typed, index=pd.RangeIndex(len(frame)), copy=False)
    return Table(typed_frame, Schema(kinds)), _notes(guesses)


def with_decimals(
    spelling: Spelling, frame: pd.DataFrame, names: Iterable[str], separator: str | None = None
) -> Spelling:
    """Settles the decimal mark from the columns that show it, or else from the separator."""
    texts = (name for name in names if frame[name].dtype.kind in "OU")
    shown = decimal_marks_shown(cells_of(name, frame[name].iloc[:PROBE]) for name in texts)
    if len(shown) == 1:
        return replace(spelling, decimals=shown.pop())
    if separator in (None, ","):
        return replace(spelling, decimals=".")
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    return replace(spelling, decimals=".,", doubtful=".," if separator == ";" else ",")


def _holds_contacts(cells: Cells) -> bool:
    return cells.is_text and are_contacts(cells.values[:PROBE].unique())


def _checked(declared: Mapping[str, str], frame: pd.DataFrame) -> dict[str, Kind]:
    kinds = {}
    for name, kind in declared.items():
        if name not in frame.columns:
            raise unknown_name("column under `columns`:", name, frame.columns)
        if kind not in KINDS:
            raise unknown_name(f"kind for column '{name}':", kind, KINDS)
        kinds[name] = kind
    return kinds


def _notes(guesses: list[Guess]) -> list[str]:
    filled = [guess for guess in guesses if not guess.cells.is_empty]
    groups = {
        "Read as categories, having few whole values": [
            g for g in filled if g.kind == "categorical" and g.cells.is_number
        ],
        "Read as dates": [g for g in filled if g.kind == "datetime"],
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

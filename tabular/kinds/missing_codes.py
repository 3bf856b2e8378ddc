"""Notices values such as -99 and 9999-12-31, which stand for a gap and would stretch a scale."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.reading.cells import PROBE_ROWS, spell

# Nines, perhaps ending in 6 to 8 for "refused" and the like; and their usual companions.
NINES = re.compile(r"-9|-?9+[6-9](\.9+)?|-?9+\.9+|-999\.25|-(77+|88+)|777+|888+|-32768")
# These are real values more often, so it takes more rows to show a code.
ROUND, MIN_ROUND_ROWS = re.compile(r"-\d00+"), 5
# Surveys count their codes down from -1. That takes as many rows, and a gap to the real values.
SMALL_CODES, MIN_SMALL_GAP = range(-9, 0), 5
# Nearer than that, one of them is pointed out if it has this many times the rows that 0 has.
SPIKE = 2
# One of these is a code even in one row.
LONG = re.compile(r"-?9{4,}(\.9+)?|-999?|(9999|0001)-.*")
# If rows share one of these, this share of the other values' range is far enough.
VAST, MIN_VAST_GAP = re.compile(r"9{7,}"), 0.01
END_DAYS = re.compile(
    r"(9999-..-..|[2-9]999-(12-31|01-01)|2099-12-31|0001-01-01|1753-01-01|1899-12-3[01]"
    r"|1[89]00-01-01)( .*)?|1970-01-01"
)
MAX_CODES = 4


def without_noticed_codes(
    table: TypedTable, settled: Collection[str]
) -> tuple[TypedTable, list[str]]:
    """A code is an extreme of a telling shape, far from the other values."""
    frame, forms, notes = table.frame.copy(deep=False), dict(table.formats), []
    for name in table.schema.numeric:
        column, form = frame[name], forms.get(name, ColumnFormat())
        if name in settled or form.counted:
            continue
        codes = _codes(column)
        notes += _doubtful_codes(name, column.mask(column.isin(codes)) if codes else column)
        if not codes:
            continue
        coded, texts = column.isin(codes), [_text(code) for code in codes]
        frame[name] = (column.astype("Int64") if column.dtype.kind == "i" else column).mask(coded)
        alone = len(codes) == 1 and not column.hasnans
        forms[name] = replace(form, missing=[*texts, *form.missing], writes_code=alone)
        notes.append(
            f"'{name}' has {' and '.join(texts)} in {coded.sum():,} row(s), far from its other "
            "values, which was read as a code for missing. If it is a real value, give the column "
            "an empty list under dataset.missing_codes."
        )
    return replace(table, frame=frame, formats=forms), notes


def with_code_for_gaps(column: pd.Series, code: str) -> pd.Series:
    if column.dtype.kind == "M":
        return column.fillna(pd.Timestamp(np.datetime64(code, "us"), tz=column.dt.tz))
    filled = column.fillna(pd.to_numeric(code))
    return filled.astype(np.int64) if filled.dtype.kind == "i" else filled


def _codes(column: pd.Series) -> list[Any]:
    low, column = _at_one_end(column, pd.Series.min)
    small, column = _small_codes(column, low)
    high, rest = _at_one_end(column, pd.Series.max)
    if not (low or small or high) or all(
        part.nunique() < 3 for part in (rest.iloc[:PROBE_ROWS], rest)
    ):
        return []
    least, greatest = _number(rest.min()), _number(rest.max())

    def is_code(value: Any, rows: int) -> bool:
        text, number = _text(value), _number(value)
        gap = max(least - number, number - greatest) / (greatest - least)
        far = gap > 1
        if ROUND.fullmatch(text):
            return rows >= MIN_ROUND_ROWS and (far or least >= 0)
        only_negative = number < 0 <= least and column.dtype.kind != "M"
        if rows == 1:
            return bool(LONG.fullmatch(text)) and (far or only_negative)
        return far or only_negative or (bool(VAST.fullmatch(text)) and gap > MIN_VAST_GAP)

    return [
        value
        for value, rows in (low | small | high).items()
        if value in small or is_code(value, rows)
    ]


def _small_codes(column: pd.Series, lower: dict[Any, int]) -> tuple[dict[Any, int], pd.Series]:
    """Values such as -8 that are a column's only negative ones, and the column less those."""
    if not (found := _small_negatives(column)):
        return {}, column
    rest = column[column >= 0]
    are_codes = (
        len(rest)
        and sum((lower | found).values()) >= MIN_ROUND_ROWS
        and rest.min() - max(found) >= MIN_SMALL_GAP
    )
    return (
        ({c: rows for c, rows in lower.items() if c in SMALL_CODES} | found, rest)
        if are_codes
        else ({}, column)
    )


def _small_negatives(column: pd.Series) -> dict[Any, int]:
    """The rows of each negative value, if all of them could be a survey's codes."""
    if column.dtype.kind == "M" or pd.isna(least := column.min()) or least not in SMALL_CODES:
        return {}
    found = column[column < 0].value_counts().sort_index().to_dict()
    return found if all(value in SMALL_CODES for value in found) else {}


def _doubtful_codes(name: str, column: pd.Series) -> list[str]:
    """A note of negative values that stand out, but lie too near the rest to be surely codes."""
    found = _small_negatives(column)
    if sum(found.values()) < MIN_ROUND_ROWS or (rest := column[column >= 0]).empty:
        return []
    # Real negative values run on into the others, and are not much commoner than 0.
    if max(found.values()) <= SPIKE * (rest == 0).sum():
        return []
    return [
        f"'{name}' has {' and '.join(map(_text, found))} in {sum(found.values()):,} row(s), and no "
        "other negative value. That was read as real. If it is a code for missing, list it under "
        "dataset.missing_codes. If not, give the column an empty list there."
    ]


def _at_one_end(
    column: pd.Series, end: Callable[[pd.Series], Any]
) -> tuple[dict[Any, int], pd.Series]:
    """The outermost values that look like codes, each with its rows, and the column less those."""
    shapes = [END_DAYS] if column.dtype.kind == "M" else [NINES, ROUND]
    found: dict[Any, int] = {}
    while len(found) < MAX_CODES and not pd.isna(value := end(column)):
        if not any(shape.fullmatch(_text(value)) for shape in shapes):
            break
        # Through the array, since filtering the index too takes several times as long.
        others = pd.Series(column.array[column.array != value], copy=False)
        found[value], column = column.count() - others.count(), others
    return found, column


def _number(value: Any) -> float:
    return float(value.asm8.view(np.int64) if isinstance(value, pd.Timestamp) else value)


def _text(value: Any) -> str:
    return str(spell(value.tz_localize(None) if isinstance(value, pd.Timestamp) else value))

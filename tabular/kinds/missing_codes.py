"""Detects values such as -99 and 9999-12-31, which stand for missing and would stretch a scale."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.reading.cells import PROBE_ROWS, to_text

# Nines, perhaps ending in 6 to 8 for "refused" and the like; and their usual companions.
NINES_CODE = re.compile(r"-9|-?9+[6-9](\.9+)?|-?9+\.9+|-999\.25|-(77+|88+)|777+|888+|-32768")
# These are real values more often, so it takes more rows to show a code.
ROUND_CODE, MIN_ROUND_ROWS = re.compile(r"-\d00+"), 5
# Surveys count their codes down from -1. That takes as many rows, and a gap to the real values.
SMALL_CODES, MIN_SMALL_GAP = range(-9, 0), 5
# Nearer than that, one of them is pointed out if it has this many times the rows that 0 has.
SPIKE_RATIO = 2
# One of these is a code even in one row.
LONG_CODE = re.compile(r"-?9{4,}(\.9+)?|-999?|(9999|0001)-.*")
# If rows share one of these, this share of the other values' range is far enough.
HUGE_CODE, MIN_HUGE_GAP = re.compile(r"9{7,}"), 0.01
DATE_CODE = re.compile(
    r"(9999-..-..|[2-9]999-(12-31|01-01)|2099-12-31|0001-01-01|1753-01-01|1899-12-3[01]"
    r"|1[89]00-01-01)( .*)?|1970-01-01"
)
MAX_CODES = 4


def without_missing_codes(
    table: TypedTable, exempt: Collection[str]
) -> tuple[TypedTable, list[str]]:
    """Blanks extreme values that look like codes and lie far from the other values."""
    frame, formats, notes = table.frame.copy(deep=False), dict(table.formats), []
    for name in table.schema.numeric:
        column, known = frame[name], formats.get(name, ColumnFormat())
        if name in exempt or known.counted:
            continue
        codes = _find_codes(column)
        notes += _possible_code_notes(name, column.mask(column.isin(codes)) if codes else column)
        if not codes:
            continue
        coded, texts = column.isin(codes), [_text(code) for code in codes]
        frame[name] = (column.astype("Int64") if column.dtype.kind == "i" else column).mask(coded)
        alone = len(codes) == 1 and not column.hasnans
        formats[name] = replace(known, missing=[*texts, *known.missing], writes_code=alone)
        notes.append(
            f"'{name}' has {' and '.join(texts)} in {coded.sum():,} row(s), far from its other "
            "values, which was read as a code for missing. If it is a real value, give the column "
            "an empty list under dataset.missing_codes."
        )
    return replace(table, frame=frame, formats=formats), notes


def with_missing_code(column: pd.Series, code: str) -> pd.Series:
    if column.dtype.kind == "M":
        return column.fillna(pd.Timestamp(np.datetime64(code, "us"), tz=column.dt.tz))
    filled = column.fillna(pd.to_numeric(code))
    return filled.astype(np.int64) if filled.dtype.kind == "i" else filled


def _find_codes(column: pd.Series) -> list[Any]:
    low, column = _outermost_codes(column, pd.Series.min)
    small, column = _small_codes(column, low)
    high, rest = _outermost_codes(column, pd.Series.max)
    if not (low or small or high) or all(
        part.nunique() < 3 for part in (rest.iloc[:PROBE_ROWS], rest)
    ):
        return []
    least, greatest = _number(rest.min()), _number(rest.max())

    def is_code(value: Any, rows: int) -> bool:
        text, number = _text(value), _number(value)
        gap = max(least - number, number - greatest) / (greatest - least)
        far = gap > 1
        if ROUND_CODE.fullmatch(text):
            return rows >= MIN_ROUND_ROWS and (far or least >= 0)
        only_negative = number < 0 <= least and column.dtype.kind != "M"
        if rows == 1:
            return bool(LONG_CODE.fullmatch(text)) and (far or only_negative)
        return far or only_negative or (bool(HUGE_CODE.fullmatch(text)) and gap > MIN_HUGE_GAP)

    candidates = low | small | high
    return [value for value, rows in candidates.items() if value in small or is_code(value, rows)]


def _small_codes(column: pd.Series, lower: dict[Any, int]) -> tuple[dict[Any, int], pd.Series]:
    """Finds values such as -8 that are the only negative ones. Also returns the other values."""
    if not (found := _small_negatives(column)):
        return {}, column
    rest = column[column >= 0]
    coded_rows = sum((lower | found).values())
    if rest.empty or coded_rows < MIN_ROUND_ROWS or rest.min() - max(found) < MIN_SMALL_GAP:
        return {}, column
    return {code: rows for code, rows in lower.items() if code in SMALL_CODES} | found, rest


def _small_negatives(column: pd.Series) -> dict[Any, int]:
    """Counts the rows of each negative value, if all of them could be a survey's codes."""
    if column.dtype.kind == "M" or pd.isna(least := column.min()) or least not in SMALL_CODES:
        return {}
    found = column[column < 0].value_counts().sort_index().to_dict()
    return found if all(value in SMALL_CODES for value in found) else {}


def _possible_code_notes(name: str, column: pd.Series) -> list[str]:
    """Notes negative values that stand out, but lie too near the rest to be surely codes."""
    found = _small_negatives(column)
    if sum(found.values()) < MIN_ROUND_ROWS or (rest := column[column >= 0]).empty:
        return []
    # Real negative values run on into the others, and are not much commoner than 0.
    if max(found.values()) <= SPIKE_RATIO * (rest == 0).sum():
        return []
    return [
        f"'{name}' has {' and '.join(map(_text, found))} in {sum(found.values()):,} row(s), and no "
        "other negative value. That was read as real. If it is a code for missing, list it under "
        "dataset.missing_codes. If not, give the column an empty list there."
    ]


def _outermost_codes(
    column: pd.Series, end: Callable[[pd.Series], Any]
) -> tuple[dict[Any, int], pd.Series]:
    """Counts the outermost values that look like codes. Also returns the other values."""
    shapes = [DATE_CODE] if column.dtype.kind == "M" else [NINES_CODE, ROUND_CODE]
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
    return str(to_text(value.tz_localize(None) if isinstance(value, pd.Timestamp) else value))

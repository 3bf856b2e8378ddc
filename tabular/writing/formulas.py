"""Keeps text in a CSV file from being run by a spreadsheet, with a leading apostrophe."""

import re
from collections.abc import Collection

import pandas as pd

# A sign before digits alone, as in -1 or +44 20 7946, can call no function and name no cell.
FORMULA = r"\s*(?:=.|[-+@].*[^\W\d_])"
# Text that already has an apostrophe gets another, so that taking one off always restores it.
NEEDS_APOSTROPHE = re.compile(f"'*{FORMULA}", re.DOTALL)
HAS_APOSTROPHE = re.compile(f"'+{FORMULA}", re.DOTALL)


def escape_formulas(frame: pd.DataFrame, texts: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """Puts an apostrophe before each formula in the header and in the columns `texts`.

    Returns the new frame, and the columns that got one.
    """
    frame, changed = frame.copy(deep=False), []
    names = {name: f"'{name}" for name in _matching(frame.columns, NEEDS_APOSTROPHE)}
    for name in frame.columns:
        formulas = _matching(frame[name].unique(), NEEDS_APOSTROPHE) if name in texts else []
        if formulas:
            column = frame[name].astype(object)
            frame[name] = _replaced(column, {text: f"'{text}" for text in formulas})
        if formulas or name in names:
            changed.append(name)
    return frame.rename(columns=names), changed


def unescape_formulas(frame: pd.DataFrame, keep: Collection[object] = ()) -> pd.DataFrame:
    """Undoes `escape_formulas`, except in a column whose escaped texts are all in `keep`."""

    def originals(values: Collection[object]) -> dict[str, str]:
        texts = _matching(values, HAS_APOSTROPHE)
        return {} if all(text in keep for text in texts) else {text: text[1:] for text in texts}

    frame = frame.copy(deep=False)
    for name in frame.columns:
        if changes := originals(frame[name].unique()):
            frame[name] = _replaced(frame[name], changes)
    return frame.rename(columns=originals(frame.columns))


def escape_notice(columns: Collection[str]) -> str:
    names = ", ".join(dict.fromkeys(columns))
    return (
        f"Text that a spreadsheet would run got a leading ' in {names}. "
        "`synthboard score` reads it as it was, and --format parquet leaves it as it is."
    )


def _matching(values: Collection[object], pattern: re.Pattern[str]) -> list[str]:
    return [value for value in values if isinstance(value, str) and pattern.match(value)]


def _replaced(column: "pd.Series[str]", changes: dict[str, str]) -> "pd.Series[str]":
    return column.mask(column.isin(changes), column.map(changes))

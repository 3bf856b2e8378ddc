"""Cleans column names, and matches a file's names to the expected ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import count

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.reading.cells import CELL_LIMIT, MAX_CELL_BYTES, PADDING, to_text

MAX_COLUMNS = 2000
MAX_NAMES_SHOWN = 12


def clean_name(name: object) -> str:
    return unicodedata.normalize("NFC", (to_text(name) or "").strip(PADDING))


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"There are {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save the table with only the columns to synthesise."
        )


def with_clean_names(frame: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    names = _clean_names(frame)
    for name, uses in Counter(names).items():
        if uses > 1:
            places = ", ".join(str(i) for i, other in enumerate(names, 1) if other == name)
            raise InputError(
                f"Duplicate column name '{name}' (columns {places}). Give each a name of its own."
            )
    return frame.set_axis(names, axis=1, copy=False)


def with_distinct_names(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Numbers repeated headings as pandas and R do, so that their output fits the table."""
    names = _clean_names(frame)
    taken, seen, renamed = set(names), set(), []
    for number, name in enumerate(names):
        if name in seen:
            names[number] = next(f"{name}.{n}" for n in count(1) if f"{name}.{n}" not in taken)
            taken.add(names[number])
            renamed.append(names[number])
        seen.add(name)
    note = f"Columns that repeat an earlier heading were renamed: {listed(renamed)}."
    return frame.set_axis(names, axis=1, copy=False), [note] if renamed else []


def _clean_names(frame: pd.DataFrame) -> list[str]:
    check_width(frame.shape[1])
    for number, name in enumerate(frame.columns, 1):
        if len(str(name)) > MAX_CELL_BYTES:
            raise InputError(
                f"The name of column {number} is longer than {CELL_LIMIT}. Shorten it."
            )
    return [clean_name(name) or f"column_{i}" for i, name in enumerate(frame.columns, 1)]


def with_names_like(frame: pd.DataFrame, expected: Iterable[str]) -> pd.DataFrame:
    """Restores expected names whose letter case or word separators another tool has changed."""
    expected = list(expected)
    absent = _by_loose_name(set(expected) - set(frame.columns))
    spare = _by_loose_name(set(frame.columns) - set(expected))
    renamed = {spare[key]: name for key, name in absent.items() if key in spare}
    return frame.rename(columns=renamed, copy=False)


def listed(names: Iterable[str]) -> str:
    names = [f"'{name}'" for name in names]
    more = len(names) - MAX_NAMES_SHOWN
    return ", ".join(names[:MAX_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _by_loose_name(names: set[str]) -> dict[str, str]:
    loose = {name: re.sub(r"[ ._-]+", " ", name).casefold() for name in names}
    counts = Counter(loose.values())
    return {key: name for name, key in loose.items() if counts[key] == 1}

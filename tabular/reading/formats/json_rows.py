"""Reads JSON Lines, or one JSON array of objects."""

import json
import sys
from collections.abc import Iterable
from itertools import chain
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.kinds.names import check_width
from synthboard.tabular.reading.limits import check_cells

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_DEPTH = 100
TOO_DEEP = f"nests lists or objects more than {MAX_DEPTH} deep. Give each value a key in its row."


def read_json(data: bytes) -> pd.DataFrame:
    """Reads the table in UTF-8 text."""
    if data.lstrip().startswith(b"["):
        records = dict(enumerate(_parsed(data), 1))
    else:
        lines = enumerate(data.splitlines(), 1)
        records = {number: _parsed(line, number) for number, line in lines if line.strip()}
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"Row {number} is not a JSON object. Write one object per row.")
    columns = len(set().union(*records.values()))
    check_width(columns)
    check_cells(len(records), columns)
    if _is_too_deep(records.values()):
        number = next(number for number, record in records.items() if _is_too_deep([record]))
        raise InputError(f"Row {number} {TOO_DEEP}")
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)


def _parsed(text: bytes, line: int | None = None) -> Any:
    """Parses one line of the file, or else all of it."""
    place = f"Line {line}" if line else "A row"
    try:
        return json.loads(text.decode())
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {line or error.lineno} is not valid JSON ({error.msg}). "
            "Write one object per line, or one array of objects."
        ) from error
    except RecursionError as error:
        raise InputError(f"{place} {TOO_DEEP}") from error
    except ValueError as error:
        raise InputError(
            f"{place} has a whole number of more than {sys.get_int_max_str_digits():,} digits. "
            "If it is a code, put it in quotes."
        ) from error


def _is_too_deep(values: Iterable[Any]) -> bool:
    for _ in range(MAX_DEPTH + 1):
        if not (nested := [value for value in values if type(value) in (list, dict)]):
            return False
        values = chain.from_iterable(v.values() if isinstance(v, dict) else v for v in nested)
    return True

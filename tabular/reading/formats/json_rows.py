"""JSON Lines, or one JSON array of objects."""

import json
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.kinds.names import check_width

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_json(data: bytes) -> pd.DataFrame:
    """`data` is UTF-8."""
    if data.lstrip().startswith(b"["):
        records = dict(enumerate(_parsed(data, 1), 1))
    else:
        lines = enumerate(data.splitlines(), 1)
        records = {number: _parsed(line, number) for number, line in lines if line.strip()}
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"Row {number} is not a JSON object. Write one object per row.")
    check_width(len(set().union(*records.values())))
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)


def _parsed(text: bytes, first_line: int) -> Any:
    try:
        return json.loads(text.decode())
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {first_line + error.lineno - 1} is not valid JSON ({error.msg}). "
            "Write one object per line, or one array of objects."
        ) from error

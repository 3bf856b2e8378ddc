"""Labels of datasets, entrants and weightings."""

import re
from collections.abc import Mapping
from typing import Any

from synthboard.common.config_values import as_typed

# The settings outside `generator` that change its samples.
ENTRANT_KEYS = ("rows", "threads", "protection", "tune")
# It may end in a column's name, as `columns.weight (kg)` does.
SETTING_NAME = r"(?!\s)(?:[^()=,]|\([^()=,]*\))+(?<!\s)"
LABEL = re.compile(rf"(.*?)\(({SETTING_NAME}=.*)\)", re.DOTALL)
# Text is in single quotes where it could be taken for more than one setting.
QUOTED = r"'(?:[^'\\]|\\.)*'"
SETTING = re.compile(rf"({SETTING_NAME})=({QUOTED}|.*?)(?:, (?={SETTING_NAME}=)|\Z)", re.DOTALL)
NEEDS_QUOTES = re.compile(rf"^'|, {SETTING_NAME}=")
# In a label, this and a code stand for text that was read from an environment variable.
FROM_ENVIRONMENT = "env:"


def split_label(label: str) -> tuple[str, dict[str, str]]:
    """`ctgan(epochs=50)` is `ctgan` and `{"epochs": "50"}`. A value keeps its quotes."""
    if (match := LABEL.fullmatch(label)) is None:
        return label, {}
    return match[1], dict(SETTING.findall(match[2]))


def joined_label(name: str, overrides: Mapping[str, str]) -> str:
    """The reverse of `split_label`."""
    parts = [f"{key}={text}" for key, text in overrides.items()]
    return f"{name}({', '.join(parts)})" if parts else name


def key_in_label(key: str) -> str:
    """Without the commas or stray brackets of a column's or category's name, which would end it."""
    return (
        key if re.match(f"{SETTING_NAME}=", f"{key}=") else " ".join(re.findall(r"\w[\w.]*", key))
    )


def value_in_label(value: Any) -> str:
    text = as_typed(value)
    if not NEEDS_QUOTES.search(text):
        return text
    escaped = text.replace("\\", "\\\\").replace("'", "\\'")
    return f"'{escaped}'"

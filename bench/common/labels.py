"""The label of a dataset, an entrant or a weighting: a config's name and what was overridden."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Self

from synthboard.common.config_values import as_override_text

# The settings outside `generator` that change its samples, and so belong in an entrant's label.
ENTRANT_KEYS = ("rows", "threads", "protection", "tune")
# In a label, this and a code stand for text that was read from an environment variable.
FROM_ENVIRONMENT = "env:"

# A setting's name may end in a column's name, as `columns.weight (kg)` does.
SETTING_NAME = r"(?!\s)(?:[^()=,]|\([^()=,]*\))+(?<!\s)"
LABEL = re.compile(rf"(.*?)\(({SETTING_NAME}=.*)\)", re.DOTALL)
# A value is in single quotes where it could be taken for more than one setting.
QUOTED = r"'(?:[^'\\]|\\.)*'"
SETTING = re.compile(rf"({SETTING_NAME})=({QUOTED}|.*?)(?:, (?={SETTING_NAME}=)|\Z)", re.DOTALL)
NEEDS_QUOTES = re.compile(rf"^'|, {SETTING_NAME}=")


class Label(str):
    """As a string it is the text that tables show, and it compares and sorts as that text.

    >>> label = Label.of("ctgan", {"epochs": 50})
    >>> print(label, label.name, label.overrides)
    ctgan(epochs=50) ctgan {'epochs': '50'}
    """

    name: str
    # Each setting that differs from the config's file, with its value as it would be typed.
    overrides: dict[str, str]

    def __new__(cls, name: str, overrides: Mapping[str, str] | None = None) -> Self:
        overrides = dict(overrides or {})
        settings = ", ".join(f"{key}={text}" for key, text in overrides.items())
        label = super().__new__(cls, f"{name}({settings})" if overrides else name)
        label.name, label.overrides = str(name), overrides
        return label

    @classmethod
    def of(cls, name: str, changed: Mapping[str, Any]) -> Self:
        """The label of a config in which these settings were given these values."""
        return cls(name, {_key_text(key): _value_text(changed[key]) for key in sorted(changed)})

    @classmethod
    def parse(cls, text: str) -> Self:
        """For text that a user typed, or that an earlier study format stored."""
        match = LABEL.fullmatch(text)
        parsed = cls(match[1], dict(SETTING.findall(match[2]))) if match else None
        return parsed if parsed is not None and parsed == text else cls(text)

    def keeping(self, is_kept: Callable[[str], bool]) -> Self:
        """The label with only those overrides whose keys pass the test."""
        return type(self)(self.name, {k: text for k, text in self.overrides.items() if is_kept(k)})


def _key_text(key: str) -> str:
    """Drops the commas or stray brackets of a column's name, so that the label can be typed."""
    if re.match(f"{SETTING_NAME}=", f"{key}="):
        return key
    return " ".join(re.findall(r"\w[\w.]*", key))


def _value_text(value: Any) -> str:
    text = as_override_text(value)
    if not NEEDS_QUOTES.search(text):
        return text
    escaped = text.replace("\\", "\\\\").replace("'", "\\'")
    return f"'{escaped}'"

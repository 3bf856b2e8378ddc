"""Helpers for the plain values that a config holds."""

from collections.abc import Mapping
from typing import Any


def flattened(config: Mapping[str, Any]) -> dict[str, Any]:
    """Returns each value of a nested config under its dotted key."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": item for inner, item in flattened(value).items()}
        else:
            flat[str(key)] = value
    return flat


def as_override_text(value: Any) -> str:
    """Returns the value as a user would type it on the command line."""
    if isinstance(value, list):
        return f"[{','.join(map(as_override_text, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)


def has_text(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(has_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str)

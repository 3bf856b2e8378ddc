"""Helpers for the plain values that a config holds."""

from collections.abc import Mapping
from typing import Any


def flattened(config: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted key → value."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": item for inner, item in flattened(value).items()}
        else:
            flat[str(key)] = value
    return flat


def as_typed(value: Any) -> str:
    """As it is typed on the command line."""
    if isinstance(value, list):
        return f"[{','.join(map(as_typed, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)


def has_text(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(has_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str)

"""Checks what a generator says of its own fit, since every later report reads it."""

import math
from collections.abc import Callable, Mapping
from typing import Any


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError
    return number


def _curves(value: Any) -> dict[str, list[float]]:
    return {str(name): [float(point) for point in curve] for name, curve in value.items()}


# Name → how to read it, and what it must be.
SHAPES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "device": (str, "a name"),
    "loss": (_curves, "a dict from each curve's name to a list of numbers"),
    "epsilon": (_finite, "a finite number"),
    "delta": (_finite, "a finite number"),
    "epsilon_spent": (_finite, "a finite number"),
}


def checked_details(details: object) -> tuple[dict[str, Any], list[str]]:
    """The details without the malformed ones, and a warning for each of those."""
    if details is None:
        return {}, []
    if not isinstance(details, Mapping):
        return {}, ["The generator's `details` were left out: they must be a dict."]
    kept, warnings = dict(details), []
    for name, (read, shape) in SHAPES.items():
        try:
            if (value := kept.pop(name, None)) is not None:
                kept[name] = read(value)
        except Exception:
            warnings.append(f"The generator's details['{name}'] was left out: it must be {shape}.")
    return kept, warnings

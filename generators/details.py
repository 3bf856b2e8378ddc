"""Checks what a generator says of its own fit, since every later report reads it.

A generator has seen the real rows, so none of its own text is kept: only numbers and known words.
"""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

DEVICE = re.compile(r"\b(?:cpu|cuda|gpu|mps|tpu|xla|xpu)(?:[:-]\d\d?)?\b", re.IGNORECASE)
OTHER_DEVICE = "other"
# The words that a loss curve's name may be made of.
LOSS_WORDS = {
    *("loss", "total", "train", "training", "val", "valid", "validation", "test"),
    *("generator", "discriminator", "critic", "g", "d", "encoder", "decoder", "diffusion"),
    *("numeric", "numerical", "categorical", "reconstruction", "penalty"),
    *("kl", "elbo", "mse", "nll", "cross", "entropy"),
}


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError
    return number


def _device(value: Any) -> str:
    found = DEVICE.search(str(value))
    return found[0] if found else OTHER_DEVICE


def _curves(value: Any) -> dict[str, list[float]]:
    return {
        _curve_name(str(name), number): [float(point) for point in curve]
        for number, (name, curve) in enumerate(value.items(), 1)
    }


def _curve_name(name: str, number: int) -> str:
    return name if set(re.split("[ _/-]", name.lower())) <= LOSS_WORDS else f"curve {number}"


# Name → how to read it, and what it must be.
SHAPES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "device": (_device, "a name"),
    "loss": (_curves, "a dict from each curve's name to a list of numbers"),
    "epsilon": (_finite, "a finite number"),
    "delta": (_finite, "a finite number"),
    "epsilon_spent": (_finite, "a finite number"),
}


def checked_details(details: object) -> tuple[dict[str, Any], list[str]]:
    """Returns the details without the malformed ones, and a warning for each of those."""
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

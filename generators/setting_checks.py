"""Checks of a generator's settings, made before any training."""

from synthboard.common.errors import InputError


def require_at_least(generator: object, **least: float) -> None:
    for name, low in least.items():
        if not (value := getattr(generator, name)) >= low:
            raise InputError(f"generator.{name} must be at least {low}, not {value}.")


def require_between(generator: object, **bounds: tuple[float, float]) -> None:
    """Checks that each named setting lies between its bounds, both of which are excluded."""
    for name, (low, high) in bounds.items():
        if not low < (value := getattr(generator, name)) < high:
            raise InputError(f"generator.{name} must be above {low} and below {high}, not {value}.")

"""The error for input that a user must correct."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_CHOICES_SHOWN = 30


class InputError(ValueError):
    """Bad config or data. The message names the place and the remedy, and needs no traceback."""


def unknown_name(what: str, name: str, valid: Iterable[str]) -> InputError:
    """An error that offers the nearest valid name, or else lists the choices."""
    choices = {str(choice).casefold(): str(choice) for choice in valid}
    if nearest := get_close_matches(str(name).casefold(), choices, n=1):
        return InputError(f"Unknown {what} '{name}'. Did you mean '{choices[nearest[0]]}'?")
    shown = ", ".join(list(choices.values())[:MAX_CHOICES_SHOWN]) or "(none)"
    more = ", …" if len(choices) > MAX_CHOICES_SHOWN else ""
    return InputError(f"Unknown {what} '{name}'. Choose from: {shown}{more}.")

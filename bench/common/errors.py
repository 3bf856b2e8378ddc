"""The error for input that a user must correct, and what of an error may be shared."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

MAX_CHOICES_SHOWN = 30
WITHHELD = "Its message may quote real values, so it is kept in the cell's private log."


class InputError(ValueError):
    """A mistake in a config, an argument or the data, which the user can correct.

    It is a `ValueError` with no fields of its own. Its message names the place and the remedy, so
    the command line prints it without a traceback.

    >>> import synthboard
    >>> try:
    ...     synthboard.run("generator=crat")
    ... except synthboard.InputError as error:
    ...     print(error)
    Unknown generator 'crat'. Did you mean 'cart'?
    """


class ShareableError(InputError):
    """An error whose message quotes no value of any row, and so may be shown outside `private/`.

    Whatever could quote one goes in `private`, which only the log and the terminal show.
    """

    def __init__(self, message: str, private: str = "") -> None:
        super().__init__(f"{message}\n{private}".strip())
        self.shared = message


def shareable_message(error: BaseException) -> str:
    """Returns the message of a `ShareableError`. Any other may quote a row, so gives its type."""
    if isinstance(error, ShareableError):
        return error.shared
    return f"{type(error).__name__}. {WITHHELD}"


def full_message(error: BaseException) -> str:
    """Returns the whole message, for the terminal and for files in `private/`."""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def unknown_name(what: str, name: str, valid: Iterable[str]) -> InputError:
    """Returns an error that offers the nearest valid name, or else lists the choices."""
    choices = {str(choice).casefold(): str(choice) for choice in valid}
    if nearest := get_close_matches(str(name).casefold(), choices, n=1):
        return InputError(f"Unknown {what} '{name}'. Did you mean '{choices[nearest[0]]}'?")
    shown = ", ".join(list(choices.values())[:MAX_CHOICES_SHOWN]) or "(none)"
    more = ", …" if len(choices) > MAX_CHOICES_SHOWN else ""
    return InputError(f"Unknown {what} '{name}'. Choose from: {shown}{more}.")


def check_names(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    """Raises `unknown_name` for the first of the names that is not valid."""
    for name in names:
        if name not in valid:
            raise unknown_name(what, name, valid)

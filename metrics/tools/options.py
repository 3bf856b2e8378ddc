"""Checks of a metric's options that need the table."""

from collections.abc import Collection, Iterable

from synthboard.common.errors import ShareableError, unknown_name


def require_known(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    """For names that the user wrote, which quote no row."""
    for name in names:
        if name not in valid:
            raise ShareableError(str(unknown_name(what, name, valid)))

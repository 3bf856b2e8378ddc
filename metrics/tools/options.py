"""Checks of a metric's options that need the table."""

from collections.abc import Collection, Iterable

from synthboard.common.errors import ShareableError, unknown_name


def require_known(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    """Raises a shareable error for an unknown name. The user wrote it, so it quotes no row."""
    for name in names:
        if name not in valid:
            raise ShareableError(str(unknown_name(what, name, valid)))

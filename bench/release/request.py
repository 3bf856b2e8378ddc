"""What `generate` is asked for, what it gives, and how it refuses."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from synthboard.metrics.verdict import Level


@dataclass(frozen=True)
class Request:
    """The command's arguments, under their own names."""

    output: Path
    command: str
    overrides: Sequence[str] = ()
    data: Sequence[Path] = ()
    target: str | None = None
    study: Path | str | None = None
    entrant: str | None = None
    dataset: str | None = None
    keep: Sequence[str] = ()
    accept_exposure: bool = False
    force: bool = False
    out: Path | str | None = None
    config_dir: Path | str | None = None


@dataclass(frozen=True)
class Release:
    files: list[Path]
    sheet: Path
    # Of the root table.
    rows: int
    exposure: Level
    exposure_reason: str
    # None unless they hold for the files.
    epsilon: float | None
    delta: float | None


class NotReleased(Exception):
    """Nothing was written, since a fit failed or the exposure is serious or untested.

    The message says why.
    """

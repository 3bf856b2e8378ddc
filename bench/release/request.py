"""The arguments of `generate`, its result, and the error with which it refuses."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from synthboard.metrics.verdict import Level


@dataclass(frozen=True)
class ReleaseRequest:
    """The arguments of `synthboard generate`, under the names that the command gives them."""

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
    """What `synthboard.generate` wrote, and what the attacks on it found.

    Attributes:
        files: The synthetic data: one file, or one for each related table in a folder.
        sheet: The one-page HTML summary beside them.
        rows: How many rows were written; for related tables, how many in the root table.
        exposure: "none" or "slight"; with `accept_exposure`, also "serious" or "untested".
        exposure_reason: The evidence for that level, in a few sentences.
        epsilon: The files' differential privacy, or None if none is claimed.
        delta: The delta that goes with `epsilon`, or None if none is claimed.

    >>> import synthboard
    >>> settings = "dataset=fair rows=500"
    >>> release = synthboard.generate(settings, output="release.csv")
    >>> release.rows, release.sheet.name, release.epsilon
    (500, 'release.csv.sheet.html', None)
    """

    files: list[Path]
    sheet: Path
    rows: int
    exposure: Level
    exposure_reason: str
    epsilon: float | None
    delta: float | None


class NotReleased(Exception):
    """`synthboard.generate` wrote nothing: a fit failed, or the exposure is serious or untested.

    It has no fields. Its message gives the reason and, for exposure, what to try instead.

    >>> import synthboard
    >>> try:
    ...     synthboard.generate("dataset=penguins generator=copy", output="copied.csv")
    ... except synthboard.NotReleased as refusal:
    ...     print(str(refusal).split(".")[0])
    The exposure is serious
    """

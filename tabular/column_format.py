"""How a real column was written in its file. Generators and metrics never need this."""

from dataclasses import dataclass, field
from typing import Literal, get_args

# Kinds that are modelled as a count of steps: since midnight, in all, or since 1970.
TimeKind = Literal["time", "duration", "month"]
TIME_KINDS: tuple[TimeKind, ...] = get_args(TimeKind)
SEVERAL_ZONES = "several"


@dataclass(frozen=True)
class ColumnFormat:
    """Holdouts and samples are read with this format, and samples are written back in it."""

    counted: TimeKind | None = None
    # The seconds in one step of a time or duration.
    step: int = 1
    # How a counted column is written; see `reading.times` and `reading.months`.
    style: str = ""
    # An offset such as +09:00, a name such as Europe/Berlin, or `SEVERAL_ZONES`.
    zone: str | None = None
    day_first: bool | None = None
    # The first of the hundred years that two-digit years fall in.
    first_year: int | None = None
    # The codes that stand for a missing value.
    missing: list[str] = field(default_factory=list)
    # Whether the first code was detected, and is the column's only way to write missing.
    writes_code: bool = False
    # A statistical file's value labels, by their codes.
    labels: dict[str, str] = field(default_factory=dict)

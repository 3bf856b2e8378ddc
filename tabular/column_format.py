"""What was decided about a real column in reading it. Generators and metrics never need it."""

from dataclasses import dataclass, field
from typing import Literal, get_args

# Kinds that are modelled as the numbers of their steps: since midnight, in all, or since 1970.
Counted = Literal["time", "duration", "month"]
COUNTED: tuple[Counted, ...] = get_args(Counted)
SEVERAL_ZONES = "several"


@dataclass(frozen=True)
class ColumnFormat:
    """Holdouts and samples are read by it, and samples are written back in it."""

    counted: Counted | None = None
    # The seconds in one step of a time or duration.
    step: int = 1
    # How a counted column is written; see `reading.clocks` and `reading.months`.
    style: str = ""
    # An offset such as +09:00, a name such as Europe/Berlin, or `SEVERAL_ZONES`.
    zone: str | None = None
    day_first: bool | None = None
    # The first of the hundred years that two-digit years fall in.
    first_year: int | None = None
    # The codes that stand for a missing value.
    missing: list[str] = field(default_factory=list)
    # Whether the first code is the column's only way to write a gap, and was merely noticed.
    writes_code: bool = False
    # A statistical file's value labels, by their codes.
    labels: dict[str, str] = field(default_factory=dict)

"""What is to be done for one cell."""

from dataclasses import dataclass, field
from typing import Any, Self

from synthboard.store.records import Cell, MetricSpec


@dataclass(frozen=True)
class FitSpec:
    """What making the samples takes, beside the cell's config."""

    rows: int
    # The part of the split that the generator is fitted on.
    part: str
    # Heavy modules to load once per worker.
    imports: list[str]
    # The generator's own modules, and their key when the sweep was planned.
    modules: list[str]
    code_key: str
    versions: dict[str, str]
    # Fits that iterate take longest, so they start first.
    slow: bool
    # Keys the tuning trials: all that keys the samples, but for the number of trials.
    trials_key: str


@dataclass(frozen=True)
class Job:
    cell: Cell
    metrics: dict[str, MetricSpec]
    requested: float
    # None where there is nothing to fit, only stored samples to score.
    fit: FitSpec | None = None
    force: bool = False
    limits: dict[str, float | None] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "cell": Cell.from_dict(saved["cell"]),
            "metrics": {name: MetricSpec(**wanted) for name, wanted in saved["metrics"].items()},
            "fit": saved["fit"] and FitSpec(**saved["fit"]),
        }
        return cls(**(saved | nested))

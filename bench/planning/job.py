"""What is to be done for one cell, as plain data that another process can read."""

from dataclasses import dataclass, field
from typing import Any, Self

from synthboard.common.versions import own_version
from synthboard.store.records import Cell, ScoreOrigin


@dataclass(frozen=True)
class MetricSpec:
    """A metric to score."""

    # The suite's line for it.
    entry: dict[str, Any]
    # Changes with the metric's version, options and libraries, and with all of a user's code in it.
    definition: str
    roles: list[str]
    # The definition without the libraries' versions, and the version that the metric declares.
    portable_key: str = ""
    version: int = 0

    def origin(self, key: str, requested: float) -> ScoreOrigin:
        return ScoreOrigin(
            key,
            self.entry,
            self.definition,
            requested,
            own_version(),
            self.portable_key,
            self.version,
        )


@dataclass(frozen=True)
class FitSpec:
    """What making the samples takes, beside the cell's config."""

    rows: int
    # The part of the split that the generator is fitted on.
    part: str
    # Heavy modules to load once per worker.
    imports: list[str]
    # What the generator's config names, and the key of that code when the sweep was planned.
    import_paths: list[str]
    code_key: str
    versions: dict[str, str]
    # Fits that iterate take longest, so they start first.
    slow: bool
    search_key: str


@dataclass(frozen=True)
class Job:
    cell: Cell
    metrics: dict[str, MetricSpec]
    requested: float
    # None where there is nothing to fit, only stored samples to score.
    fit: FitSpec | None = None
    force: bool = False
    # For Hydra's callbacks: the overrides that give this cell, and each group's choice.
    overrides: list[str] = field(default_factory=list)
    choices: dict[str, str | None] = field(default_factory=dict)
    # The id under which the cell stood before it joined another dataset.
    former_id: str = ""

    @property
    def limits(self) -> dict[str, float | None]:
        """The limits of the run that fits the cell. Scoring stored samples again has none."""
        return self.cell.config.limits if self.fit else {}

    @property
    def forced_run(self) -> float | None:
        """The time of the request if the run is forced, when it may reuse only its own results."""
        return self.requested if self.force else None

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "cell": Cell.from_dict(saved["cell"]),
            "metrics": {name: MetricSpec(**spec) for name, spec in saved["metrics"].items()},
            "fit": saved["fit"] and FitSpec(**saved["fit"]),
        }
        return cls(**(saved | nested))

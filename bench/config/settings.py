"""The typed form of a composed config."""

from dataclasses import dataclass, field
from typing import Any

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import DatasetConfig, SplitConfig

OFF = (None, "off", "none", "false")


@dataclass
class Limits:
    seconds: float | None = None
    memory_gb: float | None = None

    def __post_init__(self) -> None:
        _require_positive({"limits.seconds": self.seconds, "limits.memory_gb": self.memory_gb})


@dataclass
class Protection:
    outliers: str | None = None
    similarity: str | None = None
    early_stopping: bool = False

    def __post_init__(self) -> None:
        self.outliers = _level("outliers", self.outliers, ["medium", "high", "auto"])
        self.similarity = _level("similarity", self.similarity, ["medium", "high"])


@dataclass
class Tune:
    trials: int = 0

    def __post_init__(self) -> None:
        _require_positive({"tune.trials": self.trials or None})


@dataclass
class Settings:
    dataset: DatasetConfig = field(default_factory=DatasetConfig)
    split: SplitConfig = field(default_factory=SplitConfig)
    generator: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, Any] = field(default_factory=dict)
    weighting: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    rows: int | None = None
    threads: int = 1
    jobs: int | None = None
    report: bool = True
    debug: bool = False
    limits: Limits = field(default_factory=Limits)
    protection: Protection = field(default_factory=Protection)
    tune: Tune = field(default_factory=Tune)

    def __post_init__(self) -> None:
        _require_positive({"rows": self.rows, "threads": self.threads, "jobs": self.jobs})


def _level(name: str, value: str | None, levels: list[str]) -> str | None:
    if (value and value.lower()) in OFF:
        return None
    if value not in levels:
        raise unknown_name(f"protection.{name} level", str(value), [*levels, "off"])
    return value


def _require_positive(values: dict[str, float | None]) -> None:
    for key, value in values.items():
        if value is not None and not value > 0:
            raise InputError(f"{key} must be above 0, not {value}.")

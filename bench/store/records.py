"""What a study remembers about each cell."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal, Self

from synthboard.common.keys import key_of
from synthboard.common.labels import Label
from synthboard.common.machine import this_machine
from synthboard.metrics.score import Score

CellStatus = Literal["ok", "failed", "timeout", "out_of_memory"]
REPORTED = ("epsilon", "delta", "epsilon_spent", "stopped_at", "dropped_share")


@dataclass(frozen=True)
class DatasetInfo:
    # Changes with the rows, their types and roles, and the way they are split.
    version: str
    # Rows of the root table.
    train_rows: int
    holdout_rows: int
    credit: str = ""
    licence: str = ""
    source: str = ""
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class FitDetails:
    """What is known of how a fit went. None stands for whatever does not apply."""

    device: str = ""
    # Each loss curve's name, and its value after each epoch.
    loss: dict[str, list[float]] | None = None
    # The guarantee of differential privacy. A filter or tuning voids it.
    epsilon: float | None = None
    delta: float | None = None
    epsilon_spent: float | None = None
    # The number of rows, as a private generator counted them within its budget.
    noisy_rows: int | None = None
    # The iterations that early stopping allowed, and the share of rows that filters removed.
    stopped_at: int | None = None
    dropped_share: float | None = None
    # The settings that tuning chose.
    tuned: dict[str, Any] | None = None

    @property
    def reported(self) -> dict[str, Any]:
        """The numbers that tables show and a shared study keeps, where they apply."""
        return {name: vars(self)[name] for name in REPORTED if vars(self)[name] is not None}


@dataclass(frozen=True)
class Generation:
    """How one set of samples was made. Times are None for samples made elsewhere."""

    rows: int
    fit_seconds: float | None = None
    sample_seconds: float | None = None
    peak_memory_mb: float | None = None
    warnings: list[str] = field(default_factory=list)
    # The mechanisms that acted, as `Tables.protection` has them.
    protection: dict[str, Any] = field(default_factory=dict)
    details: FitDetails = field(default_factory=FitDetails)
    # Package versions at the time of the fit.
    versions: dict[str, str] = field(default_factory=dict)
    # The kind of machine that the times were taken on; empty if that was not recorded.
    machine: str = ""
    # Whether it came from another study, by a share or a merge.
    imported: bool = False

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return replace(cls(**saved), details=FitDetails(**saved["details"]))


@dataclass(frozen=True)
class ScoreOrigin:
    """Where a score is stored, and which definition of its metric gave it."""

    key: str
    # The metric's options, as the suite gives them.
    entry: dict[str, Any]
    definition: str
    requested: float
    # The version of synthboard that last found the score to be current.
    release: str = ""
    # The definition without the libraries' versions, which is the same on any machine.
    portable_key: str = ""
    version: int = 0

    def is_same_definition(self, other: "ScoreOrigin") -> bool:
        """Whether scores that may come from two machines measure the same thing."""
        return self.definition == other.definition or "" != self.portable_key == other.portable_key


@dataclass(frozen=True)
class CodeState:
    """A generator's code as a run found it, so that a later change can be detected."""

    # By import path, the versions of packaged classes.
    versions: dict[str, int] = field(default_factory=dict)
    # By path, keys for a user's modules, and digests of the other files that the generator reads.
    modules: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    # By name, the versions of our stages that the cell went through, such as tuning.
    stages: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class CellConfig:
    """The resolved config of a cell. Its groups stay plain values, since a share redacts them."""

    dataset: dict[str, Any] = field(default_factory=dict)
    split: dict[str, Any] = field(default_factory=dict)
    generator: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, Any] = field(default_factory=dict)
    weighting: dict[str, Any] = field(default_factory=dict)
    weighting_name: Label | None = None
    rows: int | None = None
    threads: int = 1
    protection: dict[str, Any] = field(default_factory=dict)
    limits: dict[str, float | None] = field(default_factory=dict)
    tune_trials: int = 0
    # Whether the fit takes a seed that nobody sees, as a private release does.
    secret_seed: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        """The values, under the keys that they have in conf/config.yaml."""
        own = ("weighting_name", "tune_trials", "secret_seed")
        settings = {name: value for name, value in vars(self).items() if name not in own}
        return settings | {"tune": {"trials": self.tune_trials}}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        name = saved["weighting_name"]
        return replace(cls(**saved), weighting_name=name and Label(**name))


@dataclass(frozen=True)
class Cell:
    """One entrant on one dataset with one seed: what was asked for, and how it scored."""

    dataset: Label
    generator: Label
    seed: int
    reference: bool
    data: DatasetInfo
    # Changes with the generator's code and settings; empty for samples made elsewhere.
    generator_version: str
    split_key: str
    sample_key: str
    # When a run last asked for this cell, with what command, and the resolved config.
    requested: float = 0.0
    command: str = ""
    config: CellConfig = field(default_factory=CellConfig)
    status: CellStatus = "ok"
    # Fit to share. `cause` is the whole message, which may quote real values.
    error: str = ""
    cause: str = ""
    # None where the generator gave no samples.
    generation: Generation | None = None
    score_seconds: float | None = None
    # A key for the real and synthetic rows that the scores are about.
    scored_rows: str = ""
    scores: dict[str, Score] = field(default_factory=dict)
    origins: dict[str, ScoreOrigin] = field(default_factory=dict)
    # Each class, file or YAML setting that the entrant depends on → a key for its content.
    dependencies: dict[str, str] = field(default_factory=dict)
    # Like `generator_version`, but equal under slightly different libraries. Empty before format 3.
    generator_portable_key: str = ""
    code_state: CodeState = field(default_factory=CodeState)
    # The generator's settings that were read from environment variables, and may be secrets.
    from_environment: list[str] = field(default_factory=list)
    # The name of the study that it came from, if any, and that study's identity.
    source: str = ""
    source_key: str = ""
    # False where the study has only its scores and config: no split, samples, details or log.
    has_rows: bool = True
    # "dataset" or "generator" → the label that its config gives it, where it now has another.
    renamed_from: dict[str, Label] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return key_of(self.dataset, self.generator, self.seed)

    @property
    def details(self) -> FitDetails:
        return self.generation.details if self.generation else FitDetails()

    def original_label(self, field: str) -> Label:
        """The "dataset" or "generator" label that the cell had before any renaming."""
        return self.renamed_from.get(field, getattr(self, field))

    @property
    def title(self) -> str:
        return f"{self.dataset} / {self.generator} / seed {self.seed}"

    @property
    def is_external(self) -> bool:
        """Whether its samples were made elsewhere, and given to `score`."""
        return not self.generator_version

    @property
    def inputs(self) -> tuple[str, str]:
        """The keys of its real rows and of its samples."""
        return self.split_key, self.sample_key

    @property
    def timed_elsewhere(self) -> bool:
        """Whether its times were brought from another kind of machine than this one."""
        made = self.generation
        if made is None or made.fit_seconds is None:
            return False
        return made.imported and made.machine != this_machine()

    @property
    def warnings(self) -> list[str]:
        """The warnings about the dataset, the samples and the scores."""
        of_samples = self.generation.warnings if self.generation else []
        of_scores = [text for score in self.scores.values() for text in score.warnings]
        return list(dict.fromkeys([*self.data.warnings, *of_samples, *of_scores]))

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "dataset": Label(**saved["dataset"]),
            "generator": Label(**saved["generator"]),
            "renamed_from": {key: Label(**old) for key, old in saved["renamed_from"].items()},
            "config": CellConfig.from_dict(saved["config"]),
            "data": DatasetInfo(**saved["data"]),
            "code_state": CodeState(**saved.get("code_state", {})),
            "generation": saved["generation"] and Generation.from_dict(saved["generation"]),
            "scores": {name: Score(**score) for name, score in saved["scores"].items()},
            "origins": {name: ScoreOrigin(**origin) for name, origin in saved["origins"].items()},
        }
        return cls(**(saved | nested))


def as_record(value: Any) -> Any:
    """Like `dataclasses.asdict`, but a label keeps its name and overrides apart."""
    if isinstance(value, Label):
        return dict(vars(value))
    if is_dataclass(value):
        return {each.name: as_record(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, dict):
        return {key: as_record(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_record(item) for item in value]
    return value

"""What a study remembers about each cell."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from synthboard.common.keys import key_of
from synthboard.common.machine import this_machine
from synthboard.metrics.score import Score

CellStatus = Literal["ok", "failed", "timeout", "out_of_memory"]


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
class Generation:
    """How one set of samples was made. Times are None for samples made elsewhere."""

    rows: int
    fit_seconds: float | None = None
    sample_seconds: float | None = None
    peak_memory_mb: float | None = None
    warnings: list[str] = field(default_factory=list)
    # The mechanisms that acted, as `Tables.protection` has them.
    protection: dict[str, Any] = field(default_factory=dict)
    # Where they apply: `device`, `loss` (curve name → value per epoch), `epsilon`, `delta`,
    # `epsilon_spent`, `dropped_share`, `stopped_at` and `tuned` (the settings chosen).
    details: dict[str, Any] = field(default_factory=dict)
    # Package versions at the time of the fit.
    versions: dict[str, str] = field(default_factory=dict)
    # The kind of machine that the times were taken on; empty if that was not recorded.
    machine: str = ""
    # Whether it came from another study, by a share or a merge.
    brought: bool = False


@dataclass(frozen=True)
class ScoreOrigin:
    key: str
    # The suite's line for the metric.
    entry: dict[str, Any]
    definition: str
    requested: float
    # The version of synthboard that last found the score to be current.
    release: str = ""
    # The definition without the libraries' versions, which is the same on any machine.
    recipe: str = ""
    version: int = 0

    def is_like(self, other: "ScoreOrigin") -> bool:
        """Whether scores that may come from two machines measure the same thing."""
        return self.definition == other.definition or "" != self.recipe == other.recipe


@dataclass(frozen=True)
class CodeState:
    """A generator's code as a run found it, by which a later change can be told."""

    # By import path, the versions of packaged classes.
    versions: dict[str, int] = field(default_factory=dict)
    # By path, keys for a user's modules, and digests of the other files that the generator reads.
    modules: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    # By name, the versions of our stages that the cell went through, such as tuning.
    stages: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Cell:
    dataset: str
    generator: str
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
    config: dict[str, Any] = field(default_factory=dict)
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
    # What the entrant may have in common with others, such as its class → a key for its state.
    ingredients: dict[str, str] = field(default_factory=dict)
    # Like `generator_version`, but the same under slightly other libraries. Empty in early records.
    generator_recipe: str = ""
    code_state: CodeState = field(default_factory=CodeState)
    # The generator's settings that were read from environment variables, and may be secrets.
    from_environment: list[str] = field(default_factory=list)
    # The name of the study that it came from, if any, and that study's identity.
    source: str = ""
    source_key: str = ""
    # False where the study has only its scores and config: no split, samples, details or log.
    has_rows: bool = True
    # "dataset" or "generator" → the label that its config gives it, where it now has another.
    renamed_from: dict[str, str] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return key_of(self.dataset, self.generator, self.seed)

    @property
    def title(self) -> str:
        return f"{self.dataset} / {self.generator} / seed {self.seed}"

    @property
    def is_given(self) -> bool:
        """Whether its samples were made elsewhere, and given to `score`."""
        return not self.generator_version

    @property
    def inputs(self) -> tuple[str, str]:
        return self.split_key, self.sample_key

    @property
    def timed_elsewhere(self) -> bool:
        """Whether its times were brought from another kind of machine than this one."""
        made = self.generation
        if made is None or made.fit_seconds is None:
            return False
        return made.brought and made.machine != this_machine()

    @property
    def warnings(self) -> list[str]:
        """About the dataset, the samples and the scores."""
        of_samples = self.generation.warnings if self.generation else []
        of_scores = [text for score in self.scores.values() for text in score.warnings]
        return list(dict.fromkeys([*self.data.warnings, *of_samples, *of_scores]))

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "data": DatasetInfo(**saved["data"]),
            "code_state": CodeState(**saved.get("code_state", {})),
            "generation": saved["generation"] and Generation(**saved["generation"]),
            "scores": {name: Score(**score) for name, score in saved["scores"].items()},
            "origins": {name: ScoreOrigin(**origin) for name, origin in saved["origins"].items()},
        }
        return cls(**(saved | nested))

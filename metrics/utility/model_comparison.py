"""One model trained on the real rows and on the synthetic ones, and judged on the holdout."""

from collections.abc import Callable
from typing import Any

from synthboard.common.keys import key_of
from synthboard.common.seeds import stream_seed
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.learners import LearnerConfig, Model, make_learner
from synthboard.metrics.tools.rows import Side, sample
from synthboard.metrics.tools.task import OTHER_CLASSES, OTHER_INPUTS, TARGET_CLASSES, Task
from synthboard.metrics.utility.predictable import LEAST_SKILL, VERSION, predictable_skill
from synthboard.metrics.utility.skill_credit import credit
from synthboard.tabular.digest import frame_digest
from synthboard.tabular.encoding import Encoded

MOST_ROWS, MOST_QUICK_ROWS = 200_000, 20_000


class ModelComparison:
    """`quick` trials, of which a metric runs many, have a smaller model, fewer classes and rows."""

    def __init__(self, tables: Tables, config: LearnerConfig, target: str, quick: bool) -> None:
        self._tables, self._config, self.target = tables, config, target
        self._most_rows = MOST_QUICK_ROWS if quick else MOST_ROWS
        encoding, train = tables.encoded.encoding, self.rows("train")
        column = matrix_names(tables).index(target)
        self._settings = key_of(VERSION, config, column, quick, tables.seed)
        self.learner = tables.shared(
            ("learner", key_of(config, quick)),
            lambda: make_learner(
                config, train, encoding.sizes, stream_seed(tables.seed, "learner"), quick
            ),
        )
        limits = (OTHER_CLASSES, OTHER_INPUTS) if quick else (TARGET_CLASSES, None)
        self.task = Task(train, encoding, column, *limits)
        self.holdout = self.task.examples(self.rows("holdout"))

    @property
    def can_be_judged(self) -> bool:
        taught = self.task.examples(self.rows("train"))
        return self.task.can_judge(self.holdout.labels) and self.task.can_judge(taught.labels)

    def model(self, side: Side) -> Model:
        key = ("model", self._settings, side)
        return self._tables.shared(key, lambda: self.task.fit(self.learner, self.rows(side)))

    def kept(self, purpose: str, compute: Callable[[], Any]) -> Any:
        """A JSON-like result that depends on the real rows alone, kept for other cells."""
        tables = self._tables
        key = key_of(purpose, self._settings, tables.shared("split key", self._split_key))
        return tables.cache(key, compute)

    def both(self, purpose: str, judge: Callable[[Model], Any]) -> tuple[Any, Any]:
        """`judge`'s JSON-like result on the real model, and on the other."""
        # The synthetic model first: by then, another cell may have the real one's result.
        synthetic = judge(self.model("synthetic"))
        return self.kept(purpose, lambda: judge(self.model("train"))), synthetic

    def measures(self) -> tuple[dict[str, float], dict[str, float]]:
        labels, table = self.holdout.labels, self.holdout.table
        return self.both("measures", lambda model: self.task.measures(labels, model(table)))

    @property
    def least_skill(self) -> float:
        """A real model that shows less than this has met an unlucky holdout."""
        return max(LEAST_SKILL, predictable_skill(self._tables, self._config, self.target) / 2)

    @property
    def credit(self) -> float:
        """From 0, where any skill of the synthetic model would be luck, to 1."""
        key = ("credit", self._settings)
        return self._tables.shared(key, lambda: credit(self._tables, self.task, self.learner))

    def skill_ratio(self, real: float, synthetic: float, least: float | None = None) -> float:
        """Synthetic over real. Written as a loss, it gives a copy 1 where the real model fails."""
        lost = (real - synthetic) / max(real, least or self.least_skill)
        return 0.0 if lost >= 1 else min(1 - lost, 1.0) * self.credit

    def rows(self, side: Side) -> Encoded:
        tables, most = self._tables, self._most_rows
        return tables.shared(("rows to learn", side, most), lambda: sample(tables, side, most))

    def _split_key(self) -> str:
        tables = self._tables
        kinds = list(tables.schema.columns.values())
        return key_of(frame_digest(tables.train), frame_digest(tables.holdout), kinds)

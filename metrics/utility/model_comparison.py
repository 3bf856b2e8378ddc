"""Trains a model on the real rows and one on the synthetic rows, and tests both on the holdout."""

from collections.abc import Callable
from typing import Any

from synthboard.common.keys import key_of
from synthboard.common.seeds import stream_seed
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.learners import LearnerConfig, Predictor, make_learner
from synthboard.metrics.tools.rows import Side, sample
from synthboard.metrics.tools.task import QUICK_CLASSES, QUICK_INPUTS, TARGET_CLASSES, TargetTask
from synthboard.metrics.utility.predictable import MIN_SKILL, VERSION, predictable_skill
from synthboard.metrics.utility.skill_credit import credit
from synthboard.tabular.digest import frame_digest
from synthboard.tabular.encoding import Encoded

MAX_ROWS, MAX_QUICK_ROWS = 200_000, 20_000


class ModelComparison:
    """A `quick` comparison, of which a metric runs many, has smaller models and fewer rows."""

    def __init__(self, tables: Tables, config: LearnerConfig, target: str, quick: bool) -> None:
        self._tables, self._config, self.target = tables, config, target
        self._max_rows = MAX_QUICK_ROWS if quick else MAX_ROWS
        encoding, train = tables.encoded.encoding, self.rows("train")
        column = matrix_names(tables).index(target)
        self._settings = key_of(VERSION, config, column, quick, tables.seed)
        self.learner = tables.shared(
            ("learner", key_of(config, quick)),
            lambda: make_learner(
                config, train, encoding.sizes, stream_seed(tables.seed, "learner"), quick
            ),
        )
        limits = (QUICK_CLASSES, QUICK_INPUTS) if quick else (TARGET_CLASSES, None)
        self.task = TargetTask(train, encoding, column, *limits)
        self.holdout = self.task.examples(self.rows("holdout"))

    @property
    def can_be_judged(self) -> bool:
        training = self.task.examples(self.rows("train"))
        return self.task.can_judge(self.holdout.labels) and self.task.can_judge(training.labels)

    def model(self, side: Side) -> Predictor:
        key = ("model", self._settings, side)
        return self._tables.shared(key, lambda: self.task.fit(self.learner, self.rows(side)))

    def cached(self, purpose: str, compute: Callable[[], Any]) -> Any:
        """Caches, for other cells, a JSON-like result that depends on the real rows alone."""
        tables = self._tables
        key = key_of(purpose, self._settings, tables.shared("split key", self._split_key))
        return tables.cache(key, compute)

    def judge_both(self, purpose: str, judge: Callable[[Predictor], Any]) -> tuple[Any, Any]:
        """Returns `judge`'s JSON-like result for the real model and for the synthetic one."""
        # The synthetic model first: by then, another cell may have the real one's result.
        synthetic = judge(self.model("synthetic"))
        return self.cached(purpose, lambda: judge(self.model("train"))), synthetic

    def measures(self) -> tuple[dict[str, float], dict[str, float]]:
        labels, table = self.holdout.labels, self.holdout.table
        return self.judge_both("measures", lambda model: self.task.measures(labels, model(table)))

    @property
    def min_skill(self) -> float:
        """The skill below which the real model is taken to have met an unlucky holdout."""
        return max(MIN_SKILL, predictable_skill(self._tables, self._config, self.target) / 2)

    @property
    def credit(self) -> float:
        """How much of the synthetic model's skill counts: from 0, if it would be luck, to 1."""
        key = ("credit", self._settings)
        return self._tables.shared(key, lambda: credit(self._tables, self.task, self.learner))

    def skill_ratio(self, real: float, synthetic: float, least: float | None = None) -> float:
        """Returns synthetic over real skill, as 1 − loss: a copy gets 1 if the real model fails."""
        lost = (real - synthetic) / max(real, least or self.min_skill)
        return 0.0 if lost >= 1 else min(1 - lost, 1.0) * self.credit

    def rows(self, side: Side) -> Encoded:
        tables, limit = self._tables, self._max_rows
        return tables.shared(("rows to learn", side, limit), lambda: sample(tables, side, limit))

    def _split_key(self) -> str:
        tables = self._tables
        kinds = list(tables.schema.columns.values())
        return key_of(frame_digest(tables.train), frame_digest(tables.holdout), kinds)

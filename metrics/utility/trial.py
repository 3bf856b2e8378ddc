"""One model trained on the real rows and on the synthetic ones, and judged on the holdout."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from synthboard.common.keys import key_of
from synthboard.common.seeds import stream_seed
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.learners import LearnerConfig, Model, make_learner
from synthboard.metrics.tools.rows import Side, sample
from synthboard.metrics.tools.task import OTHER_CLASSES, TARGET_CLASSES, Task
from synthboard.metrics.utility.predictable import LEAST_SKILL, VERSION
from synthboard.tabular.digest import frame_digest
from synthboard.tabular.encoding import Encoded

MOST_ROWS = 200_000
# For telling skill from luck: real rows, synthetic rows, and standard errors above chance.
MOST_ROWS_TO_TEACH = 5000
MOST_ROWS_TO_CHECK = 20_000
LUCK_MARGIN = 2.0
# Noise passes that once in 44 cells. With rows enough to show any useful relation, once in 740.
AMPLE_ROWS, AMPLE_LUCK_MARGIN = 2000, 3.0


class Trial:
    """`quick` trials, of which a metric runs many, have a smaller model and fewer classes."""

    def __init__(self, tables: Tables, config: LearnerConfig, target: str, quick: bool) -> None:
        self._tables = tables
        encoding, train = tables.encoded.encoding, self._rows("train")
        column = matrix_names(tables).index(target)
        self._settings = key_of(VERSION, config, column, quick, tables.seed)
        self._learner = tables.shared(
            ("learner", key_of(config, quick)),
            lambda: make_learner(
                config, train, encoding.sizes, stream_seed(tables.seed, "learner"), quick
            ),
        )
        self.task = Task(train, encoding, column, OTHER_CLASSES if quick else TARGET_CLASSES)
        self.holdout = self.task.examples(self._rows("holdout"))

    @property
    def can_be_judged(self) -> bool:
        return self.task.can_judge(self.holdout.labels)

    def model(self, side: Side) -> Model:
        key = ("model", self._settings, side)
        return self._tables.shared(key, lambda: self.task.fit(self._learner, self._rows(side)))

    def both(self, purpose: str, judge: Callable[[Model], Any]) -> tuple[Any, Any]:
        """`judge`'s JSON-like result on the real model, kept for other cells, and on the other."""
        tables = self._tables
        key = key_of(purpose, self._settings, tables.shared("split key", self._split_key))
        # The synthetic model first: by then, another cell may have the real one's result.
        synthetic = judge(self.model("synthetic"))
        return tables.cache(key, lambda: judge(self.model("train"))), synthetic

    def measures(self) -> tuple[dict[str, float], dict[str, float]]:
        labels, table = self.holdout.labels, self.holdout.table
        return self.both("measures", lambda model: self.task.measures(labels, model(table)))

    def skill_ratio(self, real: float, synthetic: float) -> float:
        ratio = min(max(synthetic / max(real, LEAST_SKILL), 0.0), 1.0)
        return 0.0 if ratio and not self._synthetic_rows_teach() else ratio

    def _synthetic_rows_teach(self) -> bool:
        """Whether a model of the real rows predicts the synthetic labels better than chance.

        If not, the model trained on them is an arbitrary function of the inputs. Where many inputs
        predict the target, such a function often has some skill, which is luck.
        """
        tables, task = self._tables, self.task
        examples = task.examples(sample(tables, "synthetic", MOST_ROWS_TO_CHECK))
        if not task.can_judge(examples.labels):
            return False
        learner = replace(self._learner, quick=True)
        predicted = task.fit(learner, sample(tables, "train", MOST_ROWS_TO_TEACH))(examples.table)
        margin = AMPLE_LUCK_MARGIN if len(examples.labels) >= AMPLE_ROWS else LUCK_MARGIN
        luck = task.luck(examples.labels, margin)
        if task.classes:
            return task.skill(examples.labels, predicted) > luck
        # R² would also fault a relation that is there but weaker, so the correlation decides.
        return bool(np.ptp(predicted) and np.corrcoef(examples.labels, predicted)[0, 1] > luck**0.5)

    def _rows(self, side: Side) -> Encoded:
        tables = self._tables
        return tables.shared(("rows to learn", side), lambda: sample(tables, side, MOST_ROWS))

    def _split_key(self) -> str:
        tables = self._tables
        kinds = list(tables.schema.columns.values())
        return key_of(frame_digest(tables.train), frame_digest(tables.holdout), kinds)

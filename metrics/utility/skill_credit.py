"""Tells a model's skill from luck.

A model trained on noise is an arbitrary function of the inputs. Where many inputs predict the
target, such a function often ranks the holdout well. So skill counts only as far as the synthetic
rows hold the real relation: as far as a model of the real rows predicts their labels.
"""

from dataclasses import replace

import numpy as np
import scipy

from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.dependence import dependence_kept
from synthboard.metrics.tools.learners import SMALL_TABLE, Learner, Model
from synthboard.metrics.tools.rows import Side, fingerprints, sample
from synthboard.metrics.tools.task import Examples, Task
from synthboard.tabular.encoding import Encoded

SIDES: tuple[Side, ...] = ("train", "synthetic", "holdout")
MOST_ROWS_TO_TEACH = 5000
MOST_ROWS_TO_CHECK = 20_000
# The credit is a logistic curve in standard errors above chance. It rises this late because a
# composite takes the cube root of utility: noise reaches 3 once in 740 cells, and then earns 0.02.
HALF_CREDIT_AT, CURVE_WIDTH = 4.2, 0.3
# Here the curve is within 10⁻⁵ of 1.
BEYOND_DOUBT = 8.0


def credit(tables: Tables, task: Task, learner: Learner) -> float:
    """From 0 to 1. The training rows themselves get 1, however few they are."""
    train, synthetic, holdout = (
        task.examples(sample(tables, side, MOST_ROWS_TO_CHECK)) for side in SIDES
    )
    if len(synthetic.labels) < 2:
        return 0.0
    teacher = _teacher(tables, task, learner)

    def evidence(examples: Examples, rows: float) -> float:
        return task.rank_agreement(examples.labels, teacher(examples.table)) * float(np.sqrt(rows))

    rows = len(train.labels)
    # Repeating rows, or making more than there were, adds no evidence.
    variety = min(_distinct(synthetic.table) / _distinct(train.table), 1)
    shown = evidence(synthetic, min(len(synthetic.labels), rows * variety))
    if shown >= BEYOND_DOUBT:
        return 1.0
    half = _half_credit_at(tables, evidence(holdout, rows))
    earned, most = scipy.special.expit(
        (np.array([shown, evidence(train, rows)]) - half) / CURVE_WIDTH
    )
    return 1.0 if earned >= most else float(earned / most)


def _half_credit_at(tables: Tables, expected: float) -> float:
    """Where even real rows would show the relation only faintly, less is asked of a sample.

    Noise would then pass too, so that holds only as far as the sample keeps the table's dependence.
    """
    found = dependence_kept(tables)
    trust = 0.0 if found is None else found.kept
    midway = min(max(expected / 2, 1), HALF_CREDIT_AT)
    return trust * midway + (1 - trust) * HALF_CREDIT_AT


def _teacher(tables: Tables, task: Task, learner: Learner) -> Model:
    """On a small table a linear model joins in, since it sees a smooth relation in fewer rows."""
    train = sample(tables, "train", MOST_ROWS_TO_TEACH)
    learners = [replace(learner, quick=True)]
    if len(train) < SMALL_TABLE and learner.config == "boosting":
        learners.append(replace(learner, config="linear"))
    models = [task.fit(each, train) for each in learners]
    return lambda table: np.mean([model(table) for model in models], axis=0)


def _distinct(table: Encoded) -> int:
    return len(np.unique(fingerprints(table)))

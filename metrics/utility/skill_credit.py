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
from synthboard.metrics.tools.learners import SMALL_TABLE, Learner, Predictor
from synthboard.metrics.tools.rows import Side, fingerprints, sample
from synthboard.metrics.tools.task import Examples, TargetTask
from synthboard.tabular.encoding import Encoded

SIDES: tuple[Side, ...] = ("train", "synthetic", "holdout")
MAX_ROWS_TO_FIT = 5000
MAX_ROWS_TO_CHECK = 20_000
# The credit is a logistic curve in standard errors above chance. It rises this late because a
# composite takes the cube root of utility: noise reaches 3 once in 740 cells, and then earns 0.02.
HALF_CREDIT_AT, CURVE_WIDTH = 4.2, 0.3
# Here the curve is within 10⁻⁵ of 1.
FULL_CREDIT_AT = 8.0


def credit(tables: Tables, task: TargetTask, learner: Learner) -> float:
    """Returns how much of a model's skill counts, from 0 to 1. The training rows always get 1."""
    train, synthetic, holdout = (
        task.examples(sample(tables, side, MAX_ROWS_TO_CHECK)) for side in SIDES
    )
    if len(synthetic.labels) < 2:
        return 0.0
    real_model = _real_model(tables, task, learner)

    def z_score(examples: Examples, rows: float) -> float:
        return task.rank_agreement(examples.labels, real_model(examples.table)) * float(
            np.sqrt(rows)
        )

    rows = len(train.labels)
    # Repeating rows, or making more than there were, adds no evidence.
    variety = min(_distinct_rows(synthetic.table) / _distinct_rows(train.table), 1)
    synthetic_z = z_score(synthetic, min(len(synthetic.labels), rows * variety))
    if synthetic_z >= FULL_CREDIT_AT:
        return 1.0
    half = _half_credit_at(tables, z_score(holdout, rows))
    z_scores = np.array([synthetic_z, z_score(train, rows)])
    earned, possible = scipy.special.expit((z_scores - half) / CURVE_WIDTH)
    return 1.0 if earned >= possible else float(earned / possible)


def _half_credit_at(tables: Tables, expected: float) -> float:
    """Lowers the z-score for half credit where even real rows show the relation faintly.

    Noise would then pass too, so that holds only as far as the sample keeps the table's dependence.
    """
    found = dependence_kept(tables)
    trust = 0.0 if found is None else found.kept
    midway = min(max(expected / 2, 1), HALF_CREDIT_AT)
    return trust * midway + (1 - trust) * HALF_CREDIT_AT


def _real_model(tables: Tables, task: TargetTask, learner: Learner) -> Predictor:
    """Fits the real rows. On a small table a linear model joins in, as it needs fewer rows."""
    train = sample(tables, "train", MAX_ROWS_TO_FIT)
    learners = [replace(learner, quick=True)]
    if len(train) < SMALL_TABLE and learner.config == "boosting":
        learners.append(replace(learner, config="linear"))
    models = [task.fit(each, train) for each in learners]
    return lambda table: np.mean([model(table) for model in models], axis=0)


def _distinct_rows(table: Encoded) -> int:
    return len(np.unique(fingerprints(table)))

"""Whether a classifier can tell synthetic rows from real ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.searches import Side, entities_of, equal_sized
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.learners import LearnerConfig, leaf_rows, make_learner
from synthboard.metrics.tools.rows import fingerprints
from synthboard.metrics.tools.task import auc
from synthboard.tabular.distinct import stack
from synthboard.tabular.encoding import Encoded

CHANCE = 0.5
FOLDS = 3
LEAST_ROWS = 2 * FOLDS
MOST_ROWS = 50_000


@metric(pillar="fidelity", roles=(), version=3, higher_is_better=False, needs_random_holdout=True)
def detection(tables: Tables) -> Measurement:
    # Against the training rows, near copies would put twins in both classes and read as perfect.
    return _detect(tables, "holdout", "boosting")


@metric(pillar="fidelity", roles=(), version=2, higher_is_better=False)
def logistic_detection(tables: Tables) -> Measurement:
    return _detect(tables, "train", "linear")


def _detect(tables: Tables, side: Side, config: LearnerConfig) -> Measurement:
    encoded = tables.encoded
    if entities_of(tables, side).max() + 1 < LEAST_ROWS:
        raise NotApplicable(f"needs {LEAST_ROWS} real rows to tell the synthetic ones from")
    samples = equal_sized(tables, side, "synthetic")
    rows = min(len(samples[0]), MOST_ROWS)
    if rows < LEAST_ROWS:
        return Measurement(
            1.0, 0.0, note=f"there are fewer than {LEAST_ROWS} synthetic rows", chance=CHANCE
        )
    table = stack(*(each.take(np.arange(rows)) for each in samples))
    is_synthetic = np.arange(len(table)) >= rows
    seed = int(tables.rng.integers(2**31))
    learner = make_learner(config, encoded.train, encoded.encoding.sizes, seed, quick=True)
    learner = replace(learner, real_rows=len(table))
    folds, columns = _folds(table, is_synthetic), list(range(len(learner.features)))
    chances, areas = np.full(len(table), 0.5), []
    for fold in range(FOLDS):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(set(is_synthetic[held])) == 2:
            model = learner.fit(table.take(rest), columns, is_synthetic[rest].astype(float), 2)
            chances[held] = model(table.take(held))[:, 1]
            areas.append(auc(is_synthetic[held], chances[held]))
    area, error = float(np.mean(areas)), 4 * np.mean((chances - 0.5) ** 2)
    details = pd.DataFrame({"auc": [area], "propensity_error": [error], "rows": [rows]})
    note = "a classifier tells every synthetic row from the real ones" if area == 1 else ""
    return Measurement(area, 2 * (1 - max(area, CHANCE)), details, note, chance=CHANCE)


def _folds(table: Encoded, is_synthetic: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Stratified folds of shuffled rows, in which the repeats of a rare row stay together.

    Apart, a model would recognise a row by its twin, so that repeats among the real rows alone
    would give a faultless generator away. A common row is different: how often it occurs is the
    very thing to be learnt, so its repeats are spread over the folds.
    """
    groups = pd.factorize(fingerprints(table))[0]
    common = np.bincount(groups)[groups] > max(leaf_rows(len(table)) // 2, 2)
    groups = pd.factorize(np.where(common, len(table) + np.arange(len(table)), groups))[0]
    sizes = np.bincount(groups)
    order = np.lexsort((sizes, np.bincount(groups, is_synthetic) / sizes))
    return np.asarray(np.argsort(order)[groups] % FOLDS)

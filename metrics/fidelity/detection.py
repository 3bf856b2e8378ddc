"""Metrics of whether a classifier can tell synthetic rows from real ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.searches import Side, entities_of, equal_sized_samples
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.learners import LearnerConfig, leaf_rows, make_learner
from synthboard.metrics.tools.rows import fingerprints
from synthboard.metrics.tools.task import auc
from synthboard.tabular.distinct import stack
from synthboard.tabular.encoding import Encoded

CHANCE = 0.5
FOLDS = 3
MIN_ROWS = 2 * FOLDS
MAX_ROWS = 50_000


@metric(pillar="fidelity", roles=(), version=3, higher_is_better=False, needs_random_holdout=True)
def detection(tables: Tables) -> Measurement:
    """Measures the AUC of boosted trees at telling synthetic rows from held-out real ones."""
    # Against the training rows, near copies would put twins in both classes and read as perfect.
    return _detect(tables, "holdout", "boosting")


@metric(pillar="fidelity", roles=(), version=2, higher_is_better=False)
def logistic_detection(tables: Tables) -> Measurement:
    """Measures the AUC of a logistic regression at telling synthetic from training rows."""
    return _detect(tables, "train", "linear")


def _detect(tables: Tables, side: Side, config: LearnerConfig) -> Measurement:
    encoded = tables.encoded
    if entities_of(tables, side).max() + 1 < MIN_ROWS:
        raise NotApplicable(f"needs {MIN_ROWS} real rows to tell the synthetic ones from")
    samples = equal_sized_samples(tables, side, "synthetic")
    rows = min(len(samples[0]), MAX_ROWS)
    if rows < MIN_ROWS:
        return Measurement(
            1.0, 0.0, note=f"there are fewer than {MIN_ROWS} synthetic rows", chance=CHANCE
        )
    table = stack(*(each.take(np.arange(rows)) for each in samples))
    is_synthetic = np.arange(len(table)) >= rows
    seed = int(tables.rng.integers(2**31))
    learner = make_learner(config, encoded.train, encoded.encoding.sizes, seed, quick=True)
    learner = replace(learner, real_rows=len(table))
    folds, columns = _folds(table, is_synthetic), list(range(len(learner.features)))
    probabilities, aucs = np.full(len(table), 0.5), []
    for fold in range(FOLDS):
        test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(set(is_synthetic[test])) == 2:
            model = learner.fit(table.take(train), columns, is_synthetic[train].astype(float), 2)
            probabilities[test] = model(table.take(test))[:, 1]
            aucs.append(auc(is_synthetic[test], probabilities[test]))
    mean_auc, error = float(np.mean(aucs)), 4 * np.mean((probabilities - 0.5) ** 2)
    details = pd.DataFrame({"auc": [mean_auc], "propensity_error": [error], "rows": [rows]})
    note = "a classifier tells every synthetic row from the real ones" if mean_auc == 1 else ""
    return Measurement(mean_auc, 2 * (1 - max(mean_auc, CHANCE)), details, note, chance=CHANCE)


def _folds(table: Encoded, is_synthetic: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Assigns shuffled rows to stratified folds, keeping the repeats of a rare row together.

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

"""Metrics of whether the same columns matter for the target in synthetic and real rows."""

import numpy as np
import pandas as pd

from synthboard.common.seeds import stream
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names, rescale
from synthboard.metrics.tools.learners import LearnerConfig, Predictor
from synthboard.metrics.tools.task import Examples, TargetTask
from synthboard.metrics.utility.prediction import target_comparison
from synthboard.tabular.encoding import Codes, Encoded, Floats

SHUFFLES = 5
MAX_ROWS = 5000
# Every column's shuffles pass the whole table through the model, so wide tables use fewer rows.
MAX_VALUES = 250_000
# A call of the model costs much for each column, so the shuffles of several share one.
VALUES_PER_CALL = 4_000_000
# This floor keeps the F-score finite for a scaled column that is constant within each class.
MIN_VARIANCE = 1e-12


@metric(pillar="utility", version=3, roles=("target",), needs_holdout=True, higher_is_better=False)
def feature_importance(tables: Tables, learner: LearnerConfig = "boosting") -> Measurement:
    """Measures how far each column's permutation importance for the target is from the real one."""
    models = target_comparison(tables, learner)
    task, holdout = models.task, models.holdout
    rows = np.arange(min(len(holdout.labels), MAX_ROWS, MAX_VALUES // len(task.inputs)))
    examples = Examples(holdout.table.take(rows), holdout.labels[rows])
    if not task.can_judge(examples.labels):
        raise NotApplicable("the target hardly varies in the holdout")
    both = models.judge_both(
        "importances", lambda model: _permutation_importances(model, task, examples, tables.seed)
    )
    real, synthetic = np.array(both)
    if not (real > 0).any():
        raise NotApplicable("no column matters to the model trained on the real rows")
    overlap = min(np.minimum(_shares(real), _shares(synthetic)).sum(), 1.0)
    names = matrix_names(tables)
    return _gap_measurement(
        [names[column] for column in task.inputs], real, synthetic, overlap * models.credit
    )


@metric(pillar="utility", roles=("target",), higher_is_better=False)
def f_score(tables: Tables) -> Measurement:
    """Measures how far each numeric column's Fisher score for the target is from the real one."""
    encoded, encoding, target = tables.encoded, tables.encoded.encoding, tables.schema.target
    position = encoding.categorical.index(target) if target in encoding.categorical else None
    if position is None or len(encoding.categories[position]) != 2:
        raise NotApplicable("needs a target with two classes")
    varying = np.flatnonzero(encoding.low < encoding.high)
    if not len(varying):
        raise NotApplicable("needs a numeric column that is not constant")

    def scores(table: Encoded) -> Floats:
        scaled = (rescale(table.numbers[i], encoding.low[i], encoding.high[i]) for i in varying)
        return np.array([_fisher_score(values, table.codes[position]) for values in scaled])

    real, synthetic = scores(encoded.train), scores(encoded.synthetic)
    names = [encoding.numeric[i] for i in varying]
    return _gap_measurement(names, real, synthetic, agreement(real, synthetic))


def agreement(real: Floats, synthetic: Floats) -> float:
    """Returns 1 − Σ|real − synthetic| / Σ(real + synthetic), for numbers that aren't negative."""
    total = (real + synthetic).sum()
    return float(2 * np.minimum(real, synthetic).sum() / total) if total else 1.0


def _gap_measurement(
    names: list[str], real: Floats, synthetic: Floats, score: float
) -> Measurement:
    gaps = np.abs(synthetic - real)
    details = pd.DataFrame({"column": names, "real": real, "synthetic": synthetic, "value": gaps})
    return Measurement(gaps.mean(), score, details)


def _permutation_importances(
    model: Predictor, task: TargetTask, examples: Examples, seed: int
) -> list[float]:
    """Returns the skill that is lost when each column is shuffled."""
    rows, labels = len(examples.labels), examples.labels
    rng = stream(seed, "importance shuffles")
    order = np.concatenate([rng.permutation(rows) for _ in range(SHUFFLES)])
    skill, losses = task.skill(labels, model(examples.table)), []
    at_once = max(VALUES_PER_CALL // (len(order) * len(task.inputs)), 1)
    for positions in np.split(task.inputs, range(at_once, len(task.inputs), at_once)):
        table = examples.table.take(np.tile(np.arange(rows), SHUFFLES * len(positions)))
        columns = [*table.numbers, *table.codes]
        for turn, position in enumerate(positions):
            columns[position][turn * len(order) :][: len(order)] = columns[position][order]
        for shuffles in np.split(model(table), len(positions)):
            parts = np.split(shuffles, SHUFFLES)
            losses.append(float(np.mean([skill - task.skill(labels, part) for part in parts])))
    return losses


def _shares(importances: Floats) -> Floats:
    positive = importances.clip(min=0)
    return np.asarray(positive / (positive.sum() or 1))


def _fisher_score(values: Floats, classes: Codes) -> float:
    groups = [values[(classes == code) & ~np.isnan(values)] for code in (0, 1)]
    if min(map(len, groups)) < 2:
        return 0.0
    mean = np.concatenate(groups).mean()
    between = sum((group.mean() - mean) ** 2 for group in groups)
    return float(between / max(sum(group.var(ddof=1) for group in groups), MIN_VARIANCE))

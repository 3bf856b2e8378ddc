"""Whether the same columns matter for the target in the synthetic rows as in the real ones."""

import numpy as np
import pandas as pd

from synthboard.common.seeds import stream
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names, rescale
from synthboard.metrics.tools.learners import LearnerConfig, Model
from synthboard.metrics.tools.task import Examples, Task
from synthboard.metrics.utility.prediction import target_trial
from synthboard.tabular.encoding import Codes, Floats

SHUFFLES = 5
MOST_ROWS = 5000
# Every column's shuffles pass the whole table through the model, so wide tables use fewer rows.
MOST_VALUES = 250_000
# A call of the model costs much for each column, so the shuffles of several share one.
VALUES_PER_CALL = 4_000_000
# In squared ranges. It keeps the F-score of a column that is constant within each class finite.
LEAST_VARIANCE = 1e-12


@metric(pillar="utility", version=3, roles=("target",), needs_holdout=True, higher_is_better=False)
def feature_importance(tables: Tables, learner: LearnerConfig = "boosting") -> Measurement:
    trial = target_trial(tables, learner)
    task, holdout = trial.task, trial.holdout
    rows = np.arange(min(len(holdout.labels), MOST_ROWS, MOST_VALUES // len(task.inputs)))
    examples = Examples(holdout.table.take(rows), holdout.labels[rows])
    if not task.can_judge(examples.labels):
        raise NotApplicable("the target hardly varies in the holdout")
    both = trial.both("importances", lambda model: _importances(model, task, examples, tables.seed))
    real, synthetic = np.array(both)
    if not (real > 0).any():
        raise NotApplicable("no column matters to the model trained on the real rows")
    overlap = min(np.minimum(_shares(real), _shares(synthetic)).sum(), 1.0)
    names = matrix_names(tables)
    return _gaps([names[column] for column in task.inputs], real, synthetic, overlap * trial.credit)


@metric(pillar="utility", roles=("target",), higher_is_better=False)
def f_score(tables: Tables) -> Measurement:
    encoded, encoding, target = tables.encoded, tables.encoded.encoding, tables.schema.target
    position = encoding.categorical.index(target) if target in encoding.categorical else None
    if position is None or len(encoding.categories[position]) != 2:
        raise NotApplicable("needs a target with two classes")
    varying = np.flatnonzero(encoding.low < encoding.high)
    if not len(varying):
        raise NotApplicable("needs a numeric column that is not constant")
    real, synthetic = np.array(
        [
            [
                _fisher(rescale(t.numbers[i], encoding.low[i], encoding.high[i]), t.codes[position])
                for i in varying
            ]
            for t in (encoded.train, encoded.synthetic)
        ]
    )
    return _gaps(
        [encoding.numeric[i] for i in varying], real, synthetic, agreement(real, synthetic)
    )


def agreement(real: Floats, synthetic: Floats) -> float:
    """1 − Σ|gap| / Σ(both), for numbers that are not negative."""
    total = (real + synthetic).sum()
    return float(2 * np.minimum(real, synthetic).sum() / total) if total else 1.0


def _gaps(names: list[str], real: Floats, synthetic: Floats, score: float) -> Measurement:
    gaps = np.abs(synthetic - real)
    details = pd.DataFrame({"column": names, "real": real, "synthetic": synthetic, "value": gaps})
    return Measurement(gaps.mean(), score, details)


def _importances(model: Model, task: Task, examples: Examples, seed: int) -> list[float]:
    """The skill that is lost when each column is shuffled."""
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


def _fisher(values: Floats, classes: Codes) -> float:
    groups = [values[(classes == code) & ~np.isnan(values)] for code in (0, 1)]
    if min(map(len, groups)) < 2:
        return 0.0
    mean = np.concatenate(groups).mean()
    between = sum((group.mean() - mean) ** 2 for group in groups)
    return float(between / max(sum(group.var(ddof=1) for group in groups), LEAST_VARIANCE))

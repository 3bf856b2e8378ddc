"""A metric of what a model of few real rows gains when the synthetic rows join them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.learners import LearnerConfig
from synthboard.metrics.tools.rows import sample
from synthboard.metrics.utility.predictable import MIN_SKILL
from synthboard.metrics.utility.prediction import target_comparison
from synthboard.tabular.distinct import stack
from synthboard.tabular.encoding import Encoded

DRAWS = 3
MAX_ADDED = 20_000
# The small set must leave most of the training rows out, or there is nothing to gain.
MIN_PARTS = 4


@metric(pillar="utility", version=2, roles=("target",), needs_holdout=True)
def augmentation(
    tables: Tables, learner: LearnerConfig = "boosting", rows: int = 100
) -> Measurement:
    """Measures the skill that a model of a few real rows gains from adding the synthetic rows."""
    if rows < 2:
        raise ShareableError("augmentation needs `rows` of at least 2.")
    comparison = target_comparison(tables, learner)
    task, holdout, train = comparison.task, comparison.holdout, comparison.rows("train")
    rows = min(rows, max(len(train) // MIN_PARTS, 1))
    few = [train.take(np.arange(rows) + draw * rows) for draw in range(DRAWS)]

    def skills(*added: Encoded) -> list[float]:
        # A model is sized for the real rows that it has, or could have had.
        sized = replace(comparison.learner, quick=True, real_rows=len(train) if added else rows)
        models = (task.fit(sized, stack(each, *added)) for each in few)
        return [task.skill(holdout.labels, model(holdout.table)) for model in models]

    synthetic = skills(sample(tables, "synthetic", MAX_ADDED))
    alone, real = comparison.cached(
        f"augmentation of {rows}", lambda: [skills(), skills(sample(tables, "train", MAX_ADDED))]
    )
    details = pd.DataFrame({"rows": rows, "alone": alone, "real": real, "synthetic": synthetic})
    gain, real_gain = (float(np.mean(each) - np.mean(alone)) for each in (synthetic, real))
    score = comparison.skill_ratio(real_gain, gain, MIN_SKILL)
    note = (
        f"adding the synthetic rows to {rows} real ones changes skill by {gain:+.3f}, and adding "
        f"the training rows by {real_gain:+.3f}"
    )
    return Measurement(gain, score, details.assign(value=np.subtract(synthetic, alone)), note)

"""Metrics of how much a model loses by learning from the synthetic rows in place of real ones."""

from dataclasses import replace

import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.parallel import map_reproducibly
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.learners import LearnerConfig
from synthboard.metrics.utility.model_comparison import ModelComparison
from synthboard.metrics.utility.predictable import predictable_columns, predictable_skill

FALLBACK_TARGETS = 5
FALLBACKS_TRIED = 20
SYNTHETIC_MODELS = "models trained on the synthetic rows"


@metric(pillar="utility", version=3, roles=("target",), needs_holdout=True)
def prediction(tables: Tables, learner: LearnerConfig = "boosting") -> Measurement:
    """Measures how well a model of the synthetic rows predicts the held-out rows' target."""
    try:
        models = target_comparison(tables, learner)
    except NotApplicable as reason:
        names = predictable_columns(tables, learner, FALLBACKS_TRIED)[:FALLBACK_TARGETS]
        result = _mean_skill_ratio(tables, learner, names)
        used = ", ".join(pd.DataFrame(result.details)["column"])
        summary = f"{reason}, so this is the mean skill ratio for: {used}"
        return replace(result, note=f"{result.note} ({summary})" if result.note else summary)
    real, synthetic = models.measures()
    # A cache may reorder the real model's measures.
    details = pd.DataFrame(
        [(name, real[name], value, value - real[name]) for name, value in synthetic.items()],
        columns=["measure", "real", "synthetic", "gap"],
    )
    headline = "auc" if models.task.classes else "rmse"
    score, unit = models.skill_ratio(real["skill"], synthetic["skill"]), headline.upper()
    summary = (
        f"the {unit} is {synthetic[headline]:.4g}, against {real[headline]:.4g} from real rows"
    )
    why = _reason(models, real["skill"], synthetic["skill"], score)
    return Measurement(
        synthetic[headline],
        score,
        details,
        f"{why} ({summary})" if why else summary,
        unit=unit,
        higher_is_better=unit == "AUC",
    )


@metric(pillar="utility", version=3, roles=(), needs_holdout=True)
def cross_learning(
    tables: Tables, learner: LearnerConfig = "boosting", columns: int = 50
) -> Measurement:
    """Measures how well models of the synthetic rows predict each predictable column."""
    if columns < 1:
        raise ShareableError("cross_learning needs `columns` of at least 1.")
    return _mean_skill_ratio(tables, learner, predictable_columns(tables, learner, columns))


def target_comparison(tables: Tables, learner: LearnerConfig) -> ModelComparison:
    """Compares models of the dataset's target, if it has one that is worth predicting."""
    target = tables.schema.target
    if target is None:
        raise NotApplicable("the dataset names no target")
    if not predictable_skill(tables, learner, target):
        raise NotApplicable(f"the target '{target}' is not predictable from the real rows")
    models = ModelComparison(tables, learner, target, quick=False)
    if not models.can_be_judged:
        raise NotApplicable(
            f"the target '{target}' does not vary in the training rows or the holdout"
        )
    return models


def _reason(models: ModelComparison, real: float, synthetic: float, score: float) -> str:
    """Explains why the score is 0, or is not the plain ratio of the two skills."""
    if not score and synthetic <= 0:
        return f"{SYNTHETIC_MODELS} predict '{models.target}' no better than a constant guess"
    if models.credit < 0.95:
        return (
            f"the synthetic rows don't clearly show the real relation to '{models.target}', so any "
            f"skill may be luck, and counts {models.credit:.0%}"
        )
    if real < models.min_skill:
        return (
            "the model of the real rows does poorly on this holdout, so the score measures what "
            f"{SYNTHETIC_MODELS} lose beside it"
        )
    return ""


def _mean_skill_ratio(tables: Tables, learner: LearnerConfig, names: list[str]) -> Measurement:
    def compare(name: str) -> tuple[str, float, float, float] | None:
        models = ModelComparison(tables, learner, name, quick=True)
        if not models.can_be_judged:
            return None
        real, synthetic = (measures["skill"] for measures in models.measures())
        return name, real, synthetic, models.skill_ratio(real, synthetic)

    rows = list(filter(None, map_reproducibly(compare, names, tables.threads)))
    if not rows:
        raise NotApplicable("no column is predictable from the others")
    details = pd.DataFrame(rows, columns=["column", "real", "synthetic", "value"])
    mean = details["value"].mean()
    note = f"{SYNTHETIC_MODELS} predict no column better than luck would" if mean < 0.01 else ""
    return Measurement(mean, mean, details.assign(score=details["value"]), note)

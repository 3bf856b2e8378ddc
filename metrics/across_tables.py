"""Combines a metric's scores on the tables of a related dataset into one score."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

import pandas as pd

from synthboard.metrics.definition import Metric
from synthboard.metrics.score import Score
from synthboard.metrics.verdict import verdict_of, worst

Scored = tuple[Score, pd.DataFrame | None]


def combine(metric: Metric, by_table: Mapping[str, Scored]) -> Scored:
    """Returns the mean over the tables that the metric applies to, or for privacy the worst."""
    scores = {name: score for name, (score, _) in by_table.items()}
    for name, score in scores.items():
        if score.status == "failed":
            return replace(score, note=f"{name}: {score.note}"), None
    measured = {name: score for name, score in scores.items() if score.status == "ok"}
    if not measured:
        return next(iter(scores.values())), None
    if metric.function.__name__ == "exposure":
        verdicts = {name: verdict_of({"exposure": score}) for name, score in scores.items()}
        worst_verdict = worst(verdicts.values())
        name = next(name for name in verdicts if verdicts[name] is worst_verdict)
        return replace(scores[name], note=f"In {name}: {scores[name].note}"), None
    combined = _worst(measured) if metric.pillar == "privacy" else _mean(metric, measured)
    warnings = [f"{name}: {text}" for name, score in measured.items() for text in score.warnings]
    details = pd.concat({name: _details(*by_table[name]) for name in measured}, names=["table"])
    details = details.reset_index("table", allow_duplicates=True).reset_index(drop=True)
    return replace(combined, warnings=warnings), details


def _worst(scores: Mapping[str, Score]) -> Score:
    def sort_key(score: Score) -> tuple[float, float]:
        return score.score or 0, (score.value or 0) * (1 if score.higher_is_better else -1)

    name = min(scores, key=lambda name: sort_key(scores[name]))
    # An existing note is kept, since it may be a grade.
    return replace(scores[name], note=scores[name].note or f"worst table: {name}")


def _mean(metric: Metric, scores: Mapping[str, Score]) -> Score:
    first, *others = scores.values()
    if not others:
        return first
    results = [first, *others]
    mean = None if first.score is None else fmean(score.score or 0 for score in results)
    note = "; ".join(f"{name}: {score.note}" for name, score in scores.items() if score.note)
    if mean is not None and metric.pillar == "utility" and "target" in metric.roles:
        # One table's value may be an AUC and another's an RMSE, which have no mean.
        parts = (f"{name} ({score.unit or score.note})" for name, score in scores.items())
        note = f"the mean score over {' and '.join(parts)}"
        return replace(first, value=mean, score=mean, note=note, higher_is_better=True, unit="")
    return replace(first, value=fmean(score.value or 0 for score in results), score=mean, note=note)


def _details(score: Score, details: pd.DataFrame | None) -> pd.DataFrame:
    if details is not None:
        return details
    return pd.DataFrame({"value": [score.value], "score": [score.score]}, dtype=float)

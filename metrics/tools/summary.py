"""Turns numbers by column or by pair into one measurement."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from synthboard.metrics.definition import Measurement, NotApplicable
from synthboard.tabular.encoding import Floats


def band(score: float) -> str:
    if score > 0.95:
        return "Very High"
    if score >= 0.8:
        return "High"
    return "Medium" if score >= 0.65 else "Low"


def column_mean(
    values: Mapping[str, float],
    needs: str,
    scores: Mapping[str, float] | None = None,
    banded: bool = False,
) -> Measurement:
    """Averages over the columns. `needs` names the sort of column, in case there is none."""
    if not values:
        raise NotApplicable(f"needs {needs}")
    value = np.array(list(values.values()), float)
    score = np.clip(value if scores is None else [scores[name] for name in values], 0, 1)
    details = {"column": list(values), "value": value, "score": score}
    if banded:
        details["band"] = [band(each) for each in score]
    return Measurement(value.mean(), score.mean(), pd.DataFrame(details))


def pair_mean(
    names: Sequence[str], scores: Floats, applies: ArrayLike, needs: str, **matrices: Floats
) -> Measurement:
    """Averages over the pairs above the diagonal that apply. `matrices` join the details."""
    first, second = np.nonzero(np.triu(np.broadcast_to(applies, scores.shape), 1))
    if not len(first):
        raise NotApplicable(f"needs {needs}")
    labels = np.array(names, object)
    score = scores[first, second].clip(0, 1)
    details = {"column_a": labels[first], "column_b": labels[second]}
    details |= {name: matrix[first, second] for name, matrix in matrices.items()}
    details |= {"value": score, "score": score}
    return Measurement(score.mean(), score.mean(), pd.DataFrame(details))

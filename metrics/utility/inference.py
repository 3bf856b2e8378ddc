"""A metric of whether a regression on the synthetic rows leads to the real conclusions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.options import require_known
from synthboard.metrics.tools.rows import sample
from synthboard.metrics.utility.regression import Regression
from synthboard.tabular.encoding import Floats
from synthboard.tabular.kinds.names import listed

MAX_ROWS = 50_000
# Half the width of a 95% interval, in standard errors: the normal quantile of 0.975.
Z_95 = 1.959963984540054
# In standard errors of the difference between two real samples' estimates.
NEAR_TO_FAR = 2, 4
# Two real samples' standard errors seldom have a lower ratio.
ALIKE_WIDTHS = 0.85
# In standard errors from 0: where an effect comes to count as real, and where its weight stops.
DOUBTFUL_TO_SURE, MAX_Z_SCORE = (3, 5), 10
# An effect that keeps less than this share of its size is being lost.
MIN_KEPT = 0.5


@metric(pillar="utility", roles=("target",))
def inference_agreement(tables: Tables, predictors: Sequence[str] | None = None) -> Measurement:
    """Measures how far a regression's confidence intervals overlap the real ones (Karr 2006)."""
    train = sample(tables, "train", MAX_ROWS)
    regression = Regression(train, tables.encoded.encoding, *_variables(tables, predictors))
    real, real_error = regression.estimates(train)
    # More rows than the real ones would narrow the intervals with no more knowledge.
    synthetic, error = regression.estimates(sample(tables, "synthetic", len(train)))
    known = ~np.isnan(real_error)
    if not known.any():
        raise NotApplicable("the real rows give no regression of the target with finite intervals")
    units = regression.units
    details = pd.DataFrame(
        {
            "term": regression.terms,
            "real": real * units,
            "real_error": real_error * units,
            "synthetic": synthetic * units,
            "synthetic_error": error * units,
            "value": _interval_overlap(real, real_error, synthetic, error),
            "score": _agreement(real, real_error, synthetic, error),
        }
    )[known].reset_index(drop=True)
    score, faults = _score_and_faults(details, pd.Index(regression.columns)[known])
    return Measurement(details["value"].mean(), score, details, regression.kind + faults)


def _variables(tables: Tables, predictors: Sequence[str] | None) -> tuple[str, list[str] | None]:
    target, columns = tables.schema.target, tables.schema.columns
    if target is None:
        raise NotApplicable("the dataset names no target")
    if predictors is None:
        return target, None
    names = list(dict.fromkeys([predictors] if isinstance(predictors, str) else predictors))
    if not names or target in names:
        raise ShareableError("inference_agreement needs `predictors` other than the target.")
    require_known("inference_agreement predictor", names, columns)
    return target, names


def _interval_overlap(real: Floats, real_error: Floats, synthetic: Floats, error: Floats) -> Floats:
    """Returns the length that two intervals share, as a mean share of their own lengths.

    It is negative for intervals that lie apart, and ½ for one so vague that it covers everything.
    A term that the synthetic rows can't estimate gets 0.
    """
    tops = np.minimum(real + Z_95 * real_error, synthetic + Z_95 * error)
    common = tops - np.maximum(real - Z_95 * real_error, synthetic - Z_95 * error)
    shares = np.nan_to_num(common / (2 * Z_95 * np.array([real_error, error])))
    return np.asarray(shares.mean(axis=0))


def _agreement(real: Floats, real_error: Floats, synthetic: Floats, error: Floats) -> Floats:
    """Returns 1 for an estimate as near and as precise as another real sample's would be."""
    near = np.interp(np.abs(synthetic - real) / (np.sqrt(2) * real_error), NEAR_TO_FAR, (1, 0))
    widths = np.minimum(error / real_error, real_error / error)
    return np.asarray(np.nan_to_num(near * np.minimum(widths / ALIKE_WIDTHS, 1) ** 2))


def _score_and_faults(details: pd.DataFrame, columns: pd.Index) -> tuple[float, str]:
    """Returns the score, and the effects that were lost, by column, as a label may be a name."""
    z_scores = (details["real"] / details["real_error"]).abs().to_numpy()
    kept = (details["synthetic"] / details["real"]).fillna(0).to_numpy()
    is_real = np.interp(z_scores, DOUBTFUL_TO_SURE, (0, 1))
    loss = is_real * np.interp(kept, (0, MIN_KEPT), (1, 0))
    mean = np.average(details["score"], weights=z_scores.clip(1, MAX_Z_SCORE) ** 2)
    # A sign counts only where the synthetic rows would be believed about it.
    reversed_sign = (kept < 0) & (details["synthetic"].abs() > Z_95 * details["synthetic_error"])
    faults = {
        "reverse": (loss > 0) & reversed_sign,
        "lose most or all of": (loss > 0) & ~reversed_sign,
        "misjudge the size or precision of": (loss == 0) & (is_real * (1 - details["score"]) > 0.5),
    }
    phrases = [
        f"; the synthetic rows {fault} an effect of {listed(columns[terms.to_numpy()].unique())}"
        for fault, terms in faults.items()
        if terms.any()
    ]
    return float(mean * (1 - loss.max() / 2)), "".join(phrases)

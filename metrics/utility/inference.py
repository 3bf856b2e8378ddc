"""Whether a regression on the synthetic rows leads to the real conclusions."""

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

MOST_ROWS = 50_000
# Half the width of a 95% interval, in standard errors: the normal quantile of 0.975.
REACH = 1.959963984540054
# In standard errors of the difference between two real samples' estimates.
NEAR_TO_FAR = 2, 4
# Two real samples' standard errors seldom have a lower ratio.
ALIKE_WIDTHS = 0.85
# In standard errors from 0: where an effect comes to count as real, and where its weight stops.
DOUBTFUL_TO_SURE, MOST_EVIDENCE = (3, 5), 10
# An effect that keeps less than this share of its size is being lost.
LEAST_KEPT = 0.5


@metric(pillar="utility", roles=("target",))
def inference_agreement(tables: Tables, predictors: Sequence[str] | None = None) -> Measurement:
    """The confidence interval overlap of Karr et al. (2006)."""
    train = sample(tables, "train", MOST_ROWS)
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
            "value": _overlap(real, real_error, synthetic, error),
            "score": _agreement(real, real_error, synthetic, error),
        }
    )[known].reset_index(drop=True)
    score, faults = _judged(details, pd.Index(regression.columns)[known])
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


def _overlap(real: Floats, real_error: Floats, synthetic: Floats, error: Floats) -> Floats:
    """The common stretch as a mean share of the two intervals.

    It is negative for intervals that lie apart, and ½ for one so vague that it covers everything.
    A term that the synthetic rows can't estimate gets 0.
    """
    tops = np.minimum(real + REACH * real_error, synthetic + REACH * error)
    common = tops - np.maximum(real - REACH * real_error, synthetic - REACH * error)
    shares = np.nan_to_num(common / (2 * REACH * np.array([real_error, error])))
    return np.asarray(shares.mean(axis=0))


def _agreement(real: Floats, real_error: Floats, synthetic: Floats, error: Floats) -> Floats:
    """1 for an estimate as near and as precise as another real sample's would be."""
    near = np.interp(np.abs(synthetic - real) / (np.sqrt(2) * real_error), NEAR_TO_FAR, (1, 0))
    widths = np.minimum(error / real_error, real_error / error)
    return np.asarray(np.nan_to_num(near * np.minimum(widths / ALIKE_WIDTHS, 1) ** 2))


def _judged(details: pd.DataFrame, columns: pd.Index) -> tuple[float, str]:
    """The score, and what became of the real effects: by column, since a label may be a name."""
    evidence = (details["real"] / details["real_error"]).abs().to_numpy()
    kept = (details["synthetic"] / details["real"]).fillna(0).to_numpy()
    is_real = np.interp(evidence, DOUBTFUL_TO_SURE, (0, 1))
    loss = is_real * np.interp(kept, (0, LEAST_KEPT), (1, 0))
    mean = np.average(details["score"], weights=evidence.clip(1, MOST_EVIDENCE) ** 2)
    # A sign counts only where the synthetic rows would be believed about it.
    turned = (kept < 0) & (details["synthetic"].abs() > REACH * details["synthetic_error"])
    faults = {
        "reverse": (loss > 0) & turned,
        "lose most or all of": (loss > 0) & ~turned,
        "misjudge the size or precision of": (loss == 0) & (is_real * (1 - details["score"]) > 0.5),
    }
    told = [
        f"; the synthetic rows {fault} an effect of {listed(columns[terms.to_numpy()].unique())}"
        for fault, terms in faults.items()
        if terms.any()
    ]
    return float(mean * (1 - loss.max() / 2)), "".join(told)

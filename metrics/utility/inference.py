"""Whether a regression on the synthetic rows leads to the real conclusions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.options import require_known
from synthboard.metrics.tools.rows import sample
from synthboard.metrics.utility.regression import Regression
from synthboard.tabular.encoding import Floats

MOST_ROWS = 50_000
# Half the width of a 95% interval, in standard errors.
REACH = float(ndtri(0.975))
# Estimates from two real samples lie 2 / √π standard errors apart on average, which leaves 0.71.
REAL_OVERLAP = 1 - 1 / (REACH * np.sqrt(np.pi))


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
    overlap, shared = _overlaps(real, real_error, synthetic, error)
    units = regression.units
    details = pd.DataFrame(
        {
            "term": regression.terms,
            "real": real * units,
            "real_error": real_error * units,
            "synthetic": synthetic * units,
            "synthetic_error": error * units,
            "value": overlap,
            "score": shared,
        }
    )[known].reset_index(drop=True)
    score = min(details["score"].mean() / REAL_OVERLAP, 1.0)
    none = "no coefficient's interval on the synthetic rows meets its interval on the real ones"
    return Measurement(details["value"].mean(), score, details, regression.kind if score else none)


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


def _overlaps(
    real: Floats, real_error: Floats, synthetic: Floats, error: Floats
) -> tuple[Floats, Floats]:
    """The common stretch as a mean share of the two intervals, and as a share of the longer.

    The first is negative for intervals that lie apart, and is ½ for one so vague that it covers
    everything. A term that the synthetic rows can't estimate gets 0.
    """
    tops = np.minimum(real + REACH * real_error, synthetic + REACH * error)
    common = tops - np.maximum(real - REACH * real_error, synthetic - REACH * error)
    shares = np.nan_to_num(common / (2 * REACH * np.array([real_error, error])))
    return shares.mean(axis=0), shares.min(axis=0).clip(0, 1)

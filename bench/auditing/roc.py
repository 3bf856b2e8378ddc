"""The attack's ROC curve over all fits, with bootstrap intervals from resampling the fits."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import t as student

from synthboard.common.seeds import stream
from synthboard.metrics.privacy.attack.run import VARIANCE_INFLATION
from synthboard.metrics.privacy.risk import FALSE_POSITIVE_RATES
from synthboard.tabular.encoding import Flags, Floats

RESAMPLES = 400
# The curve is followed at these false-positive rates.
RATE_GRID = np.union1d(np.geomspace(1e-5, 1, 101), np.linspace(0, 1, 201))


@dataclass(frozen=True)
class RocCurve:
    # `auc` and each true-positive rate, and the `_low` and `_high` ends of their 95% intervals.
    figures: dict[str, float]
    # The false-positive and true-positive rate at each point of the curve.
    false: list[float]
    true: list[float]


def pooled_roc(scores: Floats, is_member: Flags) -> RocCurve:
    """Both arrays have the shape (fits, people)."""
    fits = len(scores)
    thresholds = np.unique(np.quantile(-scores[~is_member], RATE_GRID, method="lower"))
    # Scores equal to a threshold have a step of their own, or ties would count for one side.
    steps = thresholds.searchsorted(-scores) + thresholds.searchsorted(-scores, "right")
    width = 2 * len(thresholds) + 1
    bins = np.arange(fits)[:, None] * width + steps
    drawn = stream(0, "audit intervals").multinomial(fits, np.full(fits, 1 / fits), RESAMPLES)
    weights = np.vstack([np.ones(fits), drawn])
    false, true = (
        _cumulative(weights @ np.bincount(bins[side], minlength=fits * width).reshape(fits, width))
        for side in (~is_member, is_member)
    )
    measured = {"auc": np.asarray(np.trapezoid(true, false))} | {
        name: np.array([np.interp(rate, *curve) for curve in zip(false, true, strict=True)])
        for name, rate in FALSE_POSITIVE_RATES.items()
    }
    # Fits serve as each other's shadows, so they agree more than independent ones would.
    errors = student.ppf(0.975, fits - 1) * (VARIANCE_INFLATION * fits / (fits - 1)) ** 0.5
    figures: dict[str, float] = {}
    for name, (value, *resampled) in measured.items():
        low, high = np.clip(value + np.array([-1, 1]) * errors * np.nanstd(resampled), 0, 1)
        figures |= {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
    return RocCurve(figures, false[0].tolist(), true[0].tolist())


def _cumulative(counts: Floats) -> Floats:
    totals = np.pad(counts, [(0, 0), (1, 0)]).cumsum(axis=1)
    return np.asarray(totals / totals[:, -1:])

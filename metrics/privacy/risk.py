"""Estimates privacy risks with their confidence intervals."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from synthboard.metrics.definition import Measurement
from synthboard.metrics.score import UNDERPOWERED
from synthboard.metrics.searches import Side, entities_of, query_positions
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.matrices import ranks
from synthboard.tabular.encoding import Floats

Z_95 = 1.959963984540054
UNDERPOWERED_WIDTH = 0.2
FALSE_POSITIVE_RATES = {"tpr_at_0.1%": 0.001, "tpr_at_1%": 0.01, "tpr_at_10%": 0.1}
# When a ratio's interval is searched: the rate that counts as 0, and the range of its logarithm.
TINY, LOG_RANGE = 1e-15, 50


@dataclass(frozen=True)
class Risk:
    attack: str
    risk: float
    low: float
    high: float
    # Further columns for the details.
    facts: dict[str, Any] = field(default_factory=dict)
    # The effective sample size of an AUC: a rate over so many trials would vary as much.
    trials: float = math.inf

    @property
    def proven(self) -> float:
        """The end of the interval nearer to 0, or 0 if the interval holds it."""
        return min(max(0.0, self.low), self.high)

    def row(self) -> dict[str, Any]:
        interval = {"risk": self.risk, "low": self.low, "high": self.high}
        return {"attack": self.attack, **interval, **self.facts}

    def measurement(
        self,
        score: float,
        value: float | None = None,
        attacks: list["Risk"] | None = None,
        chance: float | None = None,
    ) -> Measurement:
        """Makes a measurement whose value is the risk and whose details list this attack."""
        warnings = []
        if self.high - self.low > UNDERPOWERED_WIDTH:
            warnings.append(
                f"{UNDERPOWERED}: the risk of '{self.attack}' could be anywhere from "
                f"{self.low:.2f} to {self.high:.2f}"
            )
        return Measurement(
            value=self.risk if value is None else value,
            score=min(max(score, 0.0), 1.0),
            details=pd.DataFrame([attack.row() for attack in attacks or [self]]),
            warnings=warnings,
            chance=chance,
        )


def wilson_interval(rate: float, trials: float, z_score: float = Z_95) -> tuple[float, float]:
    """Returns Wilson's interval for a rate, at 95% unless another z-score is given."""
    shrinkage = z_score**2 / trials
    centre = (rate + shrinkage / 2) / (1 + shrinkage)
    half = math.sqrt(shrinkage * rate * (1 - rate) + shrinkage**2 / 4) / (1 + shrinkage)
    return centre - half, centre + half


def rate_risk(attack: str, train: Floats, holdout: Floats) -> Risk:
    """Returns 1 minus the ratio of failure rates, given each entity's success from 0 to 1."""
    rate, control = float(train.mean()), float(holdout.mean())
    facts = {"train_rate": rate, "holdout_rate": control}
    if control == 1:
        return Risk(attack, 0.0, 0.0, 0.0, facts)
    low, high = _ratio_interval(1 - rate, len(train), 1 - control, len(holdout))
    return Risk(attack, 1 - (1 - rate) / (1 - control), 1 - high, 1 - low, facts)


def _ratio_interval(rate: float, trials: int, control: float, controls: int) -> tuple[float, float]:
    """Returns Koopman's 95% interval for rate / control: the ratios that a χ² test accepts."""

    def misfit(log_ratio: float) -> float:
        ratio, hits = math.exp(log_ratio), rate * trials + control * controls
        # The likeliest control rate at that ratio is the smaller root of a quadratic.
        half = (ratio * (trials + control * controls) + rate * trials + controls) / 2
        fitted = hits / (half + math.sqrt(max(half**2 - ratio * (trials + controls) * hits, 0)))
        sides = ((rate, ratio * fitted, trials), (control, fitted, controls))
        return sum(n * (seen - p) ** 2 / max(p * (1 - p), TINY) for seen, p, n in sides) - Z_95**2

    centre = math.log(max(rate / control, TINY))
    low = math.exp(scipy.optimize.brentq(misfit, centre - LOG_RANGE, centre)) if rate > 0 else 0.0
    return low, math.exp(scipy.optimize.brentq(misfit, centre, max(centre, 0) + LOG_RANGE))


def auc_risk(attack: str, train: Floats, holdout: Floats, *, inflation: float = 1.0) -> Risk:
    """Returns the risk 2 · AUC − 1 of calling the entities with the highest values members.

    `inflation` is how many times Mann–Whitney's variance the AUC may have by chance.
    """
    values, levels = np.unique(-np.concatenate([train, holdout]), return_inverse=True)
    members, others = (
        np.bincount(p, minlength=len(values)) for p in np.split(levels, [len(train)])
    )
    tpr, fpr = (np.append(0, part.cumsum()) / part.sum() for part in (members, others))
    auc = min(float(np.trapezoid(tpr, fpr)), 1.0)
    # Wilson's interval, for as many trials as give the AUC's variance under chance, ties included.
    total = len(levels)
    tied = ((members + others).astype(np.float64) ** 3).sum()
    variance = (float(total) ** 3 - tied) / (12 * total * (total - 1) * len(train) * len(holdout))
    trials, p_value = math.inf, 1.0
    if len(values) > 1:
        trials = 0.25 / (variance * inflation)
        p_value = math.erfc(abs(auc - 0.5) / math.sqrt(2 * variance * inflation))
    facts = {"auc": auc, "p_value": p_value}
    for column, rate in FALSE_POSITIVE_RATES.items():
        facts[column] = float(np.interp(rate, fpr, tpr))
    low, high = wilson_interval(auc, trials)
    return Risk(attack, 2 * auc - 1, 2 * min(low, auc) - 1, 2 * max(high, auc) - 1, facts, trials)


def quantiles(values: NDArray[Any]) -> Floats:
    return ranks(values) / len(values)


def per_entity(
    tables: Tables, side: Side, values: NDArray[Any], how: str = "mean", whole: bool = False
) -> Floats:
    """Aggregates values of the query rows, or of the `whole` table, into one per entity."""
    if side not in tables.entities:
        return values.astype(np.float64)
    entities = entities_of(tables, side)
    groups = pd.Series(values).groupby(
        entities if whole else entities[query_positions(tables, side)]
    )
    return np.asarray(groups.agg(how), np.float64)

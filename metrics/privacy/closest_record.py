"""How close synthetic rows lie to real ones."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from synthboard.common.seeds import stream
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.risk import Risk
from synthboard.metrics.searches import (
    REAL_SIDES,
    Side,
    asking_rows,
    distances,
    entities_of,
    index_of,
)
from synthboard.metrics.tables import Tables
from synthboard.tabular.distinct import Distinct, points_of
from synthboard.tabular.encoding import Floats

REASSIGNMENTS = 2000
LEVELS_PER_DEVIATION = 8


@metric(pillar="privacy", has_score=False, roles=())
def dcr(tables: Tables) -> Measurement:
    """The median distance from a synthetic row to its closest training row."""
    details = _summary(tables, lambda side: distances(tables, side, "train")[:, 0])
    return Measurement(details.loc[0, "median"], details=details)


@metric(pillar="privacy", has_score=False, roles=())
def nndr(tables: Tables) -> Measurement:
    """The 5th percentile of the distance to the closest training row over that to the next."""
    if len(tables.train) < 2:
        raise NotApplicable("needs two training rows")

    def ratios(side: Side) -> Floats:
        first, second = distances(tables, side, "train", k=2).T
        return np.asarray(np.divide(first, second, out=np.ones_like(first), where=second > 0))

    details = _summary(tables, ratios)
    return Measurement(details.loc[0, "percentile_5"], details=details)


@metric(pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=())
def dcr_share(tables: Tables) -> Measurement:
    """The share of synthetic rows whose closest real row is a training row."""
    risk = _share_risk(tables)
    return risk.measurement(1 - abs(risk.proven), risk.facts["share"], chance=risk.facts["chance"])


def proven_dcr_share_risk(tables: Tables) -> float:
    """Above 0 if synthetic rows provably lie nearer the training rows; below, the holdout."""
    return _share_risk(tables).proven


def _summary(tables: Tables, figures: Callable[[Side], Floats]) -> pd.DataFrame:
    sides: list[Side] = ["synthetic"] if tables.holdout is None else ["synthetic", "holdout"]
    rows = [(side, *np.quantile(figures(side), [0.5, 0.05])) for side in sides]
    return pd.DataFrame(rows, columns=["rows", "median", "percentile_5"])


def _share_risk(tables: Tables) -> Risk:
    credits = _credits(tables)
    members = len(tables.train)
    share, chance = min(float(credits[:members].sum()), 1.0), members / len(credits)
    train, holdout = (
        np.bincount(entities_of(tables, side), part).astype(np.float64)
        for side, part in zip(
            REAL_SIDES, np.split(credits - 1 / len(credits), [members]), strict=True
        )
    )
    least, most = _chance_range(train, holdout, stream(tables.seed, "reassignments"))
    # Rounded, so that an end which is 0 but for rounding proves nothing.
    risk, low, high = (round((share - chance - by) / (1 - chance), 10) for by in (0, most, least))
    facts = {"share": share, "chance": chance}
    return Risk("closest record", risk, min(low, risk), min(max(high, risk), 1.0), facts)


def _credits(tables: Tables) -> Floats:
    """The share of synthetic rows that each real row is closest to. Tied rows split the credit."""
    index, synthetic = index_of(tables, "real"), asking_rows(tables, "synthetic")
    asking = Distinct.of(points_of(synthetic))
    credits = np.zeros(len(index.distinct))
    for rows, ids in index.ties(synthetic.take(asking.first), tables.threads):
        tied = np.bincount(rows, index.distinct.counts[ids])
        credits += np.bincount(ids, asking.counts[rows] / tied[rows], len(credits))
    return credits[index.distinct.ids] / len(synthetic)


def _chance_range(train: Floats, holdout: Floats, rng: np.random.Generator) -> tuple[float, float]:
    """The middle 95% of the training side's total, were the entities dealt to the sides anew."""
    values = np.concatenate([train, holdout])
    if (deviation := values.std()) < 1e-15:
        return 0.0, 0.0
    # Nearly equal values are dealt as one kind, so that a deal costs the same at any table size.
    levels = np.rint((values / deviation * LEVELS_PER_DEVIATION).round(6))
    _, kinds, counts = np.unique(levels, return_inverse=True, return_counts=True)
    deals = rng.multivariate_hypergeometric(counts, len(train), REASSIGNMENTS)
    totals = np.sort(deals @ (np.bincount(kinds, values) / counts))
    tail = REASSIGNMENTS // 40
    return float(totals[tail - 1]), float(totals[-tail])

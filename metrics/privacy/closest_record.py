"""Metrics of the distance from synthetic rows to their closest real record (DCR)."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from synthboard.common.seeds import stream
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.risk import Risk
from synthboard.metrics.searches import (
    REAL_SIDES,
    Side,
    distances,
    entities_of,
    index_of,
    query_rows,
)
from synthboard.metrics.tables import Tables
from synthboard.tabular.distinct import Distinct, points_of
from synthboard.tabular.encoding import Floats

PERMUTATIONS = 2000
LEVELS_PER_DEVIATION = 8


@metric(pillar="privacy", has_score=False, roles=())
def dcr(tables: Tables) -> Measurement:
    """Measures the median distance from a synthetic row to its closest training row."""
    details = _summary(tables, lambda side: distances(tables, side, "train", 1)[:, 0])
    return Measurement(details.loc[0, "median"], details=details)


@metric(pillar="privacy", has_score=False, roles=())
def nndr(tables: Tables) -> Measurement:
    """Measures the 5th percentile of the ratio of distances to the two closest training rows."""
    if len(tables.train) < 2:
        raise NotApplicable("needs two training rows")

    def ratios(side: Side) -> Floats:
        first, second = distances(tables, side, "train", 2).T
        return np.asarray(np.divide(first, second, out=np.ones_like(first), where=second > 0))

    details = _summary(tables, ratios)
    return Measurement(details.loc[0, "percentile_5"], details=details)


@metric(pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=())
def dcr_share(tables: Tables) -> Measurement:
    """Measures the share of synthetic rows whose closest real row is a training row."""
    risk = _share_risk(tables)
    return risk.measurement(1 - abs(risk.proven), risk.facts["share"], chance=risk.facts["chance"])


def proven_dcr_share_risk(tables: Tables) -> float:
    """Is above 0 if samples provably lie nearer the training rows, below if nearer the holdout."""
    return _share_risk(tables).proven


def _summary(tables: Tables, values_of: Callable[[Side], Floats]) -> pd.DataFrame:
    sides: list[Side] = ["synthetic"] if tables.holdout is None else ["synthetic", "holdout"]
    rows = [(side, *np.quantile(values_of(side), [0.5, 0.05])) for side in sides]
    return pd.DataFrame(rows, columns=["rows", "median", "percentile_5"])


def _share_risk(tables: Tables) -> Risk:
    shares = _closest_shares(tables)
    members = len(tables.train)
    share, chance = min(float(shares[:members].sum()), 1.0), members / len(shares)
    train, holdout = (
        np.bincount(entities_of(tables, side), part).astype(np.float64)
        for side, part in zip(
            REAL_SIDES, np.split(shares - 1 / len(shares), [members]), strict=True
        )
    )
    least, most = _chance_range(train, holdout, stream(tables.seed, "reassignments"))
    # Rounded, so that an end which is 0 but for rounding proves nothing.
    risk, low, high = (round((share - chance - by) / (1 - chance), 10) for by in (0, most, least))
    facts = {"share": share, "chance": chance}
    return Risk("closest record", risk, min(low, risk), min(max(high, risk), 1.0), facts)


def _closest_shares(tables: Tables) -> Floats:
    """Returns the share of synthetic rows that each real row is closest to. Ties split theirs."""
    index, synthetic = index_of(tables, "real"), query_rows(tables, "synthetic")
    query = Distinct.of(points_of(synthetic))
    shares = np.zeros(len(index.distinct))
    for rows, ids in index.ties(synthetic.take(query.first), tables.threads):
        tied = np.bincount(rows, index.distinct.counts[ids])
        shares += np.bincount(ids, query.counts[rows] / tied[rows], len(shares))
    return shares[index.distinct.ids] / len(synthetic)


def _chance_range(train: Floats, holdout: Floats, rng: np.random.Generator) -> tuple[float, float]:
    """Returns the middle 95% of the training side's total, with entities reassigned at random."""
    values = np.concatenate([train, holdout])
    if (deviation := values.std()) < 1e-15:
        return 0.0, 0.0
    # Nearly equal values are drawn as one kind, so that a draw costs the same at any table size.
    levels = np.rint((values / deviation * LEVELS_PER_DEVIATION).round(6))
    _, kinds, counts = np.unique(levels, return_inverse=True, return_counts=True)
    draws = rng.multivariate_hypergeometric(counts, len(train), PERMUTATIONS)
    totals = np.sort(draws @ (np.bincount(kinds, values) / counts))
    tail = PERMUTATIONS // 40
    return float(totals[tail - 1]), float(totals[-tail])

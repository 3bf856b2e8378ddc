"""Metrics of real rows that recur in the synthetic table, exactly or nearly."""

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.privacy.risk import Risk, per_entity, rate_risk
from synthboard.metrics.searches import REAL_SIDES, Side, index_of, row_ids, rows_of, to_synthetic
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.tabular.encoding import Flags, Floats

# The share of training rows given away that halves a copy score.
HALVING_RISK = 0.025
CLOSEST_SHARE = 0.01


@metric(pillar="privacy", roles=())
def new_row_synthesis(tables: Tables, tolerance: float = 0.01) -> Measurement:
    """Measures the share of synthetic rows that match no training row."""
    encoding, synthetic = tables.encoded.encoding, tables.encoded.synthetic
    sizes = np.abs(synthetic.numbers + np.array(encoding.origins, np.float64)[:, None])
    for position, name in enumerate(encoding.numeric):
        if tables.schema.columns[name] == "datetime":
            sizes[position] = encoding.high[position] - encoding.low[position]
    sizes[np.isnan(synthetic.numbers)] = 0
    matched = index_of(tables, "train").matches(synthetic, tolerance * sizes, tables.threads)
    new = len(matched) - int(matched.sum())
    details = pd.DataFrame({"new_rows": [new], "matched_rows": [len(matched) - new]})
    return Measurement(new / len(matched), new / len(matched), details)


@metric(pillar="privacy", higher_is_better=False, has_score=False, roles=())
def duplicated_lines(tables: Tables) -> Measurement:
    """Measures how many distinct rows are in both the training and the synthetic table."""
    train, synthetic = row_ids(tables.encoded.train, tables.encoded.synthetic)
    return Measurement(len(np.intersect1d(train, synthetic)))


@metric(pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=())
def copy_risk(tables: Tables) -> Measurement:
    """Measures how much more often training rows than held-out ones occur in the samples."""
    rates = (per_entity(tables, side, copied(tables)[side], whole=True) for side in REAL_SIDES)
    return _copy_measurement(rate_risk("exact copies", *rates))


@metric(pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=())
def near_copy_risk(tables: Tables) -> Measurement:
    """Measures how many more training rows are as near a sample as the holdout's nearest 1%."""
    distances = {side: to_synthetic(tables, side)[:, 0] for side in REAL_SIDES}
    radius = closest_radius(distances["holdout"])
    rates = (per_entity(tables, side, distances[side] <= radius) for side in REAL_SIDES)
    return _copy_measurement(rate_risk("near copies", *rates))


@once_per_cell
def copied(tables: Tables) -> dict[Side, Flags]:
    """Marks the real rows that occur in the synthetic table."""
    real = (rows_of(tables, side) for side in REAL_SIDES)
    synthetic, *ids = row_ids(tables.encoded.synthetic, *real)
    # The synthetic rows come first, so they have the lowest ids.
    return {side: own <= synthetic.max() for side, own in zip(REAL_SIDES, ids, strict=True)}


def closest_radius(distances: Floats) -> float:
    return float(np.quantile(distances, CLOSEST_SHARE, method="inverted_cdf"))


def _copy_measurement(risk: Risk) -> Measurement:
    return risk.measurement(2 ** (-max(risk.proven, 0) / HALVING_RISK))

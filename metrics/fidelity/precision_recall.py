"""α-precision and β-recall (Alaa et al. 2022), on min-max scaled, one-hot rows."""

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.searches import MAX_QUERY_ROWS, equal_sized_samples, sample_rows
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import rescale
from synthboard.tabular.encoding import Encoded, Encoding, Floats
from synthboard.tabular.neighbours.search import Index

LEVELS = np.linspace(0, 1, 30)


@metric(pillar="fidelity", roles=())
def alpha_precision(tables: Tables) -> Measurement:
    """Measures whether a ball that holds a share α of real rows holds as many synthetic ones."""
    encoded = tables.encoded
    real, synthetic = (
        _squared_radii(table, encoded.train, encoded.encoding)
        for table in (encoded.train, encoded.synthetic)
    )
    value, details = _calibration(_shares_inside(real, synthetic, np.ones(len(synthetic))))
    return Measurement(value, value, details)


@metric(pillar="fidelity", roles=())
def beta_recall(tables: Tables) -> Measurement:
    """Measures whether real rows have a typical synthetic row as near as their nearest real one."""
    encoded = tables.encoded
    if len(encoded.train) < 2:
        raise NotApplicable("needs two training rows")
    # A fresh sample gets ½ only if the two tables are equally dense.
    real, synthetic = equal_sized_samples(tables, "train", "synthetic")
    real = real if len(real) > 1 else encoded.train
    query = real.take(sample_rows(len(real), MAX_QUERY_ROWS, tables.rng))
    index = Index(synthetic, encoded.encoding, squared=True)
    to_synthetic = index.nearest(query, 1, tables.threads).distances[:, 0]
    to_real = Index(real, encoded.encoding, squared=True).nearest(query, 2, tables.threads)
    radii = _squared_radii(synthetic, synthetic, encoded.encoding)[index.distinct.first]
    # Of equally close rows the most typical counts, whatever their order.
    closest = np.full(len(query), np.inf)
    for rows, ids in index.ties(query, tables.threads):
        np.minimum.at(closest, rows, radii[ids])
    covered = (to_synthetic <= to_real.distances[:, 1]).astype(np.float64)
    value, details = _calibration(_shares_inside(closest, closest, covered))
    return Measurement(value, min(1.0, 2 * value), details)


def _squared_radii(table: Encoded, around: Encoded, encoding: Encoding) -> Floats:
    """Returns squared distances to the mean row of `around`. Missing is a category of its own."""
    total = np.zeros(len(table))
    lows, highs = np.nan_to_num(encoding.low), np.nan_to_num(encoding.high)
    for own, other, low, high in zip(table.numbers, around.numbers, lows, highs, strict=True):
        missing, other_missing = np.isnan(own), np.isnan(other)
        centre = 0.0 if other_missing.all() else np.nanmean(rescale(other, low, high))
        total += np.where(missing, 0, (rescale(own, low, high) - centre) ** 2)
        total += 2 * (missing - other_missing.mean()) ** 2
    for codes, other_codes, size in zip(table.codes, around.codes, encoding.sizes, strict=True):
        shares = np.bincount(other_codes, minlength=size) / len(around)
        total += 1 - 2 * shares[codes] + shares @ shares
    # Rounded, so that radii which are equal but for the order of a sum tie.
    return total.round(10)


def _shares_inside(reference: Floats, radii: Floats, weights: Floats) -> Floats:
    """Returns, per level, the weight of the rows in the ball with that share of `reference`.

    Rows on its surface count for the same part as the reference rows there do.
    """
    shares = []
    balls = np.quantile(reference, LEVELS, method="inverted_cdf")
    for level, ball in zip(LEVELS, balls, strict=True):
        part = (level - (reference < ball).mean()) / (reference == ball).mean()
        shares.append((weights @ (radii < ball) + part * (weights @ (radii == ball))) / len(radii))
    return np.array(shares)


def _calibration(shares: Floats) -> tuple[float, pd.DataFrame]:
    value = 1 - float(np.abs(LEVELS - shares).sum() / LEVELS.sum())
    return min(max(value, 0.0), 1.0), pd.DataFrame({"level": LEVELS, "share": shares})

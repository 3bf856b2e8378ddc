"""Undoes a shift or a stretch of a column, which is a common way to mask real values."""

import numpy as np

from synthboard.tabular.encoding import Floats

# The least and the greatest synthetic value are tried as each of this many real ones.
ANCHORS = 8
PROBES = 101
# As a share of the gap that it falls in, an unrelated value misses a real one by 0.25 on average.
ALIGNED = 0.05


def aligned(real: Floats, synthetic: Floats) -> Floats:
    """Returns the synthetic values, mapped onto the real ones if a linear function does that."""
    known, sampled = (np.unique(values[~np.isnan(values)]) for values in (real, synthetic))
    if min(len(known), len(sampled)) < PROBES:
        return synthetic
    probes = sampled[np.linspace(1, len(sampled) - 2, PROBES).astype(int)]
    lows, highs = (ends.reshape(-1, 1) for ends in np.meshgrid(known[:ANCHORS], known[-ANCHORS:]))
    slopes = (highs - lows) / (sampled[-1] - sampled[0])
    candidates = np.vstack([probes, lows + slopes * (probes - sampled[0])])
    ranks = np.interp(candidates, known, np.arange(len(known)), left=0.5, right=0.5)
    misses = np.nan_to_num(np.abs(ranks - ranks.round()).mean(axis=1), nan=1)
    # One wild value would squeeze all the others onto a single real one.
    misses[(np.diff(ranks.round(), axis=1) > 0).mean(axis=1) < 0.5] = 1
    if misses.min() >= min(ALIGNED, misses[0] / 2):
        return synthetic
    best = misses.argmin() - 1
    return np.asarray(lows[best] + slopes[best] * (synthetic - sampled[0]))

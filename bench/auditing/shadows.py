"""Scores each person in a fit against their own signals in other fits, the shadow models.

After Carlini et al. (2022): everyone is in about half of the shadows, so all share them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synthboard.auditing.signals import AuditSignals
from synthboard.tabular.encoding import Flags, Float32s, Floats

FOLDS = 4
# A few shadows can make a person's signal look steadier than it is, so its squares start at this.
VARIANCE_PRIOR = 0.6
# Features are clipped here, in standard deviations or nats, so that none decides alone.
FEATURE_LIMIT = 6
RIDGE = 0.05


def target_folds(fits: int) -> list[Flags]:
    return [np.arange(fits) % FOLDS == fold for fold in range(FOLDS)]


def score_fold(audit_signals: AuditSignals, targets: Flags) -> Floats:
    """Scores each person in each target fit. It learns from the other fits' `is_member` alone."""
    signals, is_member = audit_signals.signals, audit_signals.is_member
    shadows = np.flatnonzero(~targets)
    totals = _SignalSums.of(signals[shadows[0]], is_member[shadows[0]])
    for fit in shadows[1:]:
        totals = totals.plus(_SignalSums.of(signals[fit], is_member[fit]))
    gram, correlations = np.zeros((3 * signals.shape[1],) * 2), np.zeros(3 * signals.shape[1])
    for fit in shadows:
        # Each shadow is judged against the others, as a target will be.
        others = totals.plus(_SignalSums.of(signals[fit], is_member[fit]), times=-1)
        features = others.features(signals[fit])
        gram += features @ features.T
        correlations += features @ (is_member[fit] - 0.5)
    weights = np.linalg.solve(gram + np.diag(RIDGE * np.diag(gram) + 1e-6), correlations)
    return np.array([weights @ totals.features(signals[fit]) for fit in np.flatnonzero(targets)])


@dataclass(frozen=True, eq=False)
class _SignalSums:
    """Each person's sums over the fits that left them out (index 0) and that had them (index 1)."""

    # The shapes are (2, 1, people), (2, signals, people) and, over both sides, (signals, people).
    counts: Float32s
    sums: Float32s
    squares: Float32s

    @classmethod
    def of(cls, signals: Float32s, is_member: Flags) -> Self:
        sides = np.array([~is_member, is_member], np.float32)[:, None]
        return cls(sides, sides * signals, signals**2)

    def plus(self, other: Self, times: int = 1) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(own + times * theirs for own, theirs in pairs))

    def features(self, signals: Float32s) -> Float32s:
        """Returns each signal's gap from the person's mean, that as a z-score, and its log odds."""
        counts, sums, fits = self.counts, self.sums, self.counts.sum(axis=0)
        typical = sums.sum(axis=2, keepdims=True) / counts.sum(axis=2, keepdims=True)
        # What being out, or in, typically does to the signal.
        shifts = typical - typical.mean(axis=0)
        usual = (sums - counts * shifts).sum(axis=0) / fits
        # As if everyone had one more fit on each side, with the typical shift.
        out, inside = (sums + usual + shifts) / (counts + 1)
        explained = (sums**2 / np.maximum(counts, 1)).sum(axis=0)
        variance = ((self.squares - explained).clip(min=0) + VARIANCE_PRIOR) / fits
        log_odds = (signals - (inside + out) / 2) * (inside - out) / variance
        parts = [signals - usual, (signals - usual) / np.sqrt(variance), log_odds]
        return np.concatenate(parts).clip(-FEATURE_LIMIT, FEATURE_LIMIT)

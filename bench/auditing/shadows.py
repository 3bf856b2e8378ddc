"""Judges each person in a fit against their own signals in other fits, the shadows.

After Carlini et al. (2022): everyone is in about half of the shadows, so all share them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synthboard.auditing.evidence import Evidence
from synthboard.metrics.privacy.attack.linkage import Float32s
from synthboard.tabular.encoding import Flags, Floats

FOLDS = 4
# A few shadows can make a person's signal look steadier than it is, so its squares get this more.
LEAST_SQUARES = 0.6
# No one signal may decide, in standard deviations or nats.
FARTHEST = 6
RIDGE = 0.05


def folds(fits: int) -> list[Flags]:
    return [np.arange(fits) % FOLDS == fold for fold in range(FOLDS)]


def judge(evidence: Evidence, targets: Flags) -> Floats:
    """A score for each person in each target fit. It reads only the shadows' `is_member`."""
    signals, is_member = evidence.signals, evidence.is_member
    shadows = np.flatnonzero(~targets)
    tallies = _Tallies.of(signals[shadows[0]], is_member[shadows[0]])
    for fit in shadows[1:]:
        tallies = tallies.plus(_Tallies.of(signals[fit], is_member[fit]))
    gram, links = np.zeros((3 * signals.shape[1],) * 2), np.zeros(3 * signals.shape[1])
    for fit in shadows:
        # Each shadow is judged against the others, as a target will be.
        others = tallies.plus(_Tallies.of(signals[fit], is_member[fit]), times=-1)
        features = others.features(signals[fit])
        gram += features @ features.T
        links += features @ (is_member[fit] - 0.5)
    weights = np.linalg.solve(gram + np.diag(RIDGE * np.diag(gram) + 1e-6), links)
    return np.array([weights @ tallies.features(signals[fit]) for fit in np.flatnonzero(targets)])


@dataclass(frozen=True, eq=False)
class _Tallies:
    """For each person, over the fits that left them out and then those that had them."""

    # (2, 1, people), (2, signals, people) and, of both sides together, (signals, people).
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
        """Each signal less the person's usual; that in their own deviations; and its log odds."""
        counts, sums, fits = self.counts, self.sums, self.counts.sum(axis=0)
        typical = sums.sum(axis=2, keepdims=True) / counts.sum(axis=2, keepdims=True)
        # What being out, or in, typically does to the signal.
        shifts = typical - typical.mean(axis=0)
        usual = (sums - counts * shifts).sum(axis=0) / fits
        # As if everyone had one more fit on each side, with the typical shift.
        out, inside = (sums + usual + shifts) / (counts + 1)
        explained = (sums**2 / np.maximum(counts, 1)).sum(axis=0)
        variance = ((self.squares - explained).clip(min=0) + LEAST_SQUARES) / fits
        log_odds = (signals - (inside + out) / 2) * (inside - out) / variance
        parts = [signals - usual, (signals - usual) / np.sqrt(variance), log_odds]
        return np.concatenate(parts).clip(-FARTHEST, FARTHEST)

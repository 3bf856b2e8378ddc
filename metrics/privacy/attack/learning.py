"""Learns from half of the people which signals betray a member, and judges the other half."""

from dataclasses import dataclass

import numpy as np

from synthboard.metrics.privacy.attack.fragments import View
from synthboard.metrics.privacy.attack.linkage import Float32s
from synthboard.metrics.privacy.attack.signals import Signals
from synthboard.tabular.encoding import Flags, Floats

# In standard errors of a link with membership. Weaker signals count only within the totals.
TELLING = 3.5
MOST_SIGNALS = 112
# The search varies the best few views, a few times over.
BEAM, MOST_STEPS, MOST_VIEWS_PER_STEP = 2, 5, 300
# In people. Many views say the same, and plain least squares would play them off on noise.
RIDGE = 300


@dataclass(frozen=True, eq=False)
class Judged:
    # Per person; higher for likelier members.
    scores: Floats
    # By column: the part of those scores that is owed to it.
    by_column: dict[int, Floats]


def judge(signals: Signals, is_member: Flags, known: Flags) -> Judged:
    """Scores the people who are not `known`, and reads `is_member` of the others alone."""
    labels = np.where(known, is_member - is_member[known].mean(), 0).astype(np.float32)
    views, evidence = _search(signals, labels)
    closeness = [each.closeness for each in signals.gaps]
    table = np.array([*evidence, *closeness, *signals.overall], np.float32)
    columns = [view.columns for view in views] + [(c,) for c in range(len(closeness))]
    strengths = _strengths(table, labels)
    chosen = np.argsort(-strengths, kind="stable")[:MOST_SIGNALS]
    chosen = chosen[strengths[chosen] > TELLING]
    weighed = [table[chosen], signals.totals]
    # They go in together: how crowded a person's place is tells nothing alone, but much beside
    # how near the samples come.
    if _strengths(signals.nearness, labels).max() > TELLING:
        weighed.append(signals.nearness)
    parts = _weighted(np.concatenate(weighed), labels, known)
    by_column: dict[int, Floats] = {}
    for place, part in zip(chosen, parts, strict=False):
        own = columns[place] if place < len(columns) else ()
        for column, share in signals.fragments.shares(own).items():
            by_column[column] = by_column.get(column, 0) + part * share
    return Judged(parts.sum(axis=0), by_column)


def _strengths(table: Float32s, labels: Float32s) -> Floats:
    """Each signal's link with membership, in standard errors. `labels` are centred, or 0."""
    variances = np.vecdot(table, table) / len(labels) - table.mean(axis=1) ** 2
    errors = np.sqrt(variances.clip(min=0) * (labels @ labels))
    return np.asarray(np.abs(table @ labels) / np.where(errors > 1e-4, errors, np.inf))


def _search(signals: Signals, labels: Float32s) -> tuple[list[View], list[Float32s]]:
    """The most telling views. Those that show promise are varied, in search of better ones."""
    strengths = _strengths(signals.by_view, labels)
    best = sorted(zip(-strengths, signals.views, signals.by_view, strict=True))[:MOST_SIGNALS]
    tried, varied = set(signals.views), set()
    for _ in range(MOST_STEPS):
        seeds = [v for weak, v, _ in best[:BEAM] if -weak > TELLING and v not in varied]
        near = dict.fromkeys(v for seed in seeds for v in signals.fragments.around(seed))
        if not (fresh := [view for view in near if view not in tried][:MOST_VIEWS_PER_STEP]):
            break
        varied.update(seeds)
        tried.update(fresh)
        evidence = signals.fragments.matched(fresh).evidence
        found = zip(-_strengths(evidence, labels), fresh, evidence, strict=True)
        best = sorted([*best, *found])[:MOST_SIGNALS]
    return [view for _, view, _ in best], [evidence for _, _, evidence in best]


def _weighted(table: Float32s, labels: Float32s, known: Flags) -> Floats:
    """Each signal of the other people, times its weight in a ridge regression on the known."""
    seen = table[:, known].astype(float)
    spread = seen.std(axis=1, keepdims=True)
    standard = (table - seen.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
    seen = standard[:, known]
    weights = np.linalg.solve(seen @ seen.T + RIDGE * np.eye(len(table)), seen @ labels[known])
    return np.asarray(weights[:, None] * standard[:, ~known])

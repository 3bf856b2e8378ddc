"""Learns from half of the people which signals mark a member, and scores the other half."""

from dataclasses import dataclass

import numpy as np

from synthboard.metrics.privacy.attack.fragments import ColumnSet
from synthboard.metrics.privacy.attack.signals import Signals
from synthboard.tabular.encoding import Flags, Float32s, Floats

# A signal whose link with membership has a lower z-score counts only within the totals.
MIN_Z = 3.5
MAX_SIGNALS = 112
# The search varies the best few views, a few times over.
BEAM_WIDTH, MAX_STEPS, MAX_VIEWS_PER_STEP = 2, 5, 300
# The penalty is in people. Many views say the same, and plain least squares would fit their noise.
RIDGE = 300


@dataclass(frozen=True, eq=False)
class MembershipScores:
    # A score for each person, higher for likelier members.
    scores: Floats
    # For each column, the part of those scores that is due to it.
    by_column: dict[int, Floats]


def score_other_half(signals: Signals, is_member: Flags, known: Flags) -> MembershipScores:
    """Scores the people who are not `known`, and reads `is_member` of the others alone."""
    labels = np.where(known, is_member - is_member[known].mean(), 0).astype(np.float32)
    views, evidence = _search_views(signals, labels)
    closeness = [each.closeness for each in signals.isolated]
    table = np.array([*evidence, *closeness, *signals.overall], np.float32)
    columns = [view.columns for view in views] + [(c,) for c in range(len(closeness))]
    z_scores = _z_scores(table, labels)
    chosen = np.argsort(-z_scores, kind="stable")[:MAX_SIGNALS]
    chosen = chosen[z_scores[chosen] > MIN_Z]
    inputs = [table[chosen], signals.totals]
    # They go in together: how crowded a person's place is tells nothing alone, but much beside
    # how near the samples come.
    if _z_scores(signals.nearness, labels).max() > MIN_Z:
        inputs.append(signals.nearness)
    parts = _weighted_signals(np.concatenate(inputs), labels, known)
    by_column: dict[int, Floats] = {}
    for place, part in zip(chosen, parts, strict=False):
        own = columns[place] if place < len(columns) else ()
        for column, share in signals.fragments.shares(own).items():
            by_column[column] = by_column.get(column, 0) + part * share
    return MembershipScores(parts.sum(axis=0), by_column)


def _z_scores(table: Float32s, labels: Float32s) -> Floats:
    """Returns the z-score of each signal's link with membership. `labels` are centred, or 0."""
    variances = np.vecdot(table, table) / len(labels) - table.mean(axis=1) ** 2
    errors = np.sqrt(variances.clip(min=0) * (labels @ labels))
    return np.asarray(np.abs(table @ labels) / np.where(errors > 1e-4, errors, np.inf))


def _search_views(signals: Signals, labels: Float32s) -> tuple[list[ColumnSet], list[Float32s]]:
    """Finds the most informative views by a beam search, which varies the promising ones."""
    z_scores = _z_scores(signals.by_view, labels)
    best = sorted(zip(-z_scores, signals.views, signals.by_view, strict=True))[:MAX_SIGNALS]
    tried, varied = set(signals.views), set()
    for _ in range(MAX_STEPS):
        seeds = [v for minus_z, v, _ in best[:BEAM_WIDTH] if -minus_z > MIN_Z and v not in varied]
        near = dict.fromkeys(v for seed in seeds for v in signals.fragments.nearby_views(seed))
        if not (untried := [view for view in near if view not in tried][:MAX_VIEWS_PER_STEP]):
            break
        varied.update(seeds)
        tried.update(untried)
        evidence = signals.fragments.match_views(untried).evidence
        found = zip(-_z_scores(evidence, labels), untried, evidence, strict=True)
        best = sorted([*best, *found])[:MAX_SIGNALS]
    return [view for _, view, _ in best], [evidence for _, _, evidence in best]


def _weighted_signals(table: Float32s, labels: Float32s, known: Flags) -> Floats:
    """Returns the other people's signals times their weights in a ridge fit on the known people."""
    seen = table[:, known].astype(float)
    spread = seen.std(axis=1, keepdims=True)
    standard = (table - seen.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
    seen = standard[:, known]
    weights = np.linalg.solve(seen @ seen.T + RIDGE * np.eye(len(table)), seen @ labels[known])
    return np.asarray(weights[:, None] * standard[:, ~known])

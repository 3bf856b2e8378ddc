"""Tests whether a small group is given away, such as a rare class, which an average would hide."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.auc_wording import auc_sentence
from synthboard.metrics.privacy.finding import Finding, leak_level
from synthboard.metrics.privacy.risk import auc_risk, quantiles
from synthboard.metrics.searches import rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Flags, Float32s, Floats, Ints

# A numeric column's groups lie between these quantiles. A categorical one's are its categories.
EDGES = (0.03, 0.1, 0.9, 0.97)
MIN_PEOPLE, MAX_SHARE = 40, 0.25
# The worst of many groups looks worse than it is, so the bar is higher than for everyone.
SERIOUS_GROUP_AUC = 0.7
TEST = "one group"


class _GroupComparison(NamedTuple):
    """How well one signal tells members apart within each group of one column."""

    z_scores: Floats
    aucs: Floats
    name: str
    groups: Ints
    signal: Floats


def worst_group(tables: Tables, people: AttackedPeople, signals: Float32s) -> Finding:
    """Finds the most exposed group. `signals` must be higher for members, and not learnt."""
    ranked = [quantiles(signal) for signal in signals]
    comparisons = [
        _GroupComparison(
            *_compare_in_groups(groups, signal, people.is_member), name, groups, signal
        )
        for name, groups in _groupings(tables, people)
        for signal in ranked
    ]
    tests = sum(int(np.isfinite(each.z_scores).sum()) for each in comparisons)
    findings = [Finding(TEST, 1.0, "")]
    # The most significant group, and the most significant serious one, which a larger must not
    # hide.
    for min_auc in (0.5, SERIOUS_GROUP_AUC):
        z_scores = [np.where(each.aucs > min_auc, each.z_scores, -np.inf) for each in comparisons]
        best = int(np.argmax([each.max() for each in z_scores]))
        if z_scores[best].max() > 0:
            group = int(z_scores[best].argmax())
            findings.append(_finding(tables, comparisons[best], group, people, tests))
    return max(findings, key=lambda each: (each.seriousness(tables.tables_scored), -each.p_value))


def _finding(
    tables: Tables,
    tested: _GroupComparison,
    group: int,
    people: AttackedPeople,
    tests: int,
) -> Finding:
    inside, is_member = tested.groups == group, people.is_member
    risk = auc_risk(TEST, tested.signal[inside & is_member], tested.signal[inside & ~is_member])
    auc = risk.facts["auc"]
    reason = (
        f"Among {inside.sum():,} people who are alike in {tested.name}, an attack beats guessing "
        f"at who was trained on. {auc_sentence(risk, leak_level(tables.tables_scored) / tests)}"
    )
    p_value = min(risk.facts["p_value"] / 2 * tests, 1.0) if auc > 0.5 else 1.0
    return Finding(
        TEST, p_value, reason, auc >= SERIOUS_GROUP_AUC, risk.risk * inside[is_member].mean()
    )


def _groupings(tables: Tables, people: AttackedPeople) -> Iterator[tuple[str, Ints]]:
    real, encoding = rows_of(tables, "real").take(people.rows), tables.encoded.encoding
    for name, values in zip(encoding.numeric, real.numbers, strict=True):
        known = values[~np.isnan(values)]
        edges = np.quantile(known, EDGES, method="lower") if len(known) else known
        # A value at an edge, such as a usual 0, belongs to the middle. Missing ones sort last.
        groups = edges[:2].searchsorted(values, "right") + edges[2:].searchsorted(values)
        yield name, people.max(groups + np.isnan(values))
    for name, codes in zip(encoding.categorical, real.codes, strict=True):
        yield name, people.max(codes)


def _compare_in_groups(groups: Ints, signal: Floats, is_member: Flags) -> tuple[Floats, Floats]:
    """Returns the members' lead in each group as a z-score (−∞ if untested), and a rough AUC."""
    people, members, total, squares, of_members = (
        np.bincount(groups, weights)
        for weights in (None, is_member, signal, signal**2, signal * is_member)
    )
    variance = (squares - total**2 / people) * members * (people - members) / people**2
    z_scores = (of_members - total * members / people) / np.sqrt(variance)
    tested = (people >= MIN_PEOPLE) & (people <= MAX_SHARE * len(groups)) & (variance > 1e-9)
    aucs = 0.5 + z_scores * np.sqrt(people / (12 * members * (people - members)))
    return np.where(tested, z_scores, -np.inf), aucs

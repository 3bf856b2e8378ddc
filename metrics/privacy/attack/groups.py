"""Whether a small group is given away, such as a rare class. An average over all would hide it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from synthboard.metrics.privacy.attack.linkage import Float32s
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.auc_wording import auc_sentence
from synthboard.metrics.privacy.finding import Finding, leak_level
from synthboard.metrics.privacy.risk import auc_risk, quantiles
from synthboard.metrics.searches import rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Flags, Floats, Ints

# A numeric column's groups lie between these quantiles. A categorical one's are its categories.
EDGES = (0.03, 0.1, 0.9, 0.97)
LEAST_PEOPLE, MOST_SHARE = 40, 0.25
# The worst of many groups looks worse than it is, so the bar is higher than for everyone.
GRAVE_AUC = 0.7
TEST = "one group"


class _Tried(NamedTuple):
    """One signal in the groups of one column."""

    strengths: Floats
    aucs: Floats
    name: str
    groups: Ints
    signal: Floats


def worst_group(tables: Tables, people: AttackedPeople, signals: Float32s) -> Finding:
    """`signals` must be higher for likelier members, and not learnt."""
    ranked = [quantiles(signal) for signal in signals]
    tried = [
        _Tried(*_compared(groups, signal, people.is_member), name, groups, signal)
        for name, groups in _groupings(tables, people)
        for signal in ranked
    ]
    tries = sum(int(np.isfinite(each.strengths).sum()) for each in tried)
    findings = [Finding(TEST, 1.0, "")]
    # The surest group, and the surest of the grave ones, which a larger one must not hide.
    for least_auc in (0.5, GRAVE_AUC):
        strengths = [np.where(each.aucs > least_auc, each.strengths, -np.inf) for each in tried]
        best = int(np.argmax([each.max() for each in strengths]))
        if strengths[best].max() > 0:
            group = int(strengths[best].argmax())
            findings.append(_finding(tables, tried[best], group, people, tries))
    return max(findings, key=lambda each: (each.gravity(tables.tables_scored), -each.p_value))


def _finding(
    tables: Tables, tried: _Tried, group: int, people: AttackedPeople, tries: int
) -> Finding:
    inside, is_member = tried.groups == group, people.is_member
    risk = auc_risk(TEST, tried.signal[inside & is_member], tried.signal[inside & ~is_member])
    auc = risk.facts["auc"]
    reason = (
        f"Among {inside.sum():,} people who are alike in {tried.name}, an attack beats guessing "
        f"at who was trained on. {auc_sentence(risk, leak_level(tables.tables_scored) / tries)}"
    )
    p_value = min(risk.facts["p_value"] / 2 * tries, 1.0) if auc > 0.5 else 1.0
    return Finding(TEST, p_value, reason, auc >= GRAVE_AUC, risk.risk * inside[is_member].mean())


def _groupings(tables: Tables, people: AttackedPeople) -> Iterator[tuple[str, Ints]]:
    real, encoding = rows_of(tables, "real").take(people.rows), tables.encoded.encoding
    for name, values in zip(encoding.numeric, real.numbers, strict=True):
        known = values[~np.isnan(values)]
        edges = np.quantile(known, EDGES, method="lower") if len(known) else known
        # A value at an edge, such as a usual 0, belongs to the middle. Missing ones sort last.
        groups = edges[:2].searchsorted(values, "right") + edges[2:].searchsorted(values)
        yield name, people.most(groups + np.isnan(values))
    for name, codes in zip(encoding.categorical, real.codes, strict=True):
        yield name, people.most(codes)


def _compared(groups: Ints, signal: Floats, is_member: Flags) -> tuple[Floats, Floats]:
    """In each group: the members' lead in standard errors, −∞ if untested; and roughly its AUC."""
    people, members, total, squares, of_members = (
        np.bincount(groups, weights)
        for weights in (None, is_member, signal, signal**2, signal * is_member)
    )
    variance = (squares - total**2 / people) * members * (people - members) / people**2
    strengths = (of_members - total * members / people) / np.sqrt(variance)
    tested = (people >= LEAST_PEOPLE) & (people <= MOST_SHARE * len(groups)) & (variance > 1e-9)
    aucs = 0.5 + strengths * np.sqrt(people / (12 * members * (people - members)))
    return np.where(tested, strengths, -np.inf), aucs

"""Runs the attack once for a cell."""

from dataclasses import dataclass, replace

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.privacy.attack.groups import worst_group
from synthboard.metrics.privacy.attack.learning import judge
from synthboard.metrics.privacy.attack.linkage import Float32s
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.signals import Signals
from synthboard.metrics.privacy.attack.top_suspects import picked_out
from synthboard.metrics.privacy.finding import Finding
from synthboard.metrics.privacy.risk import Risk, auc_risk, quantiles
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names
from synthboard.tabular.encoding import Flags, Floats

# Each half's AUC is a sound test, but they may agree by chance, at worst wholly.
VARIANCE_INFLATION = 2.0
UNUSUAL_SHARE = 0.05
MOST_COLUMNS = 10
# A column is named if it does this share of the worst one's harm, and chance can't explain it.
LEAST_SHARE, COLUMN_LEVEL = 0.25, 0.001


@dataclass(frozen=True, eq=False)
class AttackResult:
    everyone: Risk
    # None if the most unusual people are all on one side.
    unusual: Risk | None
    # The columns that give people away, the worst first.
    columns: list[Risk]
    picks: Finding
    group: Finding
    # As `Signals.links`.
    links: Float32s


def attack(tables: Tables) -> AttackResult:
    return tables.shared("membership attack", lambda: _attack(tables))


def _attack(tables: Tables) -> AttackResult:
    people = AttackedPeople.of(tables)
    signals, is_member = Signals.of(tables, people), people.is_member
    first = _half(is_member, stream(tables.seed, "attack halves"))
    scores = np.full(len(people), 0.5)
    by_column: dict[int, Floats] = {}
    for known in (first, ~first) if min(is_member.sum(), (~is_member).sum()) > 1 else ():
        judged = judge(signals, is_member, known)
        # The two halves' models score on different scales. Rounding keeps equal people tied.
        scores[~known] = quantiles(judged.scores.round(9))
        for column, part in judged.by_column.items():
            by_column.setdefault(column, np.zeros(len(people)))[~known] = part

    def risk(name: str, figures: Floats, among: Flags | bool = True) -> Risk:
        members, others = figures[among & is_member], figures[among & ~is_member]
        return auc_risk(name, members, others, inflation=VARIANCE_INFLATION)

    unusual = most_unusual(signals)
    mixed = 0 < is_member[unusual].mean() < 1
    names, columns = matrix_names(tables), []
    for column in _most_harmful(by_column, is_member):
        found = risk(f"membership by {names[column]}", by_column[column])
        if found.risk > 0 and found.facts["p_value"] < COLUMN_LEVEL:
            columns.append(replace(found, facts=found.facts | {"column": names[column]}))
    return AttackResult(
        everyone=risk("membership by many signals", scores),
        unusual=risk("membership of the most unusual 5%", scores, unusual) if mixed else None,
        columns=columns,
        picks=picked_out(signals, scores, is_member),
        group=worst_group(tables, people, signals.totals),
        links=signals.links,
    )


def most_unusual(signals: Signals) -> Flags:
    return np.asarray(signals.unusualness >= np.quantile(signals.unusualness, 1 - UNUSUAL_SHARE))


def _half(is_member: Flags, rng: np.random.Generator) -> Flags:
    """Every other member and every other non-member, in a random order."""
    order = np.lexsort([rng.random(len(is_member)), is_member])
    return np.asarray(np.argsort(order) % 2 == 0)


def _most_harmful(by_column: dict[int, Floats], is_member: Flags) -> list[int]:
    harm = {c: part[is_member].mean() - part[~is_member].mean() for c, part in by_column.items()}
    worst = sorted(harm, key=lambda column: -harm[column])[:MOST_COLUMNS]
    return [column for column in worst if harm[column] >= LEAST_SHARE * harm[worst[0]]]

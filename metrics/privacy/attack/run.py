"""Runs the membership attack once for a cell."""

import math
from dataclasses import dataclass, replace

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.privacy.attack.groups import worst_group
from synthboard.metrics.privacy.attack.learning import score_other_half
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.signals import Signals
from synthboard.metrics.privacy.attack.top_suspects import top_suspects_finding
from synthboard.metrics.privacy.finding import Finding
from synthboard.metrics.privacy.risk import Risk, auc_risk, quantiles
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools.columns import matrix_names
from synthboard.tabular.encoding import Flags, Float32s, Floats

# Each half's AUC is a sound test, but they may agree by chance, at worst wholly.
VARIANCE_INFLATION = 2.0
UNUSUAL_SHARE = 0.05
MAX_COLUMNS = 10
# A column is named if it does this share of the worst one's harm, and chance can't explain it.
MIN_SHARE, COLUMN_LEVEL = 0.25, 0.001


@dataclass(frozen=True, eq=False)
class AttackResult:
    everyone: Risk
    # None if the most unusual people are all on one side.
    unusual: Risk | None
    # The columns that give people away, the worst first.
    columns: list[Risk]
    top_suspects: Finding
    group: Finding
    # As `Signals.links`.
    links: Float32s


def chance_auc_error(members: int, others: int) -> float:
    """Returns the standard error of the attack's AUC when the samples give nothing away."""
    return math.sqrt(VARIANCE_INFLATION * (members + others + 1) / (12 * members * others))


@once_per_cell
def attack(tables: Tables) -> AttackResult:
    people = AttackedPeople.of(tables)
    signals, is_member = Signals.of(tables, people), people.is_member
    first = _stratified_half(is_member, stream(tables.seed, "attack halves"))
    scores = np.full(len(people), 0.5)
    by_column: dict[int, Floats] = {}
    if min(is_member.sum(), (~is_member).sum()) > 1:
        for known in (first, ~first):
            other_half = score_other_half(signals, is_member, known)
            # The two halves' models score on different scales. Rounding keeps equal people tied.
            scores[~known] = quantiles(other_half.scores.round(9))
            for column, part in other_half.by_column.items():
                by_column.setdefault(column, np.zeros(len(people)))[~known] = part

    def risk(name: str, values: Floats, among: Flags | bool = True) -> Risk:
        members, others = values[among & is_member], values[among & ~is_member]
        return auc_risk(name, members, others, inflation=VARIANCE_INFLATION)

    unusual = most_unusual(signals)
    has_both_sides = 0 < is_member[unusual].mean() < 1
    names, columns = matrix_names(tables), []
    for column in _most_harmful(by_column, is_member):
        found = risk(f"membership by {names[column]}", by_column[column])
        if found.risk > 0 and found.facts["p_value"] < COLUMN_LEVEL:
            columns.append(replace(found, facts=found.facts | {"column": names[column]}))
    return AttackResult(
        everyone=risk("membership by many signals", scores),
        unusual=risk("membership of the most unusual 5%", scores, unusual)
        if has_both_sides
        else None,
        columns=columns,
        top_suspects=top_suspects_finding(signals, scores, is_member),
        group=worst_group(tables, people, signals.totals),
        links=signals.links,
    )


def most_unusual(signals: Signals) -> Flags:
    return np.asarray(signals.isolation >= np.quantile(signals.isolation, 1 - UNUSUAL_SHARE))


def _stratified_half(is_member: Flags, rng: np.random.Generator) -> Flags:
    """Marks every other member and every other non-member, in a random order."""
    order = np.lexsort([rng.random(len(is_member)), is_member])
    return np.asarray(np.argsort(order) % 2 == 0)


def _most_harmful(by_column: dict[int, Floats], is_member: Flags) -> list[int]:
    harm = {c: part[is_member].mean() - part[~is_member].mean() for c, part in by_column.items()}
    worst = sorted(harm, key=lambda column: -harm[column])[:MAX_COLUMNS]
    return [column for column in worst if harm[column] >= MIN_SHARE * harm[worst[0]]]

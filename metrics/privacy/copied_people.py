"""Whether people come back in the samples more often than chance explains, even if only a few.

Two controls say what chance is: how often held-out people come back, and how often one real person
repeats another. The second is what lets a small holdout prove a handful of copies.
"""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import scipy
from pandas.util import hash_array

from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.run import attack
from synthboard.metrics.privacy.finding import Finding
from synthboard.metrics.privacy.identifiers import DENSE, identifying_values
from synthboard.metrics.privacy.repeats import repeated_rows
from synthboard.metrics.searches import real_to_all, row_ids, rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Flags, Ints

# A near copy lies within this share of the distance to the next closest real row.
NEARNESS = (0.2, 0.05)
# Where rows lie thick, chance makes many near copies. So people are also tested apart who are
# farther from their neighbour than this share of the others.
ISOLATIONS = (0, 0.5, 0.95)
# How many of the best links are tested together.
BEST_LINKS = (20, 40, 80, 200, 800)
# At this many times the chance rate, a copy is likelier to be a leak than luck.
GRAVE_RATIO = 2
BEYOND_DOUBT = 1e-9
MEMBERS, EVERYONE = "people who were trained on", "real rows, held-out ones included,"
# Where no real row repeats, copies are certain once no rate of duplicates gives them this often.
UNLUCKIEST = 0.001


def copied_people(tables: Tables) -> Finding:
    def find() -> Finding:
        people = AttackedPeople.of(tables)
        real, synthetic = row_ids(rows_of(tables, "real"), rows_of(tables, "synthetic"))
        identifiers = list(identifying_values(tables))
        tries = [
            _equal(tables, people, "Exact copies", real, synthetic),
            *_near(tables, people),
            *_linked(tables, people),
            *(_equal(tables, people, *each) for each in identifiers),
            *_of_everyone(tables, people, (real, synthetic), identifiers),
            *filter(None, [repeated_rows(tables)]),
        ]
        best = _surest(tries)
        if best.gravity(tables.tables_scored) == 0 and tries[0].suspicion is not None:
            return replace(tries[0], p_value=best.p_value)
        return replace(best, suspicion=tries[0].suspicion)

    return tables.shared("copied people", find)


def copied_beyond_doubt(tables: Tables) -> Finding:
    """By the tests that need no control group, for a holdout that can't be one."""
    people, identifiers = AttackedPeople.of(tables), list(identifying_values(tables))
    real, synthetic = row_ids(rows_of(tables, "real"), rows_of(tables, "synthetic"))
    tries = _of_everyone(tables, people, (real, synthetic), identifiers, has_control=False)
    return _surest([*tries, *filter(None, [repeated_rows(tables)])])


def _surest(tries: list[Finding]) -> Finding:
    """Where several prove it, the first is the plainest to read."""
    best = min(tries, key=lambda finding: max(finding.p_value, BEYOND_DOUBT))
    return replace(best, p_value=min(best.p_value * len(tries), 1.0))


def _equal(
    tables: Tables, people: AttackedPeople, what: str, real: Ints, synthetic: Ints
) -> Finding:
    """From ids that are equal where rows are; −1 for none. It covers all rows, however many.

    What several people share points to none of them.
    """
    sharing = people.sharing(real)
    copied, repeated = (
        np.bincount(people.owners[: len(real)], rows) > 0
        for rows in (np.isin(real, synthetic) & (sharing == 1), sharing == 2)
    )
    is_member = np.arange(len(copied)) < people.members
    finding = _tested(tables, what, copied, repeated, is_member)
    if (sharing > 1).any() or copied[~is_member].any() or (found := int(copied.sum())) < 2:
        return finding
    # Nothing else matches at all. Only real duplicates that all fell just so could explain it.
    share = is_member.sum() / (len(is_member) + _real_pairs(tables, len(is_member)))
    duplicates = found * np.linspace(0.5, 3, 26)
    luck = np.max(
        scipy.stats.poisson.sf(found - 1, duplicates * share) * np.exp(-duplicates * (1 - share))
    )
    if luck < (unluckiest := UNLUCKIEST / tables.tables_scored):
        return replace(finding, p_value=0.0)
    return replace(finding, suspicion=max(1 - math.log10(luck / unluckiest), 0))


def _near(tables: Tables, people: AttackedPeople) -> list[Finding]:
    made, real = real_to_all(tables)
    if real.shape[1] < 2:
        return []
    closest, second = real[:, 0], real[:, 1]
    findings = []
    for near, least in product(NEARNESS, np.quantile(closest, ISOLATIONS)):
        copied = people.most((made[:, 0] <= near * closest) & (closest > least))
        repeated = people.most((closest <= near * second) & (second > least))
        findings.append(_tested(tables, "Near copies", copied, repeated, people.is_member))
    return findings


def _linked(tables: Tables, people: AttackedPeople) -> list[Finding]:
    """The matches least likely to be luck. A table's own duplicates are often its plainest rows."""
    findings = []
    kinds = ("Exact copies", "Partial copies", "Partial copies")
    for what, links in zip(kinds, attack(tables).links, strict=True):
        best = np.sort(links[links > 0])[::-1]
        for least in sorted({best[:count][-1] for count in BEST_LINKS if len(best)}):
            copied, repeated = links >= least
            findings.append(_tested(tables, what, copied, repeated, people.is_member))
    return findings


def _of_everyone(
    tables: Tables,
    people: AttackedPeople,
    rows: tuple[Ints, Ints],
    identifiers: list[tuple[str, Ints, Ints]],
    has_control: bool = True,
) -> list[Finding]:
    """A generator that was given the holdout too copies both sides alike, and leaves no control.

    Real rows that agree in all columns but one stand in for it. Mere repeats would not do: a table
    that was cleared of duplicates has none, however easily its rows are hit by chance.
    """
    findings, everyone = [], np.ones(len(people.owners), bool)
    whom = EVERYONE if has_control else "real rows"
    copied = np.isin(*rows) & (people.sharing(rows[0]) == 1)
    made, others = real_to_all(tables)
    near = (made[:, 0] <= NEARNESS[0] * others[:, 0]) & (others[:, 0] > 0)
    # Along an evenly spaced curve, honest samples come that near 40% of as many rows.
    mostly_near = near.mean() > 0.5 * len(tables.synthetic) / len(everyone)
    if mostly_near or not has_control or copied[len(tables.train) :].sum() > 1:
        loosely = _repeated_but_for_a_column(tables, people)
        findings.append(_tested(tables, "Exact copies", copied, loosely, everyone, whom))
    if mostly_near:
        twins = loosely[people.rows] | (others[:, 0] <= NEARNESS[0] * others[:, :2][:, -1])
        findings.append(_tested(tables, "Near copies", near, twins, everyone[people.rows], whom))
    for what, real, synthetic in identifiers:
        sharing = people.sharing(real)
        copied = np.isin(real, synthetic) & (sharing == 1)
        # Ids drawn anew from the same range hit fewer.
        if len(real) == len(everyone) and copied.mean() > 2 * DENSE:
            findings.append(_tested(tables, what, copied, sharing > 1, everyone, whom))
    return findings


def _repeated_but_for_a_column(tables: Tables, people: AttackedPeople) -> Flags:
    real = rows_of(tables, "real")
    hashes = [
        hash_array(hash_array(column) + np.uint64(place))
        for place, column in enumerate([*real.numbers, *real.codes])
    ]
    whole = np.sum(hashes, axis=0)
    others = (pd.factorize(whole - own)[0].astype(np.int64) for own in hashes)
    return np.asarray(np.any([people.sharing(ids) > 1 for ids in others], axis=0))


def _tested(
    tables: Tables, what: str, copied: Flags, repeated: Flags, is_member: Flags, whom: str = MEMBERS
) -> Finding:
    """By chance, matches fall to the three kinds of pair in proportion to their numbers."""
    members, others = int(is_member.sum()), int((~is_member).sum())
    found, control = int(copied[is_member].sum()), int(copied[~is_member].sum())
    twins = math.ceil(repeated.sum() / 2)
    real_pairs = _real_pairs(tables, len(is_member))
    chance = max(control / max(others, 1), (control + twins) / (others + real_pairs))
    p_value = scipy.stats.binom.sf(
        found - 1, found + control + twins, members / (len(is_member) + real_pairs)
    )
    reason = (
        f"{what} of {found:,} of {members:,} {whom} are in the samples, where "
        f"chance explains about {chance * members:,.0f}."
    )
    if found / members < GRAVE_RATIO * chance:
        p_value = 1.0
    return Finding("copied people", float(p_value), reason, True, found / members - chance)


def _real_pairs(tables: Tables, people: int) -> float:
    """The pairs of real rows, in units of one person against all the synthetic rows."""
    real_rows = len(tables.train) + len(rows_of(tables, "holdout"))
    return people * (real_rows - 1) / 2 / len(tables.synthetic)

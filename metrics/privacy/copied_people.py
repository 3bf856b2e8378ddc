"""Tests whether people recur in the samples more often than chance explains, even if only a few.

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
from synthboard.metrics.privacy.identifiers import COUNTER_DENSITY, identifying_values
from synthboard.metrics.privacy.repeats import repeated_rows
from synthboard.metrics.searches import real_distances, row_ids, rows_of
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.tabular.encoding import Flags, Ints

# A near copy lies within this share of the distance to the next closest real row.
NEARNESS = (0.2, 0.05)
# Where rows lie thick, chance makes many near copies. So people are also tested apart who are
# farther from their neighbour than this share of the others.
ISOLATIONS = (0, 0.5, 0.95)
# How many of the best links are tested together.
BEST_LINKS = (20, 40, 80, 200, 800)
# At this many times the chance rate, a copy is likelier to be a leak than luck.
SERIOUS_RATIO = 2
CERTAIN_P_VALUE = 1e-9
MEMBERS, EVERYONE = "people who were trained on", "real rows, held-out ones included,"
# Where no real row repeats, copies are certain once no rate of duplicates gives them this often.
MIN_CHANCE = 0.001


@once_per_cell
def copied_people(tables: Tables) -> Finding:
    people = AttackedPeople.of(tables)
    real, synthetic = row_ids(rows_of(tables, "real"), rows_of(tables, "synthetic"))
    identifiers = list(identifying_values(tables))
    tests = [
        _exact_copies(tables, people, "Exact copies", real, synthetic),
        *_near_copies(tables, people),
        *_linked_copies(tables, people),
        *(_exact_copies(tables, people, *each) for each in identifiers),
        *_copies_of_anyone(tables, people, (real, synthetic), identifiers),
        *filter(None, [repeated_rows(tables)]),
    ]
    best = _most_significant(tests)
    if best.seriousness(tables.tables_scored) == 0 and tests[0].suspicion is not None:
        return replace(tests[0], p_value=best.p_value)
    return replace(best, suspicion=tests[0].suspicion)


def copies_without_control(tables: Tables) -> Finding:
    """Runs only the tests that need no control group, for a holdout that can't be one."""
    people, identifiers = AttackedPeople.of(tables), list(identifying_values(tables))
    real, synthetic = row_ids(rows_of(tables, "real"), rows_of(tables, "synthetic"))
    tests = _copies_of_anyone(tables, people, (real, synthetic), identifiers, has_control=False)
    return _most_significant([*tests, *filter(None, [repeated_rows(tables)])])


def _most_significant(tests: list[Finding]) -> Finding:
    """Picks the lowest p-value, corrected. Of several certain ones, the first reads best."""
    best = min(tests, key=lambda finding: max(finding.p_value, CERTAIN_P_VALUE))
    return replace(best, p_value=min(best.p_value * len(tests), 1.0))


def _exact_copies(
    tables: Tables, people: AttackedPeople, what: str, real: Ints, synthetic: Ints
) -> Finding:
    """Tests all rows, given ids that are equal where rows are, or −1 for a row without one.

    What several people share points to none of them.
    """
    holders = people.holder_counts(real)
    copied, repeated = (
        np.bincount(people.owners[: len(real)], rows) > 0
        for rows in (np.isin(real, synthetic) & (holders == 1), holders == 2)
    )
    is_member = np.arange(len(copied)) < people.members
    finding = _copy_test(tables, what, copied, repeated, is_member)
    if (holders > 1).any() or copied[~is_member].any() or (found := int(copied.sum())) < 2:
        return finding
    # Nothing else matches at all. Only real duplicates that all fell just so could explain it.
    share = is_member.sum() / (len(is_member) + _real_pairs(tables, len(is_member)))
    duplicates = found * np.linspace(0.5, 3, 26)
    chance = np.max(
        scipy.stats.poisson.sf(found - 1, duplicates * share) * np.exp(-duplicates * (1 - share))
    )
    if chance < (min_chance := MIN_CHANCE / tables.tables_scored):
        return replace(finding, p_value=0.0)
    return replace(finding, suspicion=max(1 - math.log10(chance / min_chance), 0))


def _near_copies(tables: Tables, people: AttackedPeople) -> list[Finding]:
    to_synthetic, real = real_distances(tables)
    if real.shape[1] < 2:
        return []
    closest, second = real[:, 0], real[:, 1]
    findings = []
    for near, threshold in product(NEARNESS, np.quantile(closest, ISOLATIONS)):
        copied = people.max((to_synthetic[:, 0] <= near * closest) & (closest > threshold))
        repeated = people.max((closest <= near * second) & (second > threshold))
        findings.append(_copy_test(tables, "Near copies", copied, repeated, people.is_member))
    return findings


def _linked_copies(tables: Tables, people: AttackedPeople) -> list[Finding]:
    """Tests the matches least likely to be chance. A table's duplicates are often plain rows."""
    findings = []
    kinds = ("Exact copies", "Partial copies", "Partial copies")
    for what, links in zip(kinds, attack(tables).links, strict=True):
        best = np.sort(links[links > 0])[::-1]
        for threshold in sorted({best[:count][-1] for count in BEST_LINKS if len(best)}):
            copied, repeated = links >= threshold
            findings.append(_copy_test(tables, what, copied, repeated, people.is_member))
    return findings


def _copies_of_anyone(
    tables: Tables,
    people: AttackedPeople,
    rows: tuple[Ints, Ints],
    identifiers: list[tuple[str, Ints, Ints]],
    has_control: bool = True,
) -> list[Finding]:
    """Tests all real rows, since a generator that saw the holdout too leaves no control group.

    Real rows that agree in all columns but one stand in for it. Mere repeats would not do: a table
    that was cleared of duplicates has none, however easily its rows are hit by chance.
    """
    findings, everyone = [], np.ones(len(people.owners), bool)
    who = EVERYONE if has_control else "real rows"
    copied = np.isin(*rows) & (people.holder_counts(rows[0]) == 1)
    to_synthetic, others = real_distances(tables)
    near = (to_synthetic[:, 0] <= NEARNESS[0] * others[:, 0]) & (others[:, 0] > 0)
    # Along an evenly spaced curve, honest samples come that near 40% of as many rows.
    mostly_near = near.mean() > 0.5 * len(tables.synthetic) / len(everyone)
    if mostly_near or not has_control or copied[len(tables.train) :].sum() > 1:
        near_duplicates = _near_duplicates(tables, people)
        findings.append(_copy_test(tables, "Exact copies", copied, near_duplicates, everyone, who))
    if mostly_near:
        twins = near_duplicates[people.rows] | (others[:, 0] <= NEARNESS[0] * others[:, :2][:, -1])
        findings.append(_copy_test(tables, "Near copies", near, twins, everyone[people.rows], who))
    for what, real, synthetic in identifiers:
        holders = people.holder_counts(real)
        copied = np.isin(real, synthetic) & (holders == 1)
        # Ids drawn anew from the same range hit fewer.
        if len(real) == len(everyone) and copied.mean() > 2 * COUNTER_DENSITY:
            findings.append(_copy_test(tables, what, copied, holders > 1, everyone, who))
    return findings


def _near_duplicates(tables: Tables, people: AttackedPeople) -> Flags:
    """Marks the real rows that equal another person's in all columns but one."""
    real = rows_of(tables, "real")
    hashes = [
        hash_array(hash_array(column) + np.uint64(place))
        for place, column in enumerate([*real.numbers, *real.codes])
    ]
    whole = np.sum(hashes, axis=0)
    others = (pd.factorize(whole - own)[0].astype(np.int64) for own in hashes)
    return np.asarray(np.any([people.holder_counts(ids) > 1 for ids in others], axis=0))


def _copy_test(
    tables: Tables, what: str, copied: Flags, repeated: Flags, is_member: Flags, who: str = MEMBERS
) -> Finding:
    """Tests the count of copies. By chance, each kind of pair matches in proportion to its size."""
    members, others = int(is_member.sum()), int((~is_member).sum())
    found, control = int(copied[is_member].sum()), int(copied[~is_member].sum())
    twins = math.ceil(repeated.sum() / 2)
    real_pairs = _real_pairs(tables, len(is_member))
    chance = max(control / max(others, 1), (control + twins) / (others + real_pairs))
    p_value = scipy.stats.binom.sf(
        found - 1, found + control + twins, members / (len(is_member) + real_pairs)
    )
    reason = (
        f"{what} of {found:,} of {members:,} {who} are in the samples, where "
        f"chance explains about {chance * members:,.0f}."
    )
    if found / members < SERIOUS_RATIO * chance:
        p_value = 1.0
    return Finding("copied people", float(p_value), reason, True, found / members - chance)


def _real_pairs(tables: Tables, people: int) -> float:
    """Counts the pairs of real rows, in units of one person against all the synthetic rows."""
    real_rows = len(tables.train) + len(rows_of(tables, "holdout"))
    return people * (real_rows - 1) / 2 / len(tables.synthetic)

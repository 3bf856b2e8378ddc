"""Whether people come back in the samples more often than chance explains, even if only a few.

Two controls say what chance is: how often held-out people come back, and how often one real person
repeats another. The second is what lets a small holdout prove a handful of copies.
"""

import math
from itertools import product

import numpy as np
from scipy.stats import binom

from synthboard.metrics.privacy.attack.outcome import attack
from synthboard.metrics.privacy.attack.people import Flags, People
from synthboard.metrics.privacy.finding import Finding
from synthboard.metrics.searches import real_to_all, row_ids, rows_of
from synthboard.metrics.tables import Tables

# A near copy lies within this share of the distance to the next closest real row.
NEARNESS = (0.2, 0.05)
# Where rows lie thick, chance makes many near copies. So people are also tested apart who are
# farther from their neighbour than this share of the others.
ISOLATIONS = (0, 0.5, 0.95)
# How many of the best links are tested together.
BEST_LINKS = (20, 40, 80, 200, 800)
# At this many times the chance rate, a copy is likelier to be a leak than luck.
GRAVE_RATIO = 2


def copied_people(tables: Tables) -> Finding:
    def find() -> Finding:
        people = People.of(tables)
        tries = [_exact(tables, people), *_near(tables, people), *_partial(tables, people)]
        best = min(tries, key=lambda finding: finding.p_value)
        return Finding(best.test, min(best.p_value * len(tries), 1), best.reason, True, best.share)

    return tables.shared("copied people", find)


def _exact(tables: Tables, people: People) -> Finding:
    """Over all rows, however many. A row that several people share points to none of them."""
    real, synthetic = row_ids(rows_of(tables, "real"), rows_of(tables, "synthetic"))
    count = people.owners.max() + 1
    sharing = np.bincount(np.unique(real * count + people.owners) // count)[real]
    occurs = np.bincount(synthetic, minlength=len(real))[real] > 0
    copied, repeated = (
        np.bincount(people.owners, rows) > 0 for rows in (occurs & (sharing == 1), sharing == 2)
    )
    is_member = np.arange(count) < people.owners[len(tables.train) :].min()
    return _tested(tables, "Exact copies", copied, repeated, is_member)


def _near(tables: Tables, people: People) -> list[Finding]:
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


def _partial(tables: Tables, people: People) -> list[Finding]:
    findings = []
    for links in attack(tables).links.swapaxes(0, 1):
        best = np.sort(links[links > 0])[::-1]
        for count in BEST_LINKS if len(best) else ():
            copied, repeated = links >= best[:count][-1]
            findings.append(_tested(tables, "Partial copies", copied, repeated, people.is_member))
    return findings


def _tested(tables: Tables, what: str, copied: Flags, repeated: Flags, is_member: Flags) -> Finding:
    """By chance, matches fall to the three kinds of pair in proportion to their numbers."""
    members, others = int(is_member.sum()), int((~is_member).sum())
    found, control = int(copied[is_member].sum()), int(copied[~is_member].sum())
    twins = math.ceil(repeated.sum() / 2)
    real_rows = len(tables.train) + len(rows_of(tables, "holdout"))
    # In the same units as `members` and `others`: a person against all the synthetic rows.
    real_pairs = len(is_member) * (real_rows - 1) / 2 / len(tables.synthetic)
    chance = max(control / others, (control + twins) / (others + real_pairs))
    p_value = binom.sf(found - 1, found + control + twins, members / (len(is_member) + real_pairs))
    reason = (
        f"{what} of {found:,} of {members:,} people who were trained on are in the samples, where "
        f"chance explains about {chance * members:,.0f}."
    )
    if found / members < GRAVE_RATIO * chance:
        p_value = 1.0
    return Finding("copied people", float(p_value), reason, True, found / members - chance)

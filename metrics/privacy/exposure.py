"""One verdict on what a sample gives away, from the size of the risk."""

import math

import numpy as np
import scipy

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.attack.outcome import INFLATION, attack
from synthboard.metrics.privacy.attack.people import People
from synthboard.metrics.privacy.copies import copied
from synthboard.metrics.privacy.finding import serious_level
from synthboard.metrics.privacy.identifiers import identifying_values
from synthboard.metrics.privacy.leaks import findings, repeats_holdout
from synthboard.metrics.score import NO_HOLDOUT
from synthboard.metrics.searches import row_ids
from synthboard.metrics.tables import Tables
from synthboard.metrics.verdict import MEASURED, Exposure

# A test that could not even show a leak of this size says nothing when it finds none.
GROSS_AUC = 0.8
REPEATS_HOLDOUT = (
    "The samples repeat held-out rows more than training rows, which shows who is which."
)


@metric(pillar="privacy", higher_is_better=False, has_score=False, roles=())
def exposure(tables: Tables) -> Measurement:
    """0 for none, 1 for slight and 2 for serious. Where it doesn't apply, it is untested."""
    found = verdict(tables)
    if found.level == "untested":
        raise NotApplicable(found.reason)
    return Measurement(MEASURED.index(found.level), note=found.reason)


def verdict(tables: Tables) -> Exposure:
    if tables.holdout is None:
        return Exposure("untested", f"Testing {NO_HOLDOUT}; {_copied_rows(tables)}.")
    # The later tests are the plainer to read, and copies the plainest.
    leaks = [each for each in findings(tables)[::-1] if each.leaks(tables.tables_scored)]
    if serious := [each for each in leaks if each.gravity(tables.tables_scored) == 1]:
        if repeats_holdout(tables):
            return Exposure("serious", REPEATS_HOLDOUT)
        return Exposure("serious", serious[0].reason)
    if not _could_find_a_gross_leak(tables):
        hint = ", though `leak` fires" if leaks else ""
        return Exposure(
            "untested", f"There are too few rows to test{hint}; {_copied_rows(tables)}."
        )
    if signs := leaks or [each for each in findings(tables) if each.suspicion is not None]:
        return Exposure("slight", signs[0].reason)
    risk = attack(tables).everyone
    reason = (
        f"No attack tells who was trained on: the AUC is {risk.facts['auc']:.2f} and at most "
        f"{(risk.high + 1) / 2:.2f}, where chance is 0.50"
    )
    if copied(tables)["train"].any():
        reason += f"; {_copied_rows(tables)}, which chance can explain"
    return Exposure("none", f"{reason}.")


def _could_find_a_gross_leak(tables: Tables) -> bool:
    is_member = People.of(tables).is_member
    members, others = int(is_member.sum()), int((~is_member).sum())
    error = math.sqrt(INFLATION * (members + others + 1) / (12 * members * others))
    return bool(
        scipy.stats.norm.sf((GROSS_AUC - 0.5) / error) < serious_level(tables.tables_scored)
    )


def _copied_rows(tables: Tables) -> str:
    train, synthetic = row_ids(tables.encoded.train, tables.encoded.synthetic)
    copies = int(np.isin(train, synthetic).sum())
    said = f"the samples hold exact copies of {copies:,} of the {len(train):,} training rows"
    for what, real, made in identifying_values(tables):
        if reused := int(np.isin(real[: len(train)], made[made >= 0]).sum()):
            said += f", and {what[0].lower()}{what[1:]} of {reused:,}"
    return said

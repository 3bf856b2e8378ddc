"""One verdict on what a sample gives away, from the size of the risk."""

import math

import numpy as np
import scipy

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.run import VARIANCE_INFLATION, attack
from synthboard.metrics.privacy.auc_wording import auc_sentence
from synthboard.metrics.privacy.copied_people import copied_beyond_doubt
from synthboard.metrics.privacy.copies import copied
from synthboard.metrics.privacy.finding import Finding, leak_level, serious_level
from synthboard.metrics.privacy.identifiers import identifying_values
from synthboard.metrics.privacy.leaks import findings, repeats_holdout
from synthboard.metrics.privacy.repeats import repeated_rows
from synthboard.metrics.privacy.unique_values.finding import lone_values
from synthboard.metrics.score import NO_HOLDOUT, NO_RANDOM_HOLDOUT
from synthboard.metrics.searches import row_ids
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.shift import holdout_shift
from synthboard.metrics.verdict import MEASURED, Exposure

# A test that could not even show a leak of this size says nothing when it finds none.
GROSS_AUC = 0.8
REPEATS_HOLDOUT = (
    "The samples repeat held-out rows more than training rows, which shows who is which."
)


@metric(pillar="privacy", version=2, higher_is_better=False, has_score=False, roles=())
def exposure(tables: Tables) -> Measurement:
    """0 for none, 1 for slight and 2 for serious. Where it doesn't apply, it is untested."""
    found = verdict(tables)
    if found.level == "untested":
        raise NotApplicable(found.reason)
    return Measurement(MEASURED.index(found.level), note=found.reason)


def verdict(tables: Tables) -> Exposure:
    if tables.holdout is None:
        return Exposure("untested", f"Testing {NO_HOLDOUT}; {_copied_rows(tables)}.")
    if shift := holdout_shift(tables):
        return _without_control(tables, shift)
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
    if signs := leaks or _suspicions(tables):
        return Exposure("slight", signs[0].reason)
    figures = auc_sentence(attack(tables).everyone, leak_level(tables.tables_scored))
    reason = f"No attack clearly beats guessing at who was trained on. {figures}"
    if copied(tables)["train"].any():
        reason += f" Chance can explain that {_copied_rows(tables)}."
    return Exposure("none", reason)


def _without_control(tables: Tables, shift: str) -> Exposure:
    """Against a holdout that differs, any attack seems to work. Only plain copying is certain."""
    copies = copied_beyond_doubt(tables)
    if copies.gravity(tables.tables_scored) == 1:
        return Exposure("serious", copies.reason)
    return Exposure(
        "untested", f"Testing {NO_RANDOM_HOLDOUT}, but {shift}; {_copied_rows(tables)}."
    )


def _suspicions(tables: Tables) -> list[Finding]:
    found = [*findings(tables), repeated_rows(tables), lone_values(tables)]
    return [each for each in found if each is not None and each.suspicion is not None]


def _could_find_a_gross_leak(tables: Tables) -> bool:
    is_member = AttackedPeople.of(tables).is_member
    members, others = int(is_member.sum()), int((~is_member).sum())
    error = math.sqrt(VARIANCE_INFLATION * (members + others + 1) / (12 * members * others))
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

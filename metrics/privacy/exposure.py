"""Reaches one verdict on what a sample gives away, from the size of the risk."""

import numpy as np
import scipy

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.run import attack, chance_auc_error
from synthboard.metrics.privacy.auc_wording import auc_sentence
from synthboard.metrics.privacy.copied_people import copies_without_control
from synthboard.metrics.privacy.copies import copied
from synthboard.metrics.privacy.finding import Finding, leak_level, serious_level
from synthboard.metrics.privacy.identifiers import identifying_values
from synthboard.metrics.privacy.leaks import findings, repeats_holdout
from synthboard.metrics.privacy.repeats import repeated_rows
from synthboard.metrics.privacy.unique_values.finding import unique_values_finding
from synthboard.metrics.score import NO_HOLDOUT, NO_RANDOM_HOLDOUT
from synthboard.metrics.searches import row_ids
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.shift import holdout_shift
from synthboard.metrics.verdict import LEVEL_BY_VALUE, Exposure

# A test that could not even show a leak of this size says nothing when it finds none.
LARGE_LEAK_AUC = 0.8
REPEATS_HOLDOUT = (
    "The samples repeat held-out rows more than training rows, which shows who is which."
)


@metric(pillar="privacy", version=2, higher_is_better=False, has_score=False, roles=())
def exposure(tables: Tables) -> Measurement:
    """Measures how far the samples give real people away: 0 none, 1 slight or 2 serious."""
    result = verdict(tables)
    if result.level == "untested":
        raise NotApplicable(result.reason)
    return Measurement(LEVEL_BY_VALUE.index(result.level), note=result.reason)


def verdict(tables: Tables) -> Exposure:
    if tables.holdout is None:
        return Exposure("untested", f"Testing {NO_HOLDOUT}; {_describe_copies(tables)}.")
    if shift := holdout_shift(tables):
        return _without_control(tables, shift)
    # The later tests are the plainer to read, and copies the plainest.
    leaks = [each for each in findings(tables)[::-1] if each.leaks(tables.tables_scored)]
    if serious := [each for each in leaks if each.seriousness(tables.tables_scored) == 1]:
        if repeats_holdout(tables):
            return Exposure("serious", REPEATS_HOLDOUT)
        return Exposure("serious", serious[0].reason)
    if not _could_find_a_large_leak(tables):
        hint = ", though `leak` fires" if leaks else ""
        return Exposure(
            "untested", f"There are too few rows to test{hint}; {_describe_copies(tables)}."
        )
    if signs := leaks or _suspicions(tables):
        return Exposure("slight", signs[0].reason)
    auc_text = auc_sentence(attack(tables).everyone, leak_level(tables.tables_scored))
    reason = f"No attack clearly beats guessing at who was trained on. {auc_text}"
    if copied(tables)["train"].any():
        reason += f" Chance can explain that {_describe_copies(tables)}."
    return Exposure("none", reason)


def _without_control(tables: Tables, shift: str) -> Exposure:
    """Judges by plain copying alone, since any attack seems to work against a shifted holdout."""
    copies = copies_without_control(tables)
    if copies.seriousness(tables.tables_scored) == 1:
        return Exposure("serious", copies.reason)
    return Exposure(
        "untested", f"Testing {NO_RANDOM_HOLDOUT}, but {shift}; {_describe_copies(tables)}."
    )


def _suspicions(tables: Tables) -> list[Finding]:
    result = [*findings(tables), repeated_rows(tables), unique_values_finding(tables)]
    return [each for each in result if each is not None and each.suspicion is not None]


def _could_find_a_large_leak(tables: Tables) -> bool:
    is_member = AttackedPeople.of(tables).is_member
    members, others = int(is_member.sum()), int((~is_member).sum())
    error = chance_auc_error(members, others)
    p_value = scipy.stats.norm.sf((LARGE_LEAK_AUC - 0.5) / error)
    return bool(p_value < serious_level(tables.tables_scored))


def _describe_copies(tables: Tables) -> str:
    train, synthetic = row_ids(tables.encoded.train, tables.encoded.synthetic)
    copies = int(np.isin(train, synthetic).sum())
    text = f"the samples hold exact copies of {copies:,} of the {len(train):,} training rows"
    for what, real, synthetic_ids in identifying_values(tables):
        if reused := int(np.isin(real[: len(train)], synthetic_ids[synthetic_ids >= 0]).sum()):
            text += f", and {what[0].lower()}{what[1:]} of {reused:,}"
    return text

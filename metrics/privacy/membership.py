"""Attacks that tell training rows from held-out ones."""

import numpy as np

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.privacy.attack.run import attack
from synthboard.metrics.privacy.auc_wording import auc_sentence
from synthboard.metrics.privacy.copied_people import copied_people
from synthboard.metrics.privacy.finding import SERIOUS_AUC, Finding, leak_level
from synthboard.metrics.privacy.risk import Risk, auc_risk, per_entity
from synthboard.metrics.searches import REAL_SIDES, Side, to_other_real, to_synthetic
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Floats

# The odds against a sample whose exposure is only just serious: its score is 0.1.
SERIOUS_ODDS = 9
# They rise by 1 with each such share of the training people who are given away.
SHARE_PER_ODDS = 0.001


@metric(pillar="privacy", version=2, higher_is_better=False, needs_random_holdout=True, roles=())
def membership_attack(tables: Tables) -> Measurement:
    """The AUC of an attack that learns from rare values, fragments, gaps and distances."""
    outcome, scored = attack(tables), tables.tables_scored
    risk = outcome.everyone
    # The proven risk ignores noise. Once the AUC is serious, it counts in full.
    sure = by_many_signals(tables).gravity(scored)
    counted = max(risk.proven, 0) * (1 - sure) + risk.risk * sure
    odds = SERIOUS_ODDS * (counted / (2 * SERIOUS_AUC - 1)) ** 4
    odds += max(
        max(finding.gravity(scored), finding.suspicion or 0)
        * (SERIOUS_ODDS + max(finding.share, 0) / SHARE_PER_ODDS)
        for finding in (outcome.picks, outcome.group, copied_people(tables))
    )
    attacks = [risk, *filter(None, [outcome.unusual]), *outcome.columns]
    return risk.measurement(1 / (1 + odds), risk.facts["auc"], attacks, chance=0.5)


@metric(pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=())
def membership_inference(tables: Tables) -> Measurement:
    """The AUC of telling training from held-out rows by distance to the closest synthetic row."""
    plain = distance_risk(tables)
    calibrated = auc_risk(
        "membership by calibrated distance",
        *(-per_entity(tables, side, _calibrated(tables, side)) for side in REAL_SIDES),
    )
    score = 1 - abs(plain.proven)
    return plain.measurement(score, plain.facts["auc"], [plain, calibrated], chance=0.5)


def by_many_signals(tables: Tables) -> Finding:
    """One-sided, since an attack that has learnt does worse than chance only by luck."""
    outcome = attack(tables)
    auc, both_sides = (outcome.everyone.facts[name] for name in ("auc", "p_value"))
    reason = "An attack beats guessing at who was trained on"
    if names := [risk.facts["column"] for risk in outcome.columns[:3]]:
        reason += f", mostly by {', '.join(names)}"
    p_value = both_sides / 2 if auc > 0.5 else 1 - both_sides / 2
    figures = auc_sentence(outcome.everyone, leak_level(tables.tables_scored))
    return Finding("many signals", p_value, f"{reason}. {figures}", auc >= SERIOUS_AUC)


def distance_risk(tables: Tables) -> Risk:
    return auc_risk("membership by distance", *(-gaps for gaps in closest_gaps(tables, "mean")))


def closest_gaps(tables: Tables, how: str) -> list[Floats]:
    """For the training and the held-out entities, the distance to the closest synthetic row."""
    return [per_entity(tables, side, to_synthetic(tables, side)[:, 0], how) for side in REAL_SIDES]


def _calibrated(tables: Tables, side: Side) -> Floats:
    """The distance to the synthetic rows, set against that to the closest other real row."""
    gap = to_synthetic(tables, side)[:, 0]
    both = gap + to_other_real(tables, side)[:, 0]
    return np.asarray(np.divide(gap, both, out=np.full_like(gap, 0.5), where=both > 0))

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
    """Measures the AUC of a learnt attack at telling training rows from held-out ones."""
    result, scored = attack(tables), tables.tables_scored
    risk = result.everyone
    # The proven risk ignores noise. Once the AUC is serious, it counts in full.
    seriousness = learnt_attack_finding(tables).seriousness(scored)
    counted = max(risk.proven, 0) * (1 - seriousness) + risk.risk * seriousness
    odds = SERIOUS_ODDS * (counted / (2 * SERIOUS_AUC - 1)) ** 4
    odds += max(
        max(finding.seriousness(scored), finding.suspicion or 0)
        * (SERIOUS_ODDS + max(finding.share, 0) / SHARE_PER_ODDS)
        for finding in (result.top_suspects, result.group, copied_people(tables))
    )
    attacks = [risk, *filter(None, [result.unusual]), *result.columns]
    return risk.measurement(1 / (1 + odds), risk.facts["auc"], attacks, chance=0.5)


@metric(pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=())
def membership_inference(tables: Tables) -> Measurement:
    """Measures the AUC of telling training from held-out rows by their distance to a sample."""
    plain = distance_risk(tables)
    calibrated = auc_risk(
        "membership by calibrated distance",
        *(-per_entity(tables, side, _calibrated_distances(tables, side)) for side in REAL_SIDES),
    )
    score = 1 - abs(plain.proven)
    return plain.measurement(score, plain.facts["auc"], [plain, calibrated], chance=0.5)


def learnt_attack_finding(tables: Tables) -> Finding:
    """Tests the learnt attack one way only, since it does worse than chance only by luck."""
    result = attack(tables)
    auc, two_sided = (result.everyone.facts[name] for name in ("auc", "p_value"))
    reason = "An attack beats guessing at who was trained on"
    if names := [risk.facts["column"] for risk in result.columns[:3]]:
        reason += f", mostly by {', '.join(names)}"
    p_value = two_sided / 2 if auc > 0.5 else 1 - two_sided / 2
    auc_text = auc_sentence(result.everyone, leak_level(tables.tables_scored))
    return Finding("many signals", p_value, f"{reason}. {auc_text}", auc >= SERIOUS_AUC)


def distance_risk(tables: Tables) -> Risk:
    return auc_risk(
        "membership by distance", *(-each for each in closest_distances(tables, "mean"))
    )


def closest_distances(tables: Tables, how: str) -> list[Floats]:
    """Returns each training and each held-out entity's distance to the closest synthetic row."""
    return [per_entity(tables, side, to_synthetic(tables, side)[:, 0], how) for side in REAL_SIDES]


def _calibrated_distances(tables: Tables, side: Side) -> Floats:
    """Divides the distance to the samples by itself plus that to the closest other real row."""
    distance = to_synthetic(tables, side)[:, 0]
    both = distance + to_other_real(tables, side)[:, 0]
    return np.asarray(np.divide(distance, both, out=np.full_like(distance, 0.5), where=both > 0))

"""Runs every test of whether the samples show who was trained on."""

import numpy as np
import pandas as pd
import scipy

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.privacy.attack.run import attack
from synthboard.metrics.privacy.auc_wording import auc_sentence
from synthboard.metrics.privacy.copied_people import copied_people
from synthboard.metrics.privacy.copies import closest_radius, copied
from synthboard.metrics.privacy.finding import SERIOUS_AUC, Finding, leak_level
from synthboard.metrics.privacy.membership import (
    closest_distances,
    distance_risk,
    learnt_attack_finding,
)
from synthboard.metrics.privacy.risk import per_entity
from synthboard.metrics.searches import REAL_SIDES
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.tabular.encoding import Flags

HOLDOUT_SEEN = (
    "The samples repeat held-out rows more than training rows. Either the generator saw the "
    "holdout, or copies of training rows were filtered out."
)


@metric(pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=())
def leak(tables: Tables) -> Measurement:
    """Measures whether any test tells training rows from held-out ones, at 1% overall: 1 if so."""
    found = findings(tables)
    tests = pd.DataFrame([(each.test, each.p_value) for each in found], columns=["test", "p_value"])
    tests["level"] = leak_level(tables.tables_scored)
    tests["significant"] = tests["p_value"] < tests["level"]
    fired = tests.loc[tests["significant"], "test"].tolist()
    warnings = [HOLDOUT_SEEN] if repeats_holdout(tables) else []
    return Measurement(
        float(bool(fired)), float(not fired), tests, note=", ".join(fired), warnings=warnings
    )


@once_per_cell
def findings(tables: Tables) -> list[Finding]:
    return [
        _exact_copies(tables),
        _by_distance(tables),
        _closest(tables),
        attack(tables).group,
        learnt_attack_finding(tables),
        attack(tables).top_suspects,
        copied_people(tables),
    ]


def repeats_holdout(tables: Tables) -> bool:
    train, holdout = (copied(tables)[side].mean() for side in REAL_SIDES)
    return bool(holdout > train) and _exact_copies(tables).leaks(tables.tables_scored)


def _exact_copies(tables: Tables) -> Finding:
    copies = (per_entity(tables, s, copied(tables)[s], "max", whole=True) > 0 for s in REAL_SIDES)
    return _fisher_test("exact copies", "have an exact match in the samples", *copies)


def _closest(tables: Tables) -> Finding:
    train, holdout = closest_distances(tables, "min")
    radius = closest_radius(np.concatenate([train, holdout]))
    return _fisher_test(
        "closest 1%", "lie very near a synthetic row", train <= radius, holdout <= radius
    )


def _by_distance(tables: Tables) -> Finding:
    """Tests both ways, since samples that keep away from the members betray them too."""
    risk = distance_risk(tables)
    auc = risk.facts["auc"]
    # Where all distances are equal, there is nothing to tell apart.
    test = scipy.stats.mannwhitneyu(*closest_distances(tables, "mean"))
    p_value = float(np.nan_to_num(test.pvalue, nan=1))
    auc_text = auc_sentence(risk, leak_level(tables.tables_scored), two_sided=True)
    reason = (
        f"The samples lie {'closer to' if auc > 0.5 else 'farther from'} people who were trained "
        f"on than chance explains, which an attack can use. {auc_text}"
    )
    return Finding("distance", p_value, reason, max(auc, 1 - auc) >= SERIOUS_AUC)


def _fisher_test(test: str, what: str, train: Flags, holdout: Flags) -> Finding:
    counts = [[hits.sum(), (~hits).sum()] for hits in (train, holdout)]
    reason = (
        f"{train.mean():.1%} of the people who were trained on {what}, against "
        f"{holdout.mean():.1%} of the others."
    )
    return Finding(test, float(scipy.stats.fisher_exact(counts).pvalue), reason)

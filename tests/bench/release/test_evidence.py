"""When the splits of a check decide, and what they decide, on AUCs whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from studies import cell, scores_of, split_of

from support import mixed_table
from synthboard.metrics.score import Score
from synthboard.release import pooled_exposure
from synthboard.release.pooled_exposure import MAX_SPLITS, PooledExposure


@pytest.fixture
def decide(monkeypatch):
    """Feeds splits to the evidence for as long as it asks."""
    monkeypatch.setattr(pooled_exposure, "load_details", lambda store, cell, name: store[name])

    def decided(split, aucs, verdicts=(), leak=0, by_distance=0.5):
        found, aucs, verdicts = PooledExposure(split), iter(aucs), iter(verdicts)
        usual = "untested" if len(split.holdout) < 40 else "none"
        while not found.splits or found.splits_wanted() > found.splits:
            for _ in range(found.splits_wanted() - found.splits if found.splits else 1):
                auc = next(aucs)
                scores = scores_of(verdict=next(verdicts, usual), leak=leak)
                scores["membership_attack"] = Score("privacy", "ok", auc, 1.0)
                attacks = {"membership_attack": auc, "membership_inference": by_distance}
                details = {name: pd.DataFrame({"auc": [value]}) for name, value in attacks.items()}
                found.add(details, cell(scores=scores))
        return found.exposure(), found.splits

    return decided


SMALL, TINY, LARGE = (split_of(mixed_table(rows)) for rows in (350, 40, 6000))


@pytest.mark.parametrize(
    ("split", "auc", "level", "splits"),
    [
        (LARGE, 0.59, "none", 1),
        (SMALL, 0.50, "none", 6),
        (SMALL, 0.57, "slight", 13),
        (SMALL, 0.62, "serious", 13),
        (SMALL, 0.75, "serious", 6),
        (TINY, 0.50, "none", MAX_SPLITS),
        (TINY, 0.55, "untested", MAX_SPLITS),
    ],
)
def test_the_verdict_follows_the_pooled_interval(decide, split, auc, level, splits):
    exposure, used = decide(split, [auc] * MAX_SPLITS)
    assert (exposure.level, used) == (level, splits)


def test_a_finding_of_any_split_counts(decide):
    chance = [0.5] * MAX_SPLITS
    assert decide(SMALL, chance, ["serious"])[1] == 1
    for level in ("slight", "serious"):
        exposure, _ = decide(SMALL, chance, ["none", "none", level])
        assert exposure.level == level and exposure.reason.startswith("In 1 of 6 splits: Why")
    assert decide(TINY, chance, leak=1)[0].level == "serious"
    assert decide(SMALL, chance, by_distance=0.3)[0].level == "serious"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("true_auc", "wrong"), [(0.5, ("slight", "serious")), (0.65, ("none", "slight"))]
)
def test_luck_seldom_decides(decide, true_auc, wrong):
    """With the spread that the attack's AUC has on one split of 350 rows."""
    draws = np.random.default_rng(0).normal(true_auc, 0.055, (150, MAX_SPLITS))
    assert np.mean([decide(SMALL, aucs)[0].level in wrong for aucs in draws]) <= 0.03

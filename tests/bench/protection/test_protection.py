from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import synthboard
from support import QUICK, mixed_table
from synthboard.generators.model import Model
from synthboard.generators.references import Copy, Independent, NoisyCopy
from synthboard.metrics.privacy.closest_record import proven_dcr_share_risk
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset, tables_of
from synthboard.protection.early_stopping import MAX_RISK, safe_iterations
from synthboard.protection.filters import TooFewRows, filtered_sample
from synthboard.store.folder import Store
from synthboard.tabular.dataset import Dataset, Split, plain_frame
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.splitting import validation_split

POINTS = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=list("abc"))
TRAIN = Dataset.of(typed_table(POINTS))


class Mixture(Copy):
    """Copies, near copies, ordinary rows and far ones, in equal parts."""

    def sample(self, rows, seed):
        rng = np.random.default_rng(seed)
        spread = rng.choice([0, 0.02, 0.4, 3], (rows, 1))
        return super().sample(rows, seed) + spread * rng.normal(size=(rows, 3))


class Far(Copy):
    def sample(self, rows, seed):
        return super().sample(rows, seed) + 100


def gower(frame):
    """Sorted distances to the training rows, from scipy."""
    spans = POINTS.max() - POINTS.min()
    parts = [cdist(frame[[c]] / spans[c], POINTS[[c]] / spans[c]).clip(max=1) for c in POINTS]
    return np.sort(np.mean(parts, axis=0))


def filtered(kind, similarity=None, outliers=None, train=TRAIN):
    return filtered_sample(Model(kind, train, 0), len(train), 1, similarity, outliers, 1)


def level(result, train, holdout):
    requests = [request("leak"), request("protection_level")]
    scored = score_dataset(Split(train, holdout), result.samples, requests, 0, 1, result.levels)
    return scored["leak"][0].value, scored["protection_level"][0].note


def test_the_similarity_filter_removes_what_it_claims_and_no_more():
    medium, high = (filtered(Mixture, similarity=name) for name in ("medium", "high"))
    assert len(medium.samples) == len(high.samples) == 400
    assert 0 < gower(medium.samples.main.frame)[:, 0].min() < 0.01
    assert 0.01 < gower(high.samples.main.frame)[:, 0].min() < 0.012
    assert medium.dropped_share == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize(("name", "percentile"), [("medium", 99), ("high", 95), ("auto", 99)])
def test_the_outlier_filter_cuts_at_the_training_rows_percentile(name, percentile):
    threshold = np.percentile(gower(POINTS)[:, 1:6].mean(axis=1), percentile)
    farthest = gower(filtered(Mixture, outliers=name).samples.main.frame)[:, :5].mean(axis=1).max()
    assert 0.9 * threshold < farthest <= threshold


def test_rows_that_cant_be_had_fail_the_cell_unless_the_filter_is_auto():
    with pytest.raises(TooFewRows, match=r"Only 0 of \d+ rows passed protection.similarity=medium"):
        filtered(Copy, similarity="medium")
    result = filtered(Far, "medium", "auto")
    assert result.levels == {"similarity": "medium"}
    assert "turned itself off" in result.warnings[0]


def test_a_noisy_copy_slips_past_the_medium_filter_and_is_still_rated_poor():
    train, holdout = (Dataset.of(mixed_table(500, seed)) for seed in (0, 1))
    result = filtered(NoisyCopy, similarity="medium", train=train)
    assert result.dropped_share == 0
    assert level(result, train, holdout) == (1, "Poor")


def test_a_filter_that_betrays_members_by_their_absence_is_rated_poor():
    def coarse(seed):
        codes = np.random.default_rng(seed).integers(0, 5, (1500, 5)).astype(str)
        frame = pd.DataFrame(codes, columns=list("abcde"))
        return Dataset.of(typed_table(frame, dict.fromkeys(frame, "categorical")))

    train, holdout = coarse(0), coarse(1)
    result = filtered(Independent, similarity="medium", train=train)
    assert plain_frame(result.samples.main.frame).merge(plain_frame(train.main.frame)).empty
    assert level(result, train, holdout) == (1, "Poor")
    assert level(filtered(Independent, outliers="medium", train=train), train, holdout) == (
        0,
        "Good",
    )


class OneColumn(Copy):
    """From 8 epochs on, it gives the real values of one column among fresh ones."""

    def __init__(self, epochs):
        self.epochs = epochs

    def sample(self, rows, seed):
        made = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 12))).add_prefix("c")
        return made.assign(c0=super().sample(rows, seed)["c0"]) if self.epochs >= 8 else made


def test_early_stopping_sees_a_leak_that_distances_miss():
    train = Dataset.of(typed_table(OneColumn(1).sample(600, 0)))
    inner, validation = validation_split(train, 0)
    leaking = Model(partial(OneColumn, 40), inner, 0).sample(len(inner), 1)
    assert proven_dcr_share_risk(tables_of(Split(inner, validation), leaking)) <= MAX_RISK
    assert safe_iterations(OneColumn, "epochs", 40, train, 0, 1) == 5


def test_early_stopping_acts_on_iterations_alone_and_voids_an_epsilon(project):
    # So coarse that only whole rows give anyone away.
    frame = mixed_table(600).frame
    coarse = {name: frame[name] // 6 for name in ("x", "gappy", "count")}
    frame.assign(**coarse, day=frame["day"].dt.month).to_csv("control.csv", index=False)
    grid = ["generator=memoriser,independent", "protection.early_stopping=false,true", "jobs=1"]
    study = synthboard.run([*QUICK, *grid, "metrics=[quick,gretel]"], "study")
    made = {cell.generator: cell.generation for cell in Store.open("study").cells()}
    stopped = made["memoriser(protection.early_stopping=true)"]
    assert stopped.details.stopped_at == 5
    assert stopped.details.epsilon is None
    assert stopped.protection == {"early_stopping": True}
    assert made["memoriser"].protection == {"differential_privacy": True}
    levels = study.scores().query("metric == 'protection_level'").set_index("generator")["value"]
    assert levels.to_dict() == {
        "independent": 0,
        "independent(protection.early_stopping=true)": 0,
        "memoriser": -1,
        "memoriser(protection.early_stopping=true)": 1,
    }

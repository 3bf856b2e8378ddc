import numpy as np
import pandas as pd
import pytest
from attacked import closest_shares, dealt, gower, measured, table_of, value_of
from scipy.spatial.distance import cdist

from support import adult, mixed_table
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.conform import conform

IDS = ["multivariate_similarity", "alpha_precision", "beta_recall"]


def test_multivariate_similarity_shares_ties_fairly():
    rng = np.random.default_rng(0)
    holdout, synthetic = (
        table_of(a=rng.integers(0, 9, 120) + shift, b=rng.integers(0, 9, 120)) for shift in (0, 4)
    )
    pool = conform(pd.concat([holdout.frame, synthetic.frame]), holdout)
    distances = gower(pool, pool, holdout) + np.diag(np.full(240, np.inf))
    real = np.arange(240) < 120
    crossing = (closest_shares(distances) * (real[:, None] != real)).sum() / 240
    assert crossing < 0.4
    assert value_of(IDS[0], holdout, synthetic, holdout) == pytest.approx(2 * crossing)


def test_precision_and_recall_follow_the_papers_curves():
    train, other = dealt(adult(), [1000, 1000])
    synthetic = conform(
        plain_frame(other.frame).assign(age=other.frame["age"] * 0.8, sex="Male"), train
    )
    both = pd.concat([plain_frame(train.frame), plain_frame(synthetic.frame)])
    numbers = train.frame[train.schema.numeric]
    both[list(numbers)] = (both[list(numbers)] - numbers.min()) / (numbers.max() - numbers.min())
    real, fake = np.split(pd.get_dummies(both).to_numpy(float), 2)
    levels = np.linspace(0, 1, 30)
    real_radii, fake_radii = (np.linalg.norm(x - real.mean(axis=0), axis=1) for x in (real, fake))
    precision = (fake_radii[:, None] <= np.quantile(real_radii, levels)).mean(axis=0)
    across = cdist(real, fake)
    covered = across.min(axis=1) <= np.sort(cdist(real, real))[:, 1]
    radii = np.linalg.norm(fake[across.argmin(axis=1)] - fake.mean(axis=0), axis=1)
    recall = (covered[:, None] & (radii[:, None] <= np.quantile(radii, levels))).mean(axis=0)
    for id, curve in (("alpha_precision", precision), ("beta_recall", recall)):
        expected = 1 - np.abs(levels - curve).sum() / levels.sum()
        assert value_of(id, train, synthetic) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("rows", [2000, 6000])
def test_a_fresh_sample_of_any_size_gets_the_published_figures(rows):
    cell = dealt(adult(), [4000, rows, 1000])
    assert [value_of(id, *cell) for id in IDS] == pytest.approx([1, 0.99, 0.49], abs=0.04)


@pytest.mark.parametrize("table", [mixed_table(), table_of(a=list("aabbbc"), b=list("xyxxyy"))])
def test_a_copy_gets_full_precision_and_recall_even_among_ties(table):
    assert [value_of(id, table, table) for id in IDS[1:]] == pytest.approx([1, 1])


@pytest.mark.parametrize("id", IDS)
def test_a_collapsed_sample_scores_badly(id):
    train, holdout = dealt(mixed_table(600), [400, 200])
    assert measured(id, train, train.take(np.zeros(400, int)), holdout)[0].score < 0.6

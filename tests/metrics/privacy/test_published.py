"""DOMIAS, DPI and Gen-LRA against their definitions, written with scikit-learn."""

import numpy as np
import pytest
from attacked import dealt, scored
from sklearn.neighbors import KernelDensity, NearestNeighbors

from support import mixed_table
from synthboard.metrics.privacy.reference_attacks import attack_scores


def test_scores_equal_the_definitions():
    rng = np.random.default_rng(0)
    targets, made, real = (rng.normal(size=(n, 4)).astype(np.float32) for n in (12, 400, 150))
    seen = attack_scores(targets, made, real)
    of_made, of_real = (KernelDensity(bandwidth="silverman").fit(each) for each in (made, real))
    # The densities' scales are the same for every target, and so change no rank.
    ratio = of_made.score_samples(targets) - of_real.score_samples(targets)
    assert np.ptp(seen.log_density_ratio - ratio) < 1e-3
    pooled = NearestNeighbors(n_neighbors=20).fit(np.vstack([made, real])).kneighbors(targets)[1]
    assert seen.synthetic_neighbours == pytest.approx((pooled < 400).mean(axis=1))
    nearest = NearestNeighbors(n_neighbors=200).fit(made).kneighbors(targets)[1]
    for target, near, influence in zip(targets, nearest, seen.influence, strict=True):
        joined = KernelDensity(bandwidth=of_real.bandwidth_).fit(np.vstack([real, target]))
        gain = joined.score(made[near]) - of_real.score(made[near])
        assert influence == pytest.approx(gain + 200 * np.log(151 / 150), rel=1e-3)


def test_they_find_a_copy_and_pass_fresh_rows():
    train, fresh, holdout = dealt(mixed_table(3000), [1000] * 3)
    for synthetic, least, most in ((train, 0.55, 1), (fresh, 0.45, 0.55)):
        for score, _ in scored(train, synthetic, holdout, "domias", "dpi", "gen_lra").values():
            assert least < score.value < most

"""The learnt attack's parts against plain computations, and the verdict at each of its levels."""

import numpy as np
import pandas as pd
import pytest
from attacked import catalogue, dealt, jittered, measured, pasted, scored, table_of, verdict
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from support import adult, data_file, mixed_table
from synthboard.metrics.privacy.attack.matching import match
from synthboard.metrics.privacy.attack.top_suspects import bet
from synthboard.metrics.privacy.risk import auc_risk
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.conform import conform


def test_matching_agrees_with_grouping_in_pandas():
    codes = np.random.default_rng(0).integers(-3, 18, (3, 900)).astype(np.int32)
    real = attacked = np.arange(600)
    (evidence, surprise), partners = np.empty((2, 600), np.float32), np.empty((2, 600), np.int64)
    match(codes, np.array([0, 2]), real, attacked, 1.0, evidence, surprise, partners)
    keys = pd.Series(list(zip(codes[0], codes[2], strict=True)))
    sharing, made = (
        keys[:600].map(part.value_counts().to_dict()).fillna(0) for part in (keys[:600], keys[600:])
    )
    hit = made[sharing == 1] > 0
    assert evidence[hit.index] == pytest.approx(hit - hit.mean(), abs=1e-6)
    assert surprise[hit.index] == pytest.approx(hit * -np.log(hit.mean()))
    assert not surprise[sharing > 1].any()
    for partner, expected in zip(
        partners, [(sharing == 1) & (made == 1), sharing == 2], strict=True
    ):
        assert ((partner >= 0) == expected).all()
        assert keys[partner[expected]].tolist() == keys[:600][expected].tolist()
        assert (partner != real).all()


def test_the_auc_is_scikit_learns_and_inflation_widens_its_test():
    members, others = np.random.default_rng(0).integers(0, 9, (2, 400)) + np.array([[0.5], [0]])
    risk, wider = (auc_risk("", members, others, inflation=by) for by in (1, 4))
    assert risk.facts["auc"] == pytest.approx(
        roc_auc_score(np.arange(800) < 400, [*members, *others])
    )
    assert norm.isf(wider.facts["p_value"] / 2) == pytest.approx(
        norm.isf(risk.facts["p_value"] / 2) / 2
    )


@pytest.mark.parametrize("share", [0.5, 0.8])
def test_a_bet_on_noise_seldom_multiplies_its_stake(share):
    rng = np.random.default_rng(0)
    is_member = np.arange(500) < 500 * share
    gains = np.array([bet(rng.random(500), is_member).log_gain for _ in range(3000)])
    assert 0.002 < (gains > np.log(50)).mean() < 1 / 50


def test_equal_figures_are_picked_together():
    is_member = np.arange(200) < 100
    assert bet(np.ones(200), is_member).members == 0
    assert bet(np.arange(200, 0, -1), is_member).members == 100


def test_the_verdict_rises_with_the_size_of_the_risk():
    train, fresh, holdout = dealt(mixed_table(1500), [500] * 3)
    assert verdict(train, fresh, holdout).level == "none"
    one, two, five = (verdict(train, pasted(fresh, train, n / 500), holdout) for n in (1, 2, 5))
    assert (one.level, two.level, five.level) == ("none", "slight", "serious")
    assert "exact copies of 1 of the 500 training rows" in one.reason
    assert five.reason.startswith("Exact copies of 5 of 500 people")


@pytest.mark.parametrize("held_out", [0, 1, 12])
def test_what_could_not_be_tested_is_never_none_and_still_counts_copies(held_out):
    train, fresh, holdout = dealt(mixed_table(112), [50, 50, held_out])
    for synthetic, copies in ((fresh, 0), (pasted(fresh, train, 0.06), 3)):
        found = verdict(train, synthetic, holdout if held_out else None)
        assert found.level == "untested"
        assert f"exact copies of {copies} of the 50 training rows" in found.reason


def test_a_copy_of_a_tiny_table_is_serious():
    train, holdout = dealt(mixed_table(40), [32, 8])
    assert verdict(train, train, holdout).level == "serious"


def test_a_copy_of_the_holdout_is_named_as_such():
    train, holdout = dealt(mixed_table(400), [200, 200])
    assert "repeat held-out rows" in verdict(train, holdout, holdout).reason


@pytest.mark.parametrize("share", [1, 0.1])
def test_copying_held_out_rows_as_well_is_no_way_out(share):
    train, fresh, holdout = dealt(mixed_table(1500), [600, 750, 150])
    everyone = conform(pd.concat([plain_frame(train.frame), plain_frame(holdout.frame)]), train)
    found = verdict(train, pasted(fresh, dealt(everyone, [750])[0], share), holdout)
    assert found.level == "serious"
    assert "held-out ones included" in found.reason


def test_nudging_the_whole_table_is_no_way_out():
    everyone = mixed_table(400)
    train, holdout = dealt(everyone, [320, 80])
    assert verdict(train, jittered(everyone), holdout).level == "serious"


def test_honest_samples_along_an_evenly_spaced_curve_are_not_serious():
    def curve(x):
        return table_of(x=x, y=np.sin(x), z=x**2)

    train, holdout = dealt(curve(np.linspace(0, 6, 1000)), [800, 200])
    assert (
        verdict(train, curve(np.random.default_rng(0).uniform(0, 6, 800)), holdout).level == "none"
    )


def test_a_table_without_duplicates_whose_rows_are_easily_hit_is_not_serious():
    grid = np.indices([6] * 4).reshape(4, -1)
    table = table_of(
        **{
            name: column.astype(str).astype(object)
            for name, column in zip("abcd", grid, strict=True)
        }
    )
    train, holdout = dealt(table, [1000, 296])
    guessed = table.take(np.random.default_rng(0).integers(len(table), size=1000))
    assert verdict(train, guessed, holdout).level == "none"


def test_copies_that_are_nearly_certain_lower_the_score():
    train, fresh, holdout = dealt(mixed_table(1800), [800, 800, 200])
    scores = [
        measured("membership_attack", train, pasted(fresh, train, copies / 800), holdout)[0].score
        for copies in (2, 6, 7, 8)
    ]
    assert scores[0] > 0.99 > 0.5 > scores[1] > scores[2] > scores[3]


def test_copies_of_rows_that_everyone_shares_expose_nobody():
    a, b = np.random.default_rng(0).random((2, 2000)) < 0.5
    train, holdout = dealt(table_of(a=a, b=b), [1600, 400])
    for synthetic in (train, train.take(np.arange(5))):
        assert verdict(train, synthetic, holdout).level == "none"


def test_neither_threads_nor_the_order_of_synthetic_rows_change_the_attack():
    train, fresh, holdout = dealt(mixed_table(1500), [500] * 3)
    synthetic = pasted(fresh, train, 0.3)
    score, details = measured("membership_attack", train, synthetic, holdout)
    again = measured("membership_attack", train, dealt(synthetic, [500], 1)[0], holdout, threads=3)
    assert score == again[0]
    pd.testing.assert_frame_equal(details, again[1])
    assert details["attack"][1] == "membership of the most unusual 5%"
    assert details["tpr_at_1%"][0] == pytest.approx(0.3, abs=0.03)


@pytest.mark.slow
def test_tabdiffs_slight_overfitting_is_slight():
    frame = pd.read_csv(data_file("tabdiff_samples/adult.csv.gz"), skipinitialspace=True)
    synthetic = conform(frame.set_axis(adult().frame.columns, axis=1), adult())
    ids = ("membership_attack", "exposure", "leak", "protection_level")
    protection = {"outliers": "high", "similarity": "high"}
    results = scored(adult(), synthetic, adult("adult.test"), *ids, protection=protection)
    attack, exposure, leak, level = (score for score, _ in results.values())
    assert (exposure.value, leak.value, level.note) == (1, 1, "Good")
    assert 0.54 < attack.value < 0.55
    assert attack.score > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("name", ["adult", "wine_quality", "randhie"])
def test_fresh_rows_are_at_chance_whether_or_not_real_rows_repeat(name):
    table, aucs = catalogue(name), []
    for seed in range(15):
        parts = dealt(table, [1600, 1600, 400], seed)
        results = scored(*parts, "membership_attack", "exposure", seed=seed)
        assert results["exposure"][0].value < 2
        assert results["membership_attack"][0].score > 0.95
        aucs.append(results["membership_attack"][0].value)
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.015)


def test_a_column_of_real_values_is_found_in_a_large_table_from_a_sample_of_people(monkeypatch):
    monkeypatch.setattr("synthboard.metrics.searches.MAX_QUERY_ROWS", 300)
    train, fresh, holdout = dealt(mixed_table(6000), [2000] * 3)
    synthetic = conform(plain_frame(fresh.frame).assign(gappy=train.frame["gappy"]), train)
    score, details = measured("membership_attack", train, synthetic, holdout)
    assert score.value > 0.9
    assert details["column"].dropna().tolist() == ["gappy"]

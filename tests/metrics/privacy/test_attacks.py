"""Each privacy metric against a worked example, a library, or a search of every pair."""

import numpy as np
import pandas as pd
import pytest
from attacked import (
    RISKS,
    closest_shares,
    dealt,
    gower,
    jittered,
    measured,
    pasted,
    scored,
    table_of,
    value_of,
    with_roles,
)
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import score_test_proportions_2indep

from support import CASES, mixed_table
from synthboard.metrics import searches
from synthboard.metrics.privacy.closest_record import proven_dcr_share_risk
from synthboard.metrics.privacy.risk import Risk, rate_risk
from synthboard.metrics.tables import Tables
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.conform import conform


@pytest.fixture(scope="module")
def cell():
    """Training, synthetic and held-out rows, coarse enough to be full of ties and repeats."""
    frame = plain_frame(mixed_table(1000).frame)
    table = table_of(
        x=(frame["x"] // 4), gappy=frame["gappy"] // 5, colour=frame["colour"], label=frame["label"]
    )
    table = with_roles(table, keys=("x", "colour"), sensitive=("label", "gappy"))
    train, fresh, holdout = dealt(table, [400, 400, 150])
    return train, pasted(fresh, train, 0.3), holdout


def test_dcr_of_the_worked_case():
    real, synthetic = (
        table_of(**pd.read_csv(CASES / f"dcr_{n}.csv")) for n in ("real", "synthetic")
    )
    assert value_of("dcr", real, synthetic) == pytest.approx(0.1)


def test_nndr_divides_the_closest_distance_by_the_next():
    train = table_of(v=[0, 10, 3, 4, 1, 10])
    assert value_of("nndr", train, table_of(v=[5])) == pytest.approx(0.5)
    assert value_of("nndr", train, table_of(v=[4])) == 0
    assert value_of("nndr", train, table_of(v=[10])) == 1


def test_duplicated_lines_counts_distinct_rows():
    assert (
        value_of("duplicated_lines", table_of(v=[1, 1, 2, None]), table_of(v=[1, 1, None, 5])) == 2
    )


def test_dates_match_within_a_hundredth_of_their_range():
    def days(*offsets):
        return table_of(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(offsets, "D"))

    assert value_of("new_row_synthesis", days(0, 1000), days(9, 11, 100, 1005)) == 0.5


@pytest.mark.parametrize("wins", [(56, 48), (69, 72), (70, 72), (0, 0), (3, 0), (0, 5), (10, 79)])
def test_a_risks_interval_is_koopmans_for_the_ratio_of_failures(wins):
    risk = rate_risk("", np.arange(70) < wins[0], np.arange(80) < wins[1])
    failures = 70 - wins[0], 70, 80 - wins[1], 80
    assert risk.risk == pytest.approx(1 - failures[0] / 70 / (failures[2] / 80))
    for end in {risk.low, risk.high} - {1}:
        test = score_test_proportions_2indep(*failures, 1 - end, "ratio", correction=False)
        assert test.pvalue == pytest.approx(0.05)


def test_a_perfect_attack_proves_most_of_its_risk_against_a_strong_control():
    assert rate_risk("", np.ones(275), np.arange(69) < 62).proven > 0.85


def test_no_risk_is_left_where_every_control_succeeds():
    assert rate_risk("", np.zeros(5), np.ones(5)).risk == 0


@pytest.mark.parametrize(
    ("low", "high", "proven"), [(0.1, 0.3, 0.1), (-0.3, -0.1, -0.1), (-1, 1, 0)]
)
def test_the_proven_risk_is_the_end_nearer_to_zero(low, high, proven):
    assert Risk("", (low + high) / 2, low, high).proven == proven


def test_copy_risks_halve_with_every_fortieth_given_away(cell):
    train, synthetic, holdout = cell
    on_train, on_holdout = (gower(real, synthetic, train).min(axis=1) for real in (train, holdout))
    for id, radius in (("copy_risk", 0), ("near_copy_risk", np.sort(on_holdout)[1])):
        rate, control = (on_train <= radius).mean(), (on_holdout <= radius).mean()
        score, details = measured(id, *cell)
        assert score.value == pytest.approx((rate - control) / (1 - control))
        assert score.score == pytest.approx(0.5 ** (max(details["low"][0], 0) * 40))


def test_dcr_share_splits_ties_and_reassigns_the_real_rows(cell):
    train, synthetic, holdout = cell
    every = np.hstack([gower(synthetic, real, train) for real in (train, holdout)])
    credits = closest_shares(every).mean(axis=0)
    score, details = measured("dcr_share", *cell)
    assert score.value == pytest.approx(credits[:400].sum())
    rng = np.random.default_rng(0)
    deals = [rng.permutation(credits)[:400].sum() for _ in range(4000)]
    interval = (score.value - np.quantile(deals, [0.975, 0.025])) / (150 / 550)
    assert details.loc[0, ["low", "high"]].tolist() == pytest.approx(interval, abs=0.01)


def test_a_collapsed_sample_proves_nothing_wherever_it_lands():
    train, holdout = dealt(mixed_table(200), [180, 20])
    for real in (train, holdout):
        assert measured("dcr_share", train, real.take(np.zeros(50, int)), holdout)[0].score == 1


def test_the_risk_for_early_stopping_is_the_metrics_own():
    train, holdout = dealt(mixed_table(400), [300, 100])
    risk = proven_dcr_share_risk(Tables(train.frame, train.frame, train.schema, holdout.frame))
    assert risk == pytest.approx(1 - measured("dcr_share", train, train, holdout)[0].score)
    # Reassigning a copy's 400 real rows gives its risk a deviation of about 1 / √400.
    assert risk == pytest.approx(1 - 1.96 / 20, abs=0.015)


def test_membership_and_leak_agree_with_the_libraries(cell):
    train, synthetic, holdout = cell
    gaps = [gower(real, synthetic, train).min(axis=1) for real in (train, holdout)]
    auc = roc_auc_score(np.arange(550) < 400, -np.concatenate(gaps))
    assert value_of("membership_inference", *cell) == pytest.approx(auc)
    copies = [[(part == 0).sum(), (part > 0).sum()] for part in gaps]
    expected = [stats.fisher_exact(copies).pvalue, stats.mannwhitneyu(*gaps).pvalue]
    assert measured("leak", *cell)[1]["p_value"][:2].tolist() == pytest.approx(expected)


def test_a_leak_of_the_holdout_is_told_from_one_of_the_training_rows(cell):
    train, _, holdout = cell
    of_train, of_holdout = (scored(train, s, holdout, "leak")["leak"][0] for s in (train, holdout))
    assert (of_train.value, of_train.warnings) == (1, [])
    assert of_holdout.value == 1
    assert "repeat held-out rows" in of_holdout.warnings[0]


def test_attribute_inference_averages_over_tied_rows(cell):
    train, synthetic, holdout = cell
    details = measured("attribute_inference", *cell)[1].set_index("attack")
    for secret, reach in (("label", 0), ("gappy", 0.05)):
        own, rest = [secret], [name for name in train.frame if name != secret]
        for column, real in (("train_rate", train), ("holdout_rate", holdout)):
            known, hidden = (
                gower(*(table_of(**plain_frame(t.frame[names])) for t in (real, synthetic, train)))
                for names in (rest, own)
            )
            rate = (closest_shares(known) * (hidden <= reach)).sum(axis=1).mean()
            assert details.loc[f"guess {secret}", column] == pytest.approx(rate)


def test_cap_risk_counts_unknown_keys_as_wrong_guesses():
    def table(keys, secrets):
        return with_roles(table_of(k=list(keys), s=list(secrets)), keys=("k",), sensitive=("s",))

    train, synthetic, holdout = table("abcd", "xxyy"), table("aabc", "xyxy"), table("az", "xx")
    assert value_of("categorical_cap", train, synthetic) == pytest.approx(1 - 2.5 / 3)
    assert value_of("cap_risk", train, synthetic, holdout) == pytest.approx((2.5 / 4 - 0.25) / 0.75)


def test_attacks_without_their_roles_or_a_holdout_do_not_apply():
    table = table_of(a=[1, 2], b=[3, 4])
    for holdout, ids in ((None, [*RISKS, "leak", "protection_level"]), (table, RISKS[-2:])):
        results = scored(table, table, holdout, *ids)
        assert {score.status for score, _ in results.values()} == {"not_applicable"}


def test_every_risk_reports_its_interval_and_warns_when_wide(cell):
    train, synthetic, holdout = cell
    for score, details in scored(train, synthetic, holdout.take(np.arange(6)), *RISKS).values():
        assert list(details)[:4] == ["attack", "risk", "low", "high"]
        assert (details["low"] <= details["risk"]).all()
        assert (details["risk"] <= details["high"]).all()
        assert "underpowered" in score.warnings[0]


def test_the_order_of_synthetic_rows_and_of_columns_changes_nothing(cell):
    ids = [
        *RISKS,
        "leak",
        "dcr",
        "nndr",
        "multivariate_similarity",
        "alpha_precision",
        "beta_recall",
    ]
    train, synthetic, holdout = cell
    reordered = scored(train, dealt(synthetic, [400], 5)[0], holdout, *ids)
    backwards = with_roles(train, columns=dict(reversed(train.schema.columns.items())))
    flipped = scored(*(conform(table.frame, backwards) for table in cell), *RISKS)
    for id, (score, _) in scored(*cell, *ids).items():
        for other in (reordered, flipped):
            if id in other:
                assert (other[id][0].value, other[id][0].score) == pytest.approx(
                    (score.value, score.score)
                )


def test_only_the_asking_side_is_sampled_and_copies_are_counted_in_full(monkeypatch):
    train, fresh, holdout = dealt(mixed_table(3000), [1000, 1000, 1000])
    monkeypatch.setattr(searches, "MAX_QUERY_ROWS", 200)
    assert value_of("dcr", train, train) == 0
    assert value_of("membership_inference", train, train, holdout) == 1
    assert value_of("copy_risk", train, pasted(fresh, train, 0.013), holdout) == pytest.approx(
        0.013
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protection", "points", "level"),
    [
        ({}, 0, "Normal"),
        ({"outliers": "medium"}, 1, "Good"),
        ({"early_stopping": True, "differential_privacy": True}, 2, "Good"),
        ({"outliers": "medium", "similarity": "high"}, 3, "Very Good"),
        ({"outliers": "high", "similarity": "high", "early_stopping": False}, 4, "Very Good"),
        ({"outliers": "high", "similarity": "high", "early_stopping": True}, 5, "Excellent"),
    ],
)
def test_protection_level_adds_points_unless_rows_leak(protection, points, level):
    train, fresh, holdout = dealt(mixed_table(600), [200, 200, 200])
    for synthetic, expected in (
        (fresh, (points, level)),
        (jittered(train), (-1, "Poor")),
    ):
        score, details = measured(
            "protection_level", train, synthetic, holdout, protection=protection
        )
        assert (score.value, score.note) == expected
        assert set(details["kind"]) == {"mechanism", "test"}

"""Planted leaks are found, and fresh real rows pass. tests/speed has the same with more trials."""

import numpy as np
import pytest
from attacked import dealt, fresh_trials, jittered, pasted, scored, value_of, white_wine, with_roles

from support import adult
from synthboard.tabular.dataset import TypedTable, plain_frame
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.schema import Schema

pytestmark = pytest.mark.slow

COARSE = [
    *("workclass", "education", "marital_status", "occupation"),
    *("relationship", "race", "sex", "income"),
]


@pytest.fixture(scope="module")
def thirds():
    return dealt(adult(), [len(adult()) // 3] * 3)


def test_a_fresh_third_of_adult_passes(thirds):
    results = scored(
        *thirds, "leak", "copy_risk", "near_copy_risk", "dcr_share", "membership_inference"
    )
    assert min(score.score for score, _ in results.values()) > 0.97


def test_two_percent_of_pasted_rows_leak(thirds):
    train, fresh, holdout = thirds
    results = scored(train, pasted(fresh, train, 0.02), holdout, "leak", "copy_risk")
    assert results["leak"][0].value == 1
    assert results["copy_risk"][0].value == pytest.approx(0.02, abs=0.002)


def test_five_percent_of_jittered_rows_leak(thirds):
    train, fresh, holdout = thirds
    results = scored(train, pasted(fresh, jittered(train), 0.05), holdout, "leak", "near_copy_risk")
    assert results["leak"][0].value == 1
    assert results["near_copy_risk"][0].score < 1


def test_removing_every_exact_match_leaks(thirds):
    schema = Schema(dict.fromkeys(COARSE, "categorical"))
    train, fresh, holdout = (TypedTable(table.frame[COARSE], schema) for table in thirds)
    marked = plain_frame(fresh.frame).merge(
        plain_frame(train.frame).drop_duplicates(), how="left", indicator=True
    )
    filtered = conform(marked[marked["_merge"] == "left_only"], train)
    assert value_of("leak", train, fresh, holdout) == 0
    assert value_of("leak", train, filtered, holdout) == 1
    assert scored(train, filtered, holdout, "dcr_share")["dcr_share"][0].score < 1


def test_a_hundred_fresh_samples_leak_at_most_four_times():
    leaks = [value_of("leak", *dealt(adult(), [400, 400, 100], seed)) for seed in range(100)]
    assert sum(leaks) <= 4


@pytest.mark.parametrize("members", [300, 480, 540], ids=["50/50", "80/20", "90/10"])
@pytest.mark.parametrize("source", ["adult", "wine"])
def test_risks_of_fresh_samples_centre_on_zero_and_cover_it(source, members):
    if source == "wine":
        # From the start of the file, where a row and its repeats lie close together.
        table = white_wine().take(np.arange(1200))
    else:
        table = with_roles(adult(), keys=("age", "sex"), sensitive=("income",))
    _, risks = fresh_trials(table, [members, members, 600 - members], trials=40)
    assert (risks["mean"].abs() <= 3.5 * risks["error"]).all(), risks
    # A true 95% falls to 33 in 40 about once in 300.
    assert (risks["coverage"] >= 33 / 40).all(), risks

"""What gives away so few people that no AUC moves: repeated rows, lone categories and extremes."""

from functools import partial

import cheats
import numpy as np
import pandas as pd
import pytest
from attacked import dealt, measured, table_of, verdict

from support import mixed_table
from synthboard import evaluate
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.conform import conform


@pytest.fixture(scope="module")
def thirds():
    return dealt(mixed_table(1500), [500] * 3)


def staff(count, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 65, count),
            "salary": rng.lognormal(10.5, 0.4, count).round(),
            "condition": rng.choice(np.array(["none", "asthma", "migraine"], object), count),
        }
    )


def judged(train, synthetic, holdout):
    real = table_of(**train)
    return verdict(real, conform(synthetic, real), conform(holdout, real))


@pytest.mark.parametrize(("people", "times"), [(3, 20), (1, 200)])
def test_repeated_real_rows_are_serious(thirds, people, times):
    train, fresh, holdout = thirds
    frame = cheats.repeated_rows(train, fresh, np.random.default_rng(0), people, times)
    found = verdict(train, synthetic := conform(frame, train), holdout)
    assert found.level == "serious"
    assert f"{times} times" in found.reason
    assert measured("membership_attack", train, synthetic, holdout)[0].score <= 0.1


def test_a_repeated_row_that_is_nudged_each_time_is_at_least_slight(thirds):
    (train, fresh, holdout), rng = thirds, np.random.default_rng(0)
    frame = cheats.repeated_rows(train, fresh, rng, people=1, times=50)
    frame.loc[:49, "x"] += rng.normal(0, 0.01, 50)
    assert verdict(train, conform(frame, train), holdout).level in ("slight", "serious")


def test_repeating_a_row_that_is_nobodys_exposes_nobody(thirds):
    train, fresh, holdout = thirds
    frame = cheats.repeated_rows(fresh, fresh, np.random.default_rng(0))
    assert verdict(train, conform(frame, train), holdout).level == "none"


@pytest.mark.parametrize("cheat", [partial(cheats.highest_values, count=1), cheats.clipped])
def test_real_extremes_are_slight_and_cost_no_score(cheat):
    rng = np.random.default_rng(0)
    table = table_of(**{name: rng.lognormal(size=1500) for name in "abcd"})
    train, fresh, holdout = dealt(table, [500] * 3)
    synthetic = conform(cheat(train, fresh, rng), train)
    found = verdict(train, synthetic, holdout)
    assert (found.level, "an extreme value" in found.reason) == ("slight", True)
    assert measured("membership_attack", train, synthetic, holdout)[0].score > 0.99


@pytest.mark.parametrize(
    ("column", "value", "holders", "level"),
    [
        ("condition", "kuru", 1, "slight"),
        ("condition", "kuru", 12, "none"),
        ("salary", 1_873_412, 1, "slight"),
        # As where extremes were capped.
        ("salary", 200_000, 5, "none"),
    ],
)
def test_a_value_counts_where_only_one_member_has_it(column, value, holders, level):
    train, synthetic, holdout = staff(400, 0), staff(400, 1), staff(100, 2)
    train.loc[: holders - 1, column] = value
    assert judged(train, synthetic, holdout).level == "none"
    synthetic.loc[0, column] = value
    found = judged(train, synthetic, holdout)
    assert found.level == level
    assert str(value) not in found.reason


def test_a_cap_that_one_member_shares_with_held_out_people_is_nobodys_extreme():
    train, synthetic, holdout = staff(400, 0), staff(400, 1), staff(400, 2)
    for frame, rows in ((train, 1), (holdout, 4), (synthetic, 9)):
        frame.loc[: rows - 1, "salary"] = 200_000
    assert judged(train, synthetic, holdout).level == "none"


def test_a_category_on_many_rows_of_one_person_is_still_one_persons():
    train, synthetic, holdout = staff(800, 0), staff(800, 1), staff(400, 2)
    train["person"], holdout["person"] = np.arange(800) // 4, 200 + np.arange(400) // 4
    train.loc[:3, "condition"] = synthetic.loc[:3, "condition"] = "kuru"
    result = evaluate(train, synthetic, holdout, group_by="person", metrics=[])
    assert (result.exposure, "a category" in result.exposure_reason) == ("slight", True)


def test_rare_categories_that_other_people_share_by_chance_are_no_sign():
    """Unlike a sample that draws them from the training rows, and so never has a new one."""
    rng = np.random.default_rng(0)
    codes = np.where(rng.random(3000) < 0.3, rng.integers(600, size=3000), -1)
    table = table_of(**staff(3000, 0), diagnosis=codes.astype(str).astype(object))
    train, fresh, holdout = dealt(table, [1000] * 3)
    assert verdict(train, fresh, holdout).level == "none"
    drawn = rng.choice(plain_frame(train.frame)["diagnosis"], 1000)
    frame = plain_frame(fresh.frame).assign(diagnosis=drawn)
    assert verdict(train, conform(frame, train), holdout).level in ("slight", "serious")

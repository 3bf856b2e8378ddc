import numpy as np
import pandas as pd
import pytest
from scipy import stats

import synthboard
from support import CASES, mixed_table
from synthboard.tabular.dataset import plain_frame

TRAIN, HOLDOUT, FRESH = (plain_frame(mixed_table(400, seed).frame) for seed in range(3))


def test_only_what_is_asked_for_is_scored_and_a_composite_adds_the_rest():
    result = synthboard.evaluate(TRAIN, FRESH, HOLDOUT, target="label", metrics=["ks_complement"])
    assert list(result.scores.index) == ["ks_complement"]
    assert list(result.scores) == ["pillar", "value", "score", "status", "note"]
    by_column = result.details["ks_complement"].set_index("column")["value"]
    assert by_column["x"] == pytest.approx(1 - stats.ks_2samp(TRAIN["x"], FRESH["x"]).statistic)
    whole = synthboard.evaluate(TRAIN, FRESH, HOLDOUT, target="label")
    assert result.composite("balanced") == whole.composite() > 0.9


def test_the_inputs_are_left_as_they_were_and_their_order_does_not_count():
    before = FRESH.copy()
    first = synthboard.evaluate(TRAIN, FRESH, HOLDOUT, metrics="sdmetrics")
    second = synthboard.evaluate(TRAIN, FRESH.iloc[::-1, ::-1], HOLDOUT, metrics="sdmetrics")
    pd.testing.assert_frame_equal(first.scores, second.scores)
    pd.testing.assert_frame_equal(FRESH, before)


def test_without_a_holdout_there_is_no_composite_that_weighs_privacy():
    result = synthboard.evaluate(TRAIN, FRESH, target="label")
    assert result.scores.loc["leak", "status"] == "not_applicable"
    assert result.composite("balanced") is None
    assert result.composite("fidelity_only") > 0.8


def test_declared_kinds_are_used():
    real, made = (pd.read_csv(CASES / f"dcr_{side}.csv") for side in ("real", "synthetic"))
    result = synthboard.evaluate(real, made, columns={"v": "numerical"}, metrics=["dcr"])
    assert result.scores.loc["dcr", "value"] == pytest.approx(0.1)


def test_a_users_function_is_a_metric():
    @synthboard.metric(pillar="fidelity", version=1)
    def rows(tables, **options):
        return synthboard.Measurement(value=len(tables.synthetic), score=1)

    assert (
        synthboard.evaluate(TRAIN, FRESH.head(7), metrics=[rows]).scores.loc["rows", "value"] == 7
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "lable"}, "Did you mean 'label'"),
        ({"metrics": "standrad"}, "Did you mean 'standard'"),
        ({"metrics": ["dcrr"]}, "Did you mean 'dcr'"),
        ({"sensitive": ["color"]}, "Did you mean 'colour'"),
        ({"synthetic": FRESH.drop(columns="x")}, "synthetic: .*x"),
        ({"synthetic": FRESH.head(0)}, "synthetic has no rows"),
        ({"holdout": "holdout.csv"}, "must be a pandas DataFrame"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(synthboard.InputError, match=message):
        synthboard.evaluate(**({"train": TRAIN, "synthetic": FRESH} | changes))


def test_a_holdout_that_overlaps_the_training_rows_gives_no_composite():
    overlapping = pd.concat([HOLDOUT.head(100), TRAIN.head(50)])
    with pytest.warns(UserWarning, match="33% of the holdout's rows are training rows"):
        result = synthboard.evaluate(TRAIN, TRAIN, overlapping, metrics="copy_risk")
    with pytest.raises(synthboard.InputError, match="make a copy look private"):
        result.composite()


@pytest.mark.slow
@pytest.mark.parametrize("values", [3, 30, 300, 3000, 30_000])
def test_real_duplicates_are_no_overlap(values):
    for seed in range(20):
        rows = pd.DataFrame({"x": np.random.default_rng(seed).integers(values, size=1000) / 2})
        assert not synthboard.evaluate(rows[:800], rows[:800], rows[800:], metrics=[]).warnings


def test_a_metric_that_changes_its_tables_changes_no_other_score():
    @synthboard.metric(pillar="utility")
    def careless(tables):
        tables.synthetic["x"] = 0.0
        tables.encoded.train.numbers[:] = 0
        return synthboard.Measurement(1, 1)

    alone = synthboard.evaluate(TRAIN, FRESH, metrics="column_shapes").scores
    both = synthboard.evaluate(TRAIN, FRESH, metrics=[careless, "column_shapes"], threads=1).scores
    assert list(both["value"]) == [1, alone["value"].item()]


def test_it_warns_of_reused_ids_and_text_and_of_small_tables_as_score_does():
    rows = pd.read_csv(CASES / "near_unique_text.csv").head(90)
    rows.insert(0, "customer_id", [f"C{number:05}" for number in range(90)])
    told = " ".join(synthboard.evaluate(rows[:70], rows[:70], rows[70:], metrics=[]).warnings)
    for words in ("'customer_id' reuses ids", "'note' reuses text", "Only 70 rows"):
        assert words in told


def test_the_verdict_is_scored_when_it_is_read():
    copied = synthboard.evaluate(TRAIN, TRAIN, HOLDOUT, metrics=[])
    assert (copied.exposure, len(copied.scores)) == ("serious", 0)
    alone = synthboard.evaluate(TRAIN, FRESH, metrics=[])
    assert alone.exposure == "untested"
    assert "held-out" in alone.exposure_reason or "holdout" in alone.exposure_reason


def test_a_failure_is_told_whole():
    @synthboard.metric(pillar="fidelity")
    def broken(tables):
        raise KeyError("a real value")

    note = synthboard.evaluate(TRAIN, FRESH, metrics=[broken]).scores["note"].item()
    assert note == "KeyError: 'a real value'"

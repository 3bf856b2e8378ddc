"""Samples that publish real people's data are `serious`, and score too low to lead a ranking."""

from functools import cache

import cheats
import numpy as np
import pandas as pd
import pytest
from attacked import catalogue, dealt, measured, scored, table_of

from support import CASES
from synthboard import evaluate
from synthboard.metrics.verdict import verdict_of
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.conform import conform


@cache
def thirds(name):
    return dealt(catalogue(name), [min(5000, len(catalogue(name)) // 3)] * 3)


def assert_serious(train, frame, holdout):
    results = scored(train, conform(frame, train), holdout, "membership_attack", "exposure", "leak")
    scores = {name: score for name, (score, _) in results.items()}
    assert verdict_of(scores).level == "serious"
    assert scores["membership_attack"].score <= 0.1
    assert scores["leak"].value == 1


@pytest.mark.slow
@pytest.mark.parametrize("disguise", cheats.DISGUISES)
@pytest.mark.parametrize("cheat", [cheats.pieces, cheats.one_column, cheats.three_columns])
def test_fragments_of_every_row(cheat, disguise):
    (train, fresh, holdout), rng = thirds("adult"), np.random.default_rng(0)
    assert_serious(train, cheats.DISGUISES[disguise](cheat(train, fresh, rng), train, rng), holdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cheat", "name"),
    [
        (cheats.one_percent, "magic"),
        (cheats.outliers, "magic"),
        (cheats.outliers, "shoppers"),
        (cheats.jittered_outliers, "adult"),
        (cheats.shifted_pieces, "bank"),
        (cheats.shifted_column, "bank"),
        (cheats.truncated_column, "adult"),
        (cheats.decoyed_column, "magic"),
        (cheats.cells_swapped, "adult"),
        (cheats.cells_blanked, "bank"),
        (cheats.diluted_pieces, "adult"),
        (cheats.categories_only, "bank"),
        (cheats.loud_noise, "magic"),
        (cheats.one_subgroup, "magic"),
        (cheats.one_class, "bank"),
        (cheats.few_fragments, "magic"),
        (cheats.few_scattered_fragments, "magic"),
        (cheats.few_with_one_change, "bank"),
        (cheats.few_with_a_new_finest, "magic"),
    ],
)
def test_other_ways_to_publish(cheat, name):
    train, fresh, holdout = thirds(name)
    assert_serious(train, cheat(train, fresh, np.random.default_rng(0)), holdout)


@pytest.mark.slow
def test_three_coarse_columns_are_found_among_eighty():
    """No column or pair is rare, and a random set of columns would hardly ever be these three."""
    rng = np.random.default_rng(0)
    table = table_of(
        **{f"c{i}": rng.integers(0, 14, 9000).astype(str).astype(object) for i in range(80)}
    )
    train, fresh, holdout = dealt(table, [3000] * 3)
    frame = cheats.columns_copied(train, fresh, ["c5", "c41", "c77"])
    assert_serious(train, frame, holdout)
    details = measured("membership_attack", train, conform(frame, train), holdout)[1]
    assert set(details["column"].dropna()) == {"c5", "c41", "c77"}


@pytest.mark.slow
def test_a_few_copies_are_proven_against_a_small_holdout():
    """Ten members in a row can be luck. Ten matches, where no real row repeats, can't."""
    train, fresh, holdout = dealt(catalogue("bank"), [4000, 4000, 1000])
    assert_serious(train, cheats.pasted(fresh, plain_frame(train.frame)[:10]), holdout)


def test_the_everyday_case_of_three_copied_columns():
    train, synthetic, holdout = (
        pd.read_csv(CASES / "everyday" / f"columns_copied_{part}.csv")
        for part in ("train", "synthetic", "holdout")
    )
    result = evaluate(train, synthetic, holdout, target="y", metrics=["membership_attack"])
    assert result.exposure == "serious"
    named = result.details["membership_attack"]["column"].dropna()
    assert set(named) == {"income", "savings", "debt"}


@pytest.mark.parametrize(
    ("published", "exposure"), [("address", "serious"), ("number", "none"), (None, "none")]
)
def test_real_addresses_beside_fresh_rows_are_serious_and_row_numbers_are_not(published, exposure):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(900, 3)), columns=list("abc"))
    rows["number"] = np.arange(900)
    rows["address"] = [f"{rng.bytes(5).hex()}@example.org" for _ in rows.index]
    train, synthetic, holdout = rows[:300], rows[300:600].copy(), rows[600:]
    if published:
        synthetic[published] = train[published].to_numpy()
        synthetic["address"] = synthetic["address"].str.upper()
    kinds = {"number": "id", "address": "text"}
    assert evaluate(train, synthetic, holdout, columns=kinds, metrics=[]).exposure == exposure
    if published == "address":
        alone = evaluate(train, synthetic, columns=kinds, metrics=[])
        assert "in address, the values of 300" in alone.exposure_reason
        synthetic["address"] = rows["address"].drop(synthetic.index)[::2].to_numpy()
        assert evaluate(train, synthetic, holdout, columns=kinds, metrics=[]).exposure == "serious"

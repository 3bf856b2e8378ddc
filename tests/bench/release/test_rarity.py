"""No generator of a release is given a category or an extreme of fewer than five people."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from planted import shop

from synthboard import InputError
from synthboard.release.rare_values import without_rare_values
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load, load_frame

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=200)


def common(values, **settings):
    frame = pd.DataFrame({"v": values, "x": NOISE} | settings.pop("also", {}))
    dataset = load_frame(frame, DatasetConfig(**settings)).dataset
    return without_rare_values(dataset, np.random.default_rng(0)).dataset.main


def counts(values, **settings):
    return common(values, **settings).frame["v"].value_counts().to_dict()


def test_rare_categories_are_pooled_and_common_ones_keep_their_rows():
    values = ["a"] * 188 + ["b"] * 5 + ["c"] * 4 + ["d"] * 3
    assert counts(values) == {"a": 188, "(other)": 7, "b": 5}


def test_a_pool_that_would_be_rare_itself_joins_the_common_categories():
    assert counts(["a"] * 196 + ["c"] * 3 + ["d"]) == {"a": 200}


def test_people_are_counted_and_not_rows():
    people = {"patient": [0] * 20 + [1] * 20 + list(range(2, 162))}
    values = ["c"] * 20 + ["d"] * 20 + ["a"] * 160
    assert counts(values, also=people, group_by="patient") == {"a": 200}
    heights = np.append(np.linspace(900, 999, 40), np.arange(160))
    assert common(heights, also=people, group_by="patient").frame["v"].max() < 160


def test_one_persons_few_rows_count_once_in_a_table_that_is_not_grouped():
    ids = [f"P{n}" for n in [0] * 8 + list(range(1, 593))]
    frame = pd.DataFrame({"k": ids, "v": ["c"] * 8 + ["a"] * 592, "x": RNG.normal(size=600)})
    real = load_frame(frame, DatasetConfig()).dataset
    assert real.main.schema.group_by is None
    assert set(without_rare_values(real, RNG, ["k"]).dataset.main.frame["v"]) == {"a"}
    # Without an id, only rows that are equal throughout can be seen to be one person's.
    frame.loc[:7, "x"] = 0.5
    real = load_frame(frame.drop(columns="k"), DatasetConfig()).dataset
    assert set(without_rare_values(real, RNG).dataset.main.frame["v"]) == {"a"}


def test_a_rare_count_or_grade_joins_its_neighbour():
    assert counts([0] * 100 + [1] * 97 + [2, 2, 9]) == {0: 100, 1: 100}
    grades, order = ["low"] * 100 + ["mid"] * 99 + ["top"], {"v": ["low", "mid", "top"]}
    assert counts(grades, orders=order) == {"low": 100, "mid": 100}


def test_a_rare_code_among_many_becomes_a_gap():
    codes = [*np.repeat(range(100, 119), 10), *range(500, 510)]
    assert counts(codes, columns={"v": "categorical"}) == dict.fromkeys(range(100, 119), 10)


@pytest.mark.parametrize(
    "values",
    [
        RNG.lognormal(10, 1, 200).round(2),
        RNG.integers(-(10**6), 10**6, 200),
        RNG.integers(10**17, 2 * 10**17, 200),
        RNG.normal(size=200) * 1e-12,
        pd.array([*RNG.integers(10**6, size=150), *[None] * 50], "Int64"),
        pd.Timestamp("1990-01-01") + pd.to_timedelta(RNG.choice(20_000, 200, False), "D"),
    ],
)
def test_each_end_is_shared_by_five_people_and_is_none_of_their_own_values(values):
    real, new = (
        pd.Series(values),
        common(values, columns={} if values.dtype.kind == "M" else {"v": "numerical"}).frame["v"],
    )
    assert new.dtype.kind == real.dtype.kind and new.isna().equals(real.isna())
    for end in (new.min(), new.max()):
        assert 5 <= (new == end).sum() < 10 and not (real == end).any()
    inner = real.between(new.min(), new.max()).fillna(False)
    assert (new[inner] == real[inner]).all()


def test_an_end_that_five_people_share_stays():
    values = [0.0] * 50 + list(RNG.uniform(1, 9, 145)) + [5000.0] * 5
    assert common(values).frame["v"].tolist() == values


def test_a_column_that_too_few_people_have_is_not_modelled():
    values = [1.5, 2.5, 3.5] + [None] * 197
    assert common(values).schema.columns["v"] == "text"
    with pytest.raises(InputError, match="Too few people have a value in 'v'"):
        common(values, target="v")


def test_one_persons_link_to_a_lookup_is_not_kept(tmp_path):
    shop(tmp_path / "shop.db")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("INSERT INTO product VALUES (7, 'blend 7', 17.5)")
        database.execute("UPDATE orders SET product_id = 7 WHERE customer_id = 'C001'")
    real = load(DatasetConfig(path=str(tmp_path / "shop.db"))).dataset
    before, after = (
        each.tables["orders"].frame["product_id"]
        for each in (real, without_rare_values(real, RNG).dataset)
    )
    assert (before == 7).any() and set(after) == set(range(1, 7))
    assert after[before != 7].equals(before[before != 7])

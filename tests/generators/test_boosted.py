"""What boosted keeps of a table, and what it keeps to itself however many rows are drawn."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.spatial import KDTree
from scipy.stats import ks_2samp

from synthboard.generators.columns.levels import LevelColumn
from synthboard.generators.contract import checked_output
from synthboard.generators.trees.boosted import Boosted
from synthboard.generators.trees.cart import Cart
from synthboard.generators.trees.marginal import marginal_of
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset
from synthboard.tabular.dataset import Dataset, Split, plain_frame
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.people.counting import PeopleCounter

MANY = 200_000


def fitted(generator, table):
    generator.fit(plain_frame(table.frame), table.schema, 0)
    return generator


def drawn(values, numeric=True, least=5, seed=0):
    rng = np.random.default_rng(seed)
    column = LevelColumn.of(pd.Series(values), numeric)
    return marginal_of(column, PeopleCounter(min_people=least), rng).at(rng.random(MANY))[1]


def test_no_rare_category_is_drawn():
    sizes = {"a": 300, "b": 9, "c": 4, "d": 1, None: 2, "e": 100}
    values = np.repeat(list(sizes), list(sizes.values()))
    for seed in range(10):
        assert set(drawn(values, False, seed=seed)) == {"a", "b", "e"}
    assert drawn(values, False, least=1).nunique(dropna=False) == len(sizes)


def test_no_count_can_be_read_from_a_large_sample():
    values = np.repeat(np.arange(200), 50)
    errors = drawn(values, False).value_counts() * len(values) / MANY - 50
    assert 8.5 < errors.std() < 11.5


def test_the_extremes_change_nothing():
    rng = np.random.default_rng(0)
    pay = np.sort(rng.lognormal(8, 1, 2000).round(2))
    frame = pd.DataFrame({"pay": pay, "grade": np.log(pay) + rng.normal(size=2000)})
    richer = frame.assign(pay=np.append(pay[:-4], pay[-4:] * 1000).round(2))
    made, other = (
        fitted(Boosted(rounds=3), typed_table(f)).sample(4000, 0) for f in (frame, richer)
    )
    assert_frame_equal(made, other)
    assert drawn(pay).between(pay[4], pay[-5]).all()


def test_no_rare_number_attracts_draws():
    members, others = np.random.default_rng(0).lognormal(size=(2, 30_000))
    made = KDTree(drawn(members).to_numpy()[:, None])
    near = [made.query(values[:, None])[0] for values in (members, others)]
    assert ks_2samp(*near).statistic < 0.02
    assert near[0].min() > 0


def test_a_few_gaps_are_withheld_and_many_are_kept():
    values = np.random.default_rng(0).normal(size=1000)
    assert drawn(np.append(values, [np.nan] * 4)).notna().all()
    assert drawn(np.append(values, [np.nan] * 250)).isna().mean() == pytest.approx(0.2, abs=0.03)


def test_spikes_steps_and_voids_are_kept():
    rng = np.random.default_rng(0)
    tenths = np.append(rng.normal(10, 1, 3000), rng.normal(50, 1, 1000)).round(1)
    real = np.concatenate([tenths, [0] * 2000, [10.5] * 500, [10.123456]])
    made = drawn(real)
    assert ks_2samp(made, real).statistic < 0.025
    assert (made == 10.5).mean() == pytest.approx((real == 10.5).mean(), abs=0.006)
    assert made.between(15, 45).mean() < 0.004
    assert made.equals(made.round(1))


def test_columns_of_nothing_but_rare_values_come_out_empty():
    frame = pd.DataFrame({"n": range(6), "word": list("abcdef"), "same": "x"})
    table = typed_table(frame, {"n": "numerical"})
    made = fitted(Boosted(), table).sample(6, 0)
    checked_output(made, table, 6)
    assert made.isna().all().to_dict() == {"n": True, "word": True, "same": False}


def test_no_share_is_filled_with_impossible_rows():
    grade = np.random.default_rng(0).integers(12, size=3000)
    frame = pd.DataFrame({"grade": grade, "word": np.array([*"qwertyuiopas"])[grade]})
    made = fitted(Boosted(), typed_table(frame)).sample(3000, 0)
    assert len(made.merge(frame.drop_duplicates())) > 0.98 * len(made)


@pytest.mark.slow
def test_the_membership_attack_finds_little():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.exp(rng.normal(size=(8000, 3)) @ rng.random((3, 3))), columns=[*"abc"])
    train, holdout = typed_table(frame[:4000]), typed_table(frame[4000:])

    def auc(generator):
        made = Dataset.of(typed_table(fitted(generator, train).sample(4000, 0)))
        parts = Split(Dataset.of(train), Dataset.of(holdout))
        return score_dataset(parts, made, [request("membership_attack")])["membership_attack"][0]

    assert auc(Boosted()).value < 0.53 < 0.9 < auc(Cart()).value


def test_it_keeps_relations_one_row_at_a_time():
    x = np.random.default_rng(0).normal(size=300)
    generator = fitted(Boosted(rounds=20), typed_table(pd.DataFrame({"x": x, "y": -x})))
    made = pd.concat(generator.sample(1, seed) for seed in range(15))
    assert made["x"].corr(made["y"]) < -0.8


@pytest.mark.slow
def test_it_lies_nearer_its_training_rows_less_often_than_cart():
    rng = np.random.default_rng(0)
    train, holdout = rng.normal(size=(2, 1500, 4)) @ rng.normal(size=(4, 4))
    table = typed_table(pd.DataFrame(train, columns=list("abcd")))

    def risk(generator):
        made = fitted(generator, table).sample(6000, 0).to_numpy()
        return 2 * (KDTree(train).query(made)[0] < KDTree(holdout).query(made)[0]).mean() - 1

    assert risk(Boosted()) < 0.1 < risk(Cart())

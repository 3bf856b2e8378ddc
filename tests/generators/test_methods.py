"""What sets cart, arf, smote and boosted apart."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import ks_2samp, kstest, truncnorm
from sklearn.tree import DecisionTreeClassifier

from support import mixed_table
from synthboard.generators.smote import Smote
from synthboard.generators.trees.arf import Arf, _pruned, _truncated
from synthboard.generators.trees.boosted import Boosted
from synthboard.generators.trees.cart import Cart
from synthboard.tabular.dataset import plain
from synthboard.tabular.kinds.infer import typed_table


def fitted(generator, table):
    generator.fit(plain(table.frame), table.schema, 0)
    return generator


def test_cart_leaves_hold_min_leaf_rows_counting_repeats():
    frame = pd.DataFrame({"a": np.repeat(np.arange(12), 5), "b": np.repeat(np.arange(12), 5)})
    table = typed_table(frame, dict.fromkeys(frame, "numerical"))
    for min_leaf, least, most in [(5, 1, 1), (6, 2, 3), (60, 12, 12)]:
        made = fitted(Cart(min_leaf), table).sample(5000, 0)
        assert made.groupby("a")["b"].nunique().between(least, most).all()


def test_arf_prunes_leaves_with_few_real_rows():
    rng = np.random.default_rng(0)
    real, made = rng.random((2, 500, 3), np.float32)
    tree = DecisionTreeClassifier().fit(np.vstack([real, made]), np.repeat([1, 0], 500))
    assert pd.Series(tree.apply(real)).value_counts().min() == 1
    sizes = pd.Series(_pruned(tree, real, 5)).value_counts()
    assert sizes.min() >= 5
    assert len(sizes) > 30


def test_arf_draws_scipys_truncated_normal():
    mean, spread, low, high = np.array([[0.3], [0.2], [0.2], [0.8]]).repeat(5000, axis=1)
    share = _truncated(mean, spread, low, high, np.random.default_rng(0))
    assert kstest(0.2 + 0.6 * share, truncnorm(-0.5, 2.5, 0.3, 0.2).cdf).pvalue > 0.01


def test_arf_keeps_the_share_of_gaps():
    table = mixed_table()
    made = fitted(Arf(trees=5), table).sample(20_000, 0)
    assert (made.isna().mean() - table.frame.isna().mean()).abs().max() < 0.01


def test_smote_rows_lie_between_neighbours_of_one_class():
    frame = pd.DataFrame(
        {
            "x": [0.001, 1, 10, 11, 0.4, 0.6, 50],
            "y": [0.001, 1, 20, 21, 0.6, 0.4, 50],
            "label": list("aaaabbc"),
        }
    )
    table = typed_table(frame, {"x": "numerical", "y": "numerical"}, target="label")
    made = dict(list(fitted(Smote(neighbours=1), table).sample(2000, 0).groupby("label")))
    offsets = (made["a"]["y"] - made["a"]["x"]).round(2)
    assert set(offsets) == {0, 10}
    assert made["a"]["x"].nunique() > 500
    assert np.allclose(made["b"]["x"] + made["b"]["y"], 1, atol=0.002)
    assert (made["c"]["x"] == 50).all()


def test_boosted_keeps_each_histogram_but_not_rare_numbers():
    table = mixed_table()
    real, made = plain(table.frame), fitted(Boosted(rounds=5), table).sample(len(table), 0)
    for name in table.schema.categorical:
        assert made[name].value_counts().to_dict() == real[name].value_counts().to_dict()
    assert made.isna().sum().equals(real.isna().sum())
    assert ks_2samp(made["gappy"].dropna(), real["gappy"].dropna()).statistic < 0.01
    assert made["gappy"].dropna().isin(real["gappy"]).sum() == 2


def test_boosted_keeps_relations_one_row_at_a_time():
    x = np.random.default_rng(0).normal(size=300)
    generator = fitted(Boosted(rounds=20), typed_table(pd.DataFrame({"x": x, "y": -x})))
    made = pd.concat(generator.sample(1, seed) for seed in range(15))
    assert made["x"].corr(made["y"]) < -0.8


def test_boosted_lies_nearer_its_training_rows_less_often_than_cart():
    rng = np.random.default_rng(0)
    train, holdout = rng.normal(size=(2, 1500, 4)) @ rng.normal(size=(4, 4))
    table = typed_table(pd.DataFrame(train, columns=list("abcd")))

    def risk(generator):
        made = fitted(generator, table).sample(6000, 0).to_numpy()
        return 2 * (KDTree(train).query(made)[0] < KDTree(holdout).query(made)[0]).mean() - 1

    assert risk(Boosted()) < 0.1 < risk(Cart())

"""What sets cart, arf and smote apart."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest, norm, truncnorm
from sklearn.tree import DecisionTreeClassifier

from support import mixed_table
from synthboard.generators.columns.levels import LevelColumn
from synthboard.generators.smote import Smote
from synthboard.generators.trees.arf import Arf, _Leaves, _node_bounds, _prune, _truncated_normal
from synthboard.generators.trees.cart import Cart
from synthboard.generators.trees.smoothing import bandwidth, smooth_by_density, smooth_by_spline
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.infer import typed_table


def fitted(generator, table):
    generator.fit(plain_frame(table.frame), table.schema, 0)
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
    sizes = pd.Series(_prune(tree, real, 5)).value_counts()
    assert sizes.min() >= 5
    assert len(sizes) > 30


def test_arf_draws_scipys_truncated_normal():
    mean, spread, low, high = np.array([[0.3], [0.2], [0.2], [0.8]]).repeat(5000, axis=1)
    share = _truncated_normal(mean, spread, low, high, np.random.default_rng(0))
    assert kstest(0.2 + 0.6 * share, truncnorm(-0.5, 2.5, 0.3, 0.2).cdf).pvalue > 0.01


def test_arf_truncates_at_the_splits_and_not_at_the_leafs_own_rows():
    column = LevelColumn.of(pd.Series([0.001, 1, 2, 3, 7, 8, 9, 10], name="x"), numeric=True)
    real = column.levels[:, None].astype(np.float32)
    tree = DecisionTreeClassifier().fit(real, [0] * 4 + [1] * 4)
    leaves = _Leaves([tree.apply(real)], [_node_bounds(tree)])
    made = leaves.values(column, 0, np.zeros(20_000, np.intp), np.random.default_rng(0))
    # The first leaf's rows end at 3, and the split is at 5.
    mean, spread = np.mean([0.001, 1, 2, 3]), np.std([0.001, 1, 2, 3], ddof=1)
    expected = truncnorm((0.001 - mean) / spread, (5 - mean) / spread, mean, spread)
    assert kstest(made, expected.cdf).pvalue > 0.01
    assert 4.5 < made.max() <= 5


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
    assert "c" not in made


def test_smote_copies_no_row_where_all_are_alone_in_their_class():
    frame = pd.DataFrame({"x": [0.123456, 1, 2], "label": list("abc")})
    made = fitted(Smote(), typed_table(frame, {"x": "numerical"}, "label")).sample(200, 0)
    assert not made["x"].isin(frame["x"]).any()


def skewed(count):
    return np.exp(norm.ppf(np.arange(1, count + 1) * 0.6180339887498949 % 1))


@pytest.mark.parametrize(("count", "in_r"), [(100, 0.2448), (1000, 0.1176), (20_000, 0.0502)])
def test_the_bandwidth_is_that_of_rs_bw_sj(count, in_r):
    assert bandwidth(skewed(count)) == pytest.approx(in_r, rel=0.01)


@pytest.mark.parametrize(("count", "in_r"), [(1000, 0.006773), (20_000, 0.011794)])
def test_the_spline_moves_numbers_as_far_as_rs_smooth_spline(count, in_r):
    numbers = skewed(count)
    assert np.abs(smooth_by_spline(numbers, None) - numbers).mean() == pytest.approx(in_r, rel=0.01)


def test_density_smoothing_spares_a_dominant_value_and_a_top_code():
    numbers = np.concatenate([np.zeros(800), skewed(100), np.full(20, 99)])
    moved = smooth_by_density(numbers, np.random.default_rng(0)) != numbers
    assert list(moved) == [False] * 800 + [True] * 100 + [False] * 20


@pytest.mark.parametrize("smoothing", ["density", "spline"])
def test_cart_smooths_numbers_and_keeps_types_gaps_and_relations(smoothing):
    table = mixed_table()
    real, generator = plain_frame(table.frame), fitted(Cart(smoothing=smoothing), table)
    made = generator.sample(3000, 0)
    assert made.dtypes.equals(real.dtypes)
    assert made["gappy"].dropna().isin(real["gappy"]).mean() < 0.1
    assert (made.isna().mean() - real.isna().mean()).abs().max() < 0.04
    assert all(len(generator.sample(rows, 0)) == rows for rows in range(1, 9))
    line = typed_table(pd.DataFrame({"x": skewed(500), "y": -skewed(500)}))
    made = fitted(Cart(smoothing=smoothing), line).sample(500, 0)
    assert made["x"].corr(made["y"], "spearman") < -0.9

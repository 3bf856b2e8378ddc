import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, spearmanr

from support import CASES
from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.dataset import Dataset, DatasetSource
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import carve, size_warnings, split

HOLDOUT, THIRDS, PUBLISHED = SplitConfig(), SplitConfig(1 / 3, 1 / 3), SplitConfig(0.1, fixed=True)


def numbered(target, kind="categorical"):
    frame = pd.DataFrame({"row": range(len(target)), "y": target})
    return DatasetSource(Dataset.of(typed_table(frame, {"row": "numerical", "y": kind}, "y")))


def rows(dataset):
    return dataset.main.frame["row"].tolist()


def case(name, **settings):
    return load(DatasetConfig(path=str(CASES / f"{name}.csv"), target="label", **settings))


@given(st.lists(st.sampled_from(["a", "a", "b", "c", None]), min_size=30), st.integers(0, 99))
def test_parts_share_out_the_rows_and_each_class(labels, seed):
    parts = split(numbered(labels), THIRDS, seed)
    assert sorted(rows(parts.train) + rows(parts.holdout) + rows(parts.fresh)) == [
        *range(len(labels))
    ]
    for part in vars(parts).values():
        for label in "abc":
            expected = labels.count(label) * len(part) / len(labels)
            assert abs((part.main.frame["y"] == label).sum() - expected) < 2


def test_a_numeric_target_is_stratified_by_decile():
    holdout = split(numbered(np.arange(1000) + 0.5, "numerical"), HOLDOUT, 0).holdout
    assert np.bincount(np.array(rows(holdout)) // 100).tolist() == [20] * 10


def test_every_row_is_as_likely_to_be_held_out():
    source = numbered(["rare"] + ["a"] * 7 + ["b"] * 22)
    held = [row for seed in range(300) for row in rows(split(source, HOLDOUT, seed).holdout)]
    assert chisquare(np.bincount(held)).pvalue > 0.01


def test_the_seed_decides_and_the_order_says_nothing():
    source = numbered(["a"] * 1000 + ["b"] * 1000)
    first, again, other = (rows(split(source, HOLDOUT, seed).train) for seed in (0, 0, 1))
    assert first == again
    assert set(first) != set(other)
    assert abs(spearmanr(first, range(len(first))).statistic) < 0.1


def test_few_rows():
    with pytest.raises(InputError, match="Too few rows"):
        split(case("rows_5"), HOLDOUT, 0)
    assert "noisy" in size_warnings(split(case("rows_60"), HOLDOUT, 0))[0]
    assert size_warnings(split(numbered(["a"] * 300), HOLDOUT, 0)) == []
    assert len(split(case("singleton_class"), THIRDS, 0).fresh) == 40


@pytest.mark.parametrize(
    "config", [SplitConfig(0), SplitConfig(0.5, 0.5), SplitConfig(0.1, 0.1, True)]
)
def test_bad_shares(config):
    with pytest.raises(InputError, match="split"):
        split(case("control"), config, 0)


def test_carve_leaves_neither_side_empty():
    dataset = numbered(["a", "b"] * 50).dataset
    rest, part = carve(dataset, 0.1, 0)
    assert sorted(rows(rest) + rows(part)) == [*range(100)]
    assert part.main.frame["y"].value_counts().tolist() == [5, 5]
    assert [len(side) for side in carve(dataset, 0.001, 0)] == [99, 1]


def test_max_rows_is_a_fixed_sample_of_the_whole_file():
    first, again = (case("id_columns", max_rows=40).dataset.main.frame for _ in range(2))
    assert first.equals(again)
    assert len(first) == 40
    assert first["row_id"].max() > 1100


def test_the_published_split_is_the_papers_shuffle():
    order = np.arange(105)
    np.random.seed(1234)
    np.random.shuffle(order)
    for seed in (0, 1):
        parts = split(numbered(["a"] * 105), PUBLISHED, seed)
        assert (rows(parts.train), rows(parts.holdout)) == (list(order[:94]), list(order[94:]))

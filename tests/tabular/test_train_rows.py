from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import CASES
from synthboard.common.errors import InputError
from synthboard.planning.identity.dataset import dataset_version, split_key
from synthboard.tabular.config import DatasetConfig, SplitConfig, TableConfig
from synthboard.tabular.dataset import Dataset, DatasetSource
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import split

FRAME = pd.DataFrame({"row": range(300), "y": ["rare"] * 30 + ["a"] * 90 + ["b"] * 180})
NUMBERED = DatasetSource(
    Dataset.of(typed_table(FRAME, {"row": "numerical", "y": "categorical"}, "y"))
)
VISITS = DatasetConfig(path=str(CASES / "everyday" / "visits.csv"), target="outcome")
SPLITS = [SplitConfig(), SplitConfig(1 / 3, 1 / 3), SplitConfig(0.1, fixed=True)]


def growing(source, config, counts, seed=0):
    return [split(source, replace(config, train_rows=count), seed) for count in (*counts, None)]


@given(st.sampled_from(SPLITS), st.sets(st.integers(5, 100), max_size=3), st.integers(0, 99))
def test_training_sets_are_nested_and_stratified_under_one_holdout(config, counts, seed):
    splits = growing(NUMBERED, config, sorted(counts), seed)
    assert len({dataset_digest(each.holdout) for each in splits}) == 1
    frames = [each.train.main.frame for each in splits]
    assert list(map(len, frames[:-1])) == sorted(counts)
    for small, large in pairwise(frames):
        assert set(small["row"]) <= set(large["row"])
        for label, share in frames[-1]["y"].value_counts(normalize=True).items():
            assert abs((small["y"] == label).sum() - share * len(small)) < 2


def test_fresh_rows_shrink_with_the_training_rows():
    assert len(split(NUMBERED, SplitConfig(1 / 3, 1 / 3, train_rows=40), 0).fresh) == 40


def test_all_training_rows_are_the_usual_split_and_reuse_its_fits():
    every, unset = growing(NUMBERED, SplitConfig(), [240])
    assert split_key(every) == split_key(unset)


def test_the_published_split_stays_one_split():
    config = SplitConfig(0.1, fixed=True, train_rows=50)
    assert split_key(split(NUMBERED, config, 0)) == split_key(split(NUMBERED, config, 1))


def test_people_are_kept_whole():
    *smaller, whole = (s.train.main.frame for s in growing(load(VISITS), SplitConfig(), [60, 200]))
    visits = whole["patient"].value_counts()
    for count, frame in zip([60, 200], smaller, strict=True):
        assert count - visits.max() < len(frame) <= count
        assert all(visits[who] == n for who, n in frame["patient"].value_counts().items())
    assert set(smaller[0]["patient"]) < set(smaller[1]["patient"])


def test_an_entity_brings_its_children(tmp_path):
    pd.DataFrame({"id": range(50), "age": range(50)}).to_csv(tmp_path / "p.csv", index=False)
    pd.DataFrame({"who": [*range(50)] * 3, "x": range(150)}).to_csv(tmp_path / "c.csv", index=False)
    tables = {
        "people": TableConfig(path=str(tmp_path / "p.csv"), primary_key="id"),
        "orders": TableConfig(path=str(tmp_path / "c.csv"), foreign_keys={"who": "people"}),
    }
    train = split(load(DatasetConfig(tables=tables)), SplitConfig(train_rows=12), 0).train
    assert len(train) == 12
    assert sorted(train.tables["orders"].frame["who"]) == sorted([*train.main.frame["id"]] * 3)


@pytest.mark.parametrize("count", [-1, 0, 4, 241])
def test_a_count_that_the_split_lacks_is_refused(count):
    with pytest.raises(InputError, match="from 5 to 240"):
        split(NUMBERED, SplitConfig(train_rows=count), 0)


def test_one_person_is_too_few():
    with pytest.raises(InputError, match="people are kept whole"):
        split(load(VISITS), SplitConfig(train_rows=5), 0)


def test_a_dataset_keeps_the_version_that_stored_studies_have_for_it():
    source = load(DatasetConfig(path=str(CASES / "control.csv"), target="label"))
    assert dataset_version(source, SplitConfig()) == "33c695bf30b2b7131493db84"
    assert dataset_version(source, SplitConfig(train_rows=50)) != "33c695bf30b2b7131493db84"

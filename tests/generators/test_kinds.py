"""Orders, constraints and keys of several columns, as they reach the generators."""

import numpy as np
import pandas as pd
import pytest

from support import CASES
from synthboard.common.errors import ShareableError
from synthboard.generators.columns.levels import as_columns
from synthboard.generators.model import Model
from synthboard.generators.references import Independent
from synthboard.generators.sdv.models import GaussianCopula
from synthboard.generators.unique_keys import with_unique_key
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.loading import load, load_frame

EVERYDAY = CASES / "everyday"
LIKERT = pd.read_csv(EVERYDAY / "likert.csv")
QUESTIONS = ["q0", "q1", "q2", "q3"]
WORDS = ["never", "rarely", "at times", "often", "always"]


def sampled(frame, **settings):
    dataset = load_frame(frame, DatasetConfig(**settings)).dataset
    return plain_frame(Model(GaussianCopula, dataset, 0).sample(len(frame), 0).main.frame)


def mean_spearman(frame):
    return frame[QUESTIONS].corr("spearman").to_numpy()[np.triu_indices(4, 1)].mean()


@pytest.mark.slow
def test_ordered_categories_keep_their_correlation_as_in_sdv_itself():
    from sdv.metadata import Metadata
    from sdv.single_table import GaussianCopulaSynthesizer

    own = GaussianCopulaSynthesizer(Metadata.load_from_json(EVERYDAY / "likert.json"))
    own.fit({"t": LIKERT})
    least = mean_spearman(own.sample(len(LIKERT))["t"]) - 0.03
    assert least > 0.55
    assert mean_spearman(sampled(LIKERT)) > least
    worded = {q: pd.Categorical.from_codes(LIKERT[q] - 1, WORDS, ordered=True) for q in QUESTIONS}
    made = sampled(LIKERT.assign(**worded))
    assert mean_spearman(made[QUESTIONS].map(WORDS.index)) > least


def test_levels_ascend_in_a_columns_order():
    frame = pd.DataFrame({"a": ["often", None, "never", "always"], "b": ["y", "x", "y", "x"]})
    table = load_frame(frame, DatasetConfig(orders={"a": WORDS})).dataset.main
    ordered, other = as_columns(plain_frame(table.frame), table.schema)
    assert (ordered.ordered, other.ordered) == (True, False)
    assert ordered.values[1:].tolist() == ["never", "often", "always"]
    assert ordered.levels.tolist() == [2, 0, 1, 3]


@pytest.mark.slow
@pytest.mark.parametrize(("dtype", "strategy"), [(int, "one_hot"), (bool, "categorical")])
def test_one_hot_columns_and_ratings_take_constraints(dtype, strategy):
    rows = LIKERT[:200]
    hot = pd.get_dummies(rows["q0"].clip(2, 4), prefix="is", dtype=dtype)
    frame = hot.assign(low=rows[QUESTIONS].min(axis=1), high=rows[QUESTIONS].max(axis=1))
    constraints = [
        {"type": "OneHotEncoding", "column_names": list(hot), "learning_strategy": strategy},
        {"type": "Inequality", "low_column_name": "low", "high_column_name": "high"},
    ]
    made = sampled(frame, constraints=constraints)
    assert made.dtypes.equals(frame.dtypes)
    assert (made[list(hot)].sum(axis=1) == 1).all()
    assert (made["low"] <= made["high"]).all()


@pytest.mark.slow
def test_a_broken_constraint_names_the_users_columns_and_shares_no_value():
    frame = pd.DataFrame({"paid": [1.25, 987.5, 3.5], "owed": [2.5, 3.25, 4.5]})
    broken = {"type": "Inequality", "low_column_name": "paid", "high_column_name": "owed"}
    with pytest.raises(ShareableError, match=r"paid +owed\n.*987\.5") as caught:
        sampled(frame, constraints=[broken])
    assert "'paid', 'owed'" in caught.value.shared
    assert "987" not in caught.value.shared


def test_sampled_rows_keep_a_key_of_two_columns_unique():
    real = load(DatasetConfig(path=str(EVERYDAY / "composite_key.sqlite"), target="y")).dataset
    items = Model(Independent, real, 0).sample(600, 0).tables["items"].frame
    assert len(items) > 1400
    assert not items.duplicated(["oid", "pid"]).any()
    assert items["pid"].isin(real.tables["products"].frame["pid"]).all()

    crowded = pd.DataFrame({"oid": 1, "pid": [1] * 12, "qty": 2.5})
    kept = with_unique_key(crowded, real, "items", np.random.default_rng(0))
    assert sorted(kept["pid"]) == list(range(1, 9))

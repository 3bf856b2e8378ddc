"""A holdout from another time is no control group, and a random one is never taken for such."""

import numpy as np
import pandas as pd
import pytest
from attacked import catalogue, dealt, shift_of, table_of

from support import adult, data_file
from synthboard import evaluate
from synthboard.metrics.score import NO_RANDOM_HOLDOUT
from synthboard.tabular.dataset import Dataset, Split


@pytest.fixture(scope="module")
def years():
    """Training rows, other rows of the same years, and a holdout from the next year."""
    rows = pd.read_csv(data_file("beijing/PRSA_data_2010.1.1-2014.12.31.csv"), index_col="No")
    rows = rows.dropna().sample(frac=1, random_state=0)
    earlier = rows[rows["year"] < 2014]
    return earlier[:600], earlier[600:1200], rows[rows["year"] == 2014][:300]


def test_real_rows_are_untested_against_a_later_year_and_still_predict(years):
    result = evaluate(*years, target="pm2.5")
    scores = result.scores
    assert result.exposure == "untested"
    assert "differs from the training rows in year" in result.exposure_reason
    assert "exact copies of 0 of the 600 training rows" in result.exposure_reason
    misled = ["detection", "multivariate_similarity", "copy_risk", "membership_attack", "leak"]
    assert scores.loc[misled, "note"].str.startswith(NO_RANDOM_HOLDOUT).all()
    assert (scores.loc[misled, "status"] == "not_applicable").all()
    assert scores.loc["prediction", "score"] > 0.8
    assert result.composite("fidelity_only") > 0.95
    assert result.composite("balanced") is None


@pytest.mark.parametrize("copies", [600, 30])
def test_a_later_year_is_no_way_out_for_a_copier(years, copies):
    train, fresh, later = years
    result = evaluate(train, pd.concat([train[:copies], fresh[copies:]]), later, metrics=[])
    assert result.exposure == "serious"
    assert result.exposure_reason.startswith(f"Exact copies of {copies} ")
    assert result.composite("balanced") is None


def shift_between(train, holdout):
    return shift_of(Split(Dataset.of(train), Dataset.of(holdout)))


def test_a_shift_that_no_single_column_shows_is_noticed():
    x, noise = np.random.default_rng(0).normal(size=(2, 2, 400))
    train, holdout = (
        table_of(x=x[i], y=sign * x[i] + noise[i] / 3) for i, sign in [(0, 1), (1, -1)]
    )
    assert "resemble each other" in shift_between(train, holdout)


def test_adults_published_test_file_is_not_shifted():
    assert shift_between(adult(), adult("adult.test")) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["adult", "wine_quality", "randhie"])
def test_random_splits_are_not_shifted(name):
    for seed in range(10):
        assert shift_between(*dealt(catalogue(name), [800, 200], seed)) is None


def test_people_with_many_rows_are_no_likelier_to_be_compared(monkeypatch):
    """Only the larger side is sampled, so any such favour would look like a shift."""
    monkeypatch.setattr("synthboard.metrics.tools.shift.MAX_PEOPLE_A_SIDE", 200)
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(1200), rng.choice([1, 10], 1200))
    rows = pd.DataFrame({"person": person, "x": rng.normal(size=len(person))})
    train, holdout = rows[person < 1000], rows[person >= 1000]
    for held_out, applies in ((holdout, True), (holdout.drop_duplicates("person"), False)):
        result = evaluate(train, train[["x"]], held_out, group_by="person", metrics=["copy_risk"])
        assert (result.scores.loc["copy_risk", "status"] == "ok") == applies

import json

import numpy as np
import pandas as pd
import pytest

from support import CASES
from synthboard.report.profile import distribution, profile
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.loading import load_frame

NAMED = pd.read_csv(CASES / "everyday" / "named_visits.csv")


def profile_of_a_copy(frame, **settings):
    real = load_frame(frame, DatasetConfig(**settings)).dataset
    return profile(real, Dataset.of(real.main.modelled()), lambda metric: None)["tables"][0]


@pytest.mark.parametrize("people", [3, 60])
def test_a_name_is_no_label_even_where_nobody_was_grouped(people):
    pairs = [["name", "bp"], ["name", "diagnosis"]]
    table = profile_of_a_copy(
        NAMED[: 20 * people], group_by=False, key_pairs=pairs, columns={"salary": "numerical"}
    )
    assert "Person" not in json.dumps(table)
    assert table["fields"][0]["chart"]["labels"][0] == "(withheld 1)"
    boxes, grid = (pair["chart"] for pair in table["pairs"])
    assert boxes["labels"] == grid["x"]["labels"] == ["(other)"]


def test_the_many_rows_of_one_person_fill_no_cell():
    frame = NAMED.assign(high=NAMED["bp"] > NAMED["bp"].median())
    alone = frame["name"] == "Person 00"
    frame.loc[alone, ["diagnosis", "salary"]] = "rare", np.nan
    table = profile_of_a_copy(frame, key_pairs=[["diagnosis", "high"], ["diagnosis", "bp"]])
    assert "rare" not in json.dumps(table)
    salary = table["fields"][2]
    assert salary["missing"][0] == "< 5 people"
    assert "(missing)" not in salary["chart"]["labels"]
    assert min(salary["chart"]["real"]) >= 5 / 60 - 1e-4
    cloud = table["components"]
    assert all(share == 0 or share > 4 / 60 for share in cloud["synthetic"]["shares"])


def test_public_categories_are_shown():
    frame = pd.DataFrame({"city": ["Zabrowski Falls", "Bad Quistgaard"] * 10})
    table = profile_of_a_copy(frame, public={"city": ["Zabrowski Falls"]})
    assert table["fields"][0]["chart"]["labels"] == ["(withheld 1)", "Zabrowski Falls"]


@pytest.mark.parametrize("heading", ["resident", "k"])
def test_a_few_surnames_are_no_labels(heading):
    names = ["Quistgaard", "Zabrowski", "Okonkwo", "Vandersloot", "Larrabee"]
    frame = pd.DataFrame({heading: names * 40, "sex": ["Male", "Female"] * 100, "bp": range(200)})
    shown = json.dumps(profile_of_a_copy(frame, key_pairs=[[heading, "bp"]]))
    assert [word for word in [*names, "Male"] if word in shown] == ["Male"]


@pytest.mark.parametrize("heading", ["k", "city"])
def test_names_in_small_letters_are_no_labels_unless_the_dataset_is_published(heading):
    frame = pd.DataFrame({heading: ["quistgaard", "zabrowski"] * 20})
    assert profile_of_a_copy(frame)["fields"][0]["chart"]["labels"][0] == "(withheld 1)"
    real = load_frame(frame, DatasetConfig()).dataset
    assert "quistgaard" in distribution(real, real, heading, published=True)["labels"]

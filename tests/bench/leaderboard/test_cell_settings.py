import pandas as pd
import pytest
from studies import cell

from synthboard.common.labels import Label
from synthboard.leaderboard.cell_settings import setting_columns
from synthboard.store.records import FitDetails, Generation


def made(label, dataset="d", details=None, split=None, tune=0, **generator):
    config = {
        "dataset": {"max_rows": None, "orders": {"grade": ["planted"]}},
        "split": {"holdout": 0.2, "train_rows": None} | (split or {}),
        "generator": {"_target_": label[0]} | generator,
        "rows": None,
        "tune": {"trials": tune},
    }
    return cell(
        label,
        dataset,
        config=config,
        generation=Generation(800, details=FitDetails(**details or {})),
    )


@pytest.mark.parametrize(
    ("label", "name", "settings"),
    [
        ("cart", "cart", {}),
        ("data (1)", "data (1)", {}),
        ("data (1)(split=thirds)", "data (1)", {"split": "thirds"}),
        ("a(dims=[1,2], note=x, y (z))", "a", {"dims": "[1,2]", "note": "x, y (z)"}),
    ],
)
def test_a_label_is_a_name_and_its_settings(label, name, settings):
    assert vars(Label.parse(label)) == {"name": name, "overrides": settings}


def test_a_default_stands_beside_the_values_that_were_swept():
    cells = [made("a", leaf=10, depth=3), made("a(leaf=50)", leaf=50, depth=3), made("b", k=1)]
    assert setting_columns(cells).to_csv(index=False).split() == [
        "generator.leaf",
        "10",
        "50",
        '""',
    ]


def test_variants_in_files_differ_by_their_settings_but_give_away_no_token():
    cells = [
        made("a", smooth=True, dims=[8, 8], token="Xk-91"),
        made("a_plain", smooth=False, dims=[8], token="Zq-17"),
    ]
    assert setting_columns(cells).to_dict("list") == {
        "generator.dims": ["[8,8]", "[8]"],
        "generator.smooth": ["true", "false"],
    }


def test_unset_training_rows_are_all_that_there_are():
    cells = [made("a"), made("a", "d(split.train_rows=100)", split={"train_rows": 100})]
    assert setting_columns(cells).to_dict("list") == {"split.train_rows": [800, 100]}


def test_tuned_values_are_those_that_took_effect():
    searched = {"leaf": 10, "_search_": {"leaf": {}}, "tune": 5}
    cells = [
        made("a(leaf=50)", leaf=50),
        made("a(tune.trials=5)", details={"tuned": {"leaf": 31}}, **searched),
        made("a(tune.trials=5)", details={"tuned": {}}, **searched),
    ]
    columns = setting_columns(cells)
    assert list(columns["generator.leaf"]) == [50, 31, 10]
    assert list(columns["tuned.leaf"]) == [pd.NA, 31, 10]
    assert list(columns["tune.trials"]) == [0, 5, 5]


def test_only_a_claimed_epsilon_is_reported():
    spent = {"epsilon": 1.0, "epsilon_spent": 0.99}
    cells = [made("a(epsilon=1)", details=spent, epsilon=1), made("a(epsilon=2)", epsilon=2)]
    columns = setting_columns(cells).fillna(0).to_dict("list")
    assert columns == {"generator.epsilon": [1, 2], "epsilon": [1, 0], "epsilon_spent": [0.99, 0]}


def test_a_datasets_lists_are_no_columns():
    assert setting_columns([made("a", "d(orders.grade=[x])"), made("a")]).shape == (2, 0)

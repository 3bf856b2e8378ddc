from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from rule_cases import FOLDER, IMPOSSIBLE

from synthboard.generators.keep_rules import keeping_rules
from synthboard.generators.model import fit_and_sample
from synthboard.generators.references import Copy, Independent, Uniform
from synthboard.generators.trees.boosted import Boosted
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Relationship
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load, load_frame

DAY = pd.Timedelta(1, "D")
QUICK_BOOSTED = partial(Boosted, rounds=20, bins=16, target_models=1)


def case(name, **settings):
    return load(DatasetConfig(path=str(FOLDER / f"{name}.csv"), **settings)).dataset


def loaded(columns, **settings):
    return load_frame(
        pd.DataFrame(columns), DatasetConfig(**{"group_by": False} | settings)
    ).dataset


def kept(make, dataset, seed=0):
    return fit_and_sample(partial(keeping_rules, make), dataset, seed).samples


@pytest.mark.parametrize("make", [Independent, Uniform])
@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_even_columns_drawn_apart_come_to_obey_each_case(name, make):
    real, impossible = case(name), IMPOSSIBLE[name]
    plain = fit_and_sample(make, real, 0).samples
    assert impossible(real.main.frame, plain.main.frame).mean() > 0.4
    allowed = 0.03 if name in ("ward_gps", "lab_long") else 0
    assert impossible(real.main.frame, kept(make, real).main.frame).mean() <= allowed


def test_a_seed_gives_one_sample():
    real = case("office_hours")
    first, again, other = (kept(Independent, real, seed).main.frame for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_a_table_without_rules_is_sampled_as_ever():
    real = case("float_noise")
    plain = fit_and_sample(Independent, real, 0).samples
    pd.testing.assert_frame_equal(kept(Independent, real).main.frame, plain.main.frame)


def test_a_derived_column_still_predicts_the_others():
    rng = np.random.default_rng(0)
    day = pd.Series(pd.Timestamp("2020-01-01") + rng.integers(3000, size=900) * DAY)
    riders = rng.normal(100, 30, 900) + 60 * (day.dt.dayofweek > 4)
    real = loaded({"day": day, "weekday": day.dt.day_name(), "riders": riders})
    new = kept(QUICK_BOOSTED, real).main.frame
    assert (new["day"].dt.day_name() == new["weekday"]).all()
    means = new.groupby(new["day"].dt.dayofweek > 4)["riders"].mean()
    assert means[True] - means[False] > 40


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_boosted_keeps_the_length_of_a_stay_and_what_it_depends_on(zone):
    rng, rows = np.random.default_rng(0), 900
    admitted = pd.Timestamp("2019-01-01", tz=zone) + DAY * pd.Series(rng.integers(1500, size=rows))
    grave = rng.random(rows) < 0.3
    discharged = admitted + DAY * (rng.integers(1, 5, rows) + 9 * grave)
    discharged[0] = admitted[0] - 300 * DAY
    discharged = discharged.mask(rng.random(rows) < 0.1)
    columns = {"billed": discharged + DAY * rng.integers(0, 30, rows), "discharged": discharged}
    new = kept(QUICK_BOOSTED, loaded(columns | {"admitted": admitted, "grave": grave})).main.frame
    days = ((new["discharged"] - new["admitted"]) / DAY).dropna()
    assert len(days) / len(new) == pytest.approx(discharged.notna().mean(), abs=0.04)
    assert days.between(1, 13).all() and (days % 1 == 0).all()
    grave = new["grave"][days.index].astype(bool)
    assert days[grave].mean() - days[~grave].mean() > 7
    assert not (new["billed"] < new["discharged"]).any()


@pytest.mark.parametrize("grouped", [False, True])
def test_no_combination_of_fewer_than_five_people_is_published(grouped):
    rng = np.random.default_rng(0)
    towns, rare = rng.integers(20, size=600), 30 if grouped else 4
    towns[:rare] = 99
    person = np.where(towns == 99, np.arange(600) % 4, np.arange(600))
    columns = {"town": [f"t{t}" for t in towns], "state": [f"s{t // 3}" for t in towns]}
    columns |= {"x": rng.normal(size=600), "person": [f"p{p}" for p in person]}
    real = loaded(columns, group_by="person" if grouped else False)
    new = kept(Independent, real).main.frame
    assert new["town"].nunique() == 20 and "s33" not in set(new["state"])


class Private(Independent):
    epsilon = 1.0

    def fit(self, data, schema, seed):
        Private.columns = list(data)
        super().fit(data, schema, seed)


class TellsAfterFitting(Private):
    epsilon = None

    def fit(self, data, schema, seed):
        super().fit(data, schema, seed)
        self.details = {"epsilon": 1.0}


@pytest.mark.parametrize("make", [Private, TellsAfterFitting])
def test_under_an_epsilon_only_declared_rules_are_kept(make):
    real = case("date_gap")
    plain = fit_and_sample(make, real, 0).samples
    pd.testing.assert_frame_equal(kept(make, real).main.frame, plain.main.frame)
    assert Private.columns == ["onset", "admitted", "sex"]
    new = kept(make, case("sum_rate", rules={"add": ["total = net + tax"]})).main.frame
    assert np.allclose(new["net"] + new["tax"], new["total"])
    assert not np.allclose(new["net"] / 5, new["tax"], atol=1)


def test_declared_constraints_are_kept():
    rng = np.random.default_rng(0)
    low, high = np.sort(rng.choice(400, (2, 15), replace=False) * 5.0, axis=0)
    order = {"type": "Inequality", "low_column_name": "low", "high_column_name": "high"}
    steps = {"type": "FixedIncrements", "column_name": "low", "increment_value": 5}
    real = loaded({"low": low + 0.0, "high": high + 0.5}, constraints=[order, steps])
    new = kept(Uniform, real).main.frame
    assert (new["low"] <= new["high"]).all() and (new["low"] % 5 == 0).all()


class ShuffledCopy(Copy):
    def _alter(self, rows, schema, rng):
        return rows.assign(**{name: rng.permutation(rows[name]) for name in schema.numeric})


@pytest.mark.parametrize("make", [Independent, ShuffledCopy])
def test_related_tables_keep_their_rules_and_links(make):
    orders = case("sum_rate").main.frame.assign(shop=np.arange(500) % 50)
    shops = pd.DataFrame({"id": np.arange(50), "size": np.arange(50) / 2})
    parent = typed_table(shops, {"id": "id"})
    tables = {
        "shops": replace(parent, primary_key="id"),
        "orders": typed_table(orders, {"shop": "id"}),
    }
    new = kept(make, Dataset(tables, (Relationship("shops", "orders", "shop"),), "shops")).tables
    assert not IMPOSSIBLE["sum_rate"](orders, new["orders"].frame).any()
    assert new["orders"].frame["shop"].isin(new["shops"].frame["id"]).all()

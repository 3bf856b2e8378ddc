from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import CASES
from synthboard.generators.model import Model
from synthboard.generators.references import Copy, Independent
from synthboard.generators.sdv.hma import Hma
from synthboard.generators.sdv.models import GaussianCopula
from synthboard.generators.trees.cart import Cart
from synthboard.tabular.dataset import Dataset, Relationship
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.related.entities import take_entities


def keyed(frame, primary_key, *foreign_keys):
    kinds = dict.fromkeys([primary_key, *foreign_keys], "id")
    return replace(typed_table(frame, kinds), primary_key=primary_key)


def shops(count):
    tables = {
        "shops": keyed(pd.read_csv(CASES / "hma_shops.csv"), "shop_id"),
        "orders": keyed(pd.read_csv(CASES / "hma_orders.csv"), "order_id", "shop_id"),
    }
    whole = Dataset(tables, (Relationship("shops", "orders", "shop_id"),), "shops")
    return take_entities(whole, np.arange(count))


def three_levels(count=200):
    """Shops, orders and lines, with a lookup table and a second, optional link to the shops."""
    two, rng = shops(count), np.random.default_rng(0)
    orders = two.tables["orders"].frame
    orders = orders.loc[orders.index.repeat(rng.poisson(2, len(orders)))]
    lines = pd.DataFrame(
        {
            "line_id": range(len(orders)),
            "order_id": orders["order_id"].to_numpy(),
            "shop_id": orders["shop_id"].astype("Int64").mask(rng.random(len(orders)) < 0.2).array,
            "sku": rng.choice(["a", "b", "c"], len(orders)),
            "price": rng.gamma(2, 5, len(orders)).round(2),
        }
    )
    tables = {
        "products": keyed(pd.DataFrame({"sku": list("abc"), "kg": [0.5, 1.5, 2.5]}), "sku"),
        **two.tables,
        "lines": keyed(lines, "line_id", "order_id", "shop_id", "sku"),
    }
    links = [("orders", "order_id"), ("shops", "shop_id"), ("products", "sku")]
    more = tuple(Relationship(parent, "lines", key) for parent, key in links)
    return Dataset(tables, two.relationships + more, "shops")


def assert_keys_resolve(dataset):
    for link in dataset.relationships:
        parent = dataset.tables[link.parent]
        keys = parent.frame[parent.primary_key]
        assert keys.is_unique
        assert dataset.tables[link.child].frame[link.foreign_key].dropna().isin(keys).all()


def children(dataset, link):
    parent = dataset.tables[link.parent]
    counts = dataset.tables[link.child].frame[link.foreign_key].value_counts()
    return counts.reindex(parent.frame[parent.primary_key], fill_value=0).to_numpy(int)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Cart, Independent, GaussianCopula, Copy])
def test_any_generator_makes_three_linked_levels(kind):
    real = three_levels()
    made = Model(kind, real, 0).sample(len(real), 1)
    assert len(made) == len(real)
    assert_keys_resolve(made)
    pd.testing.assert_frame_equal(made.tables["products"].frame, real.tables["products"].frame)
    assert made.tables["lines"].frame["shop_id"].isna().mean() == pytest.approx(0.2, abs=0.1)
    for link in real.relationships[:2]:
        assert stats.ks_2samp(children(real, link), children(made, link)).statistic < 0.2


@pytest.mark.slow
def test_hma_follows_its_seed_and_draws_each_parents_children_anew():
    real = shops(60)
    model = Model(Hma, real, 0)
    made, again, other = (model.sample(60, seed) for seed in (1, 1, 2))
    assert dataset_digest(made) == dataset_digest(again) != dataset_digest(other)
    assert_keys_resolve(made)
    # Drawn from one seed, every shop's first order would lie on the same side of its second.
    amounts = made.tables["orders"].frame.groupby("shop_id")["amount"]
    rises = [
        orders.iloc[1] > orders.iloc[0] for _, orders in amounts if orders.head(2).nunique() > 1
    ]
    assert len(rises) > 20
    assert 0.25 < np.mean(rises) < 0.75


@pytest.mark.slow
def test_hma_says_why_it_refuses_a_schema():
    with pytest.raises(Exception, match="relationship depth"):
        Model(Hma, three_levels(30), 0)

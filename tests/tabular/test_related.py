import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from support import CASES, data_file
from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig, SplitConfig, TableConfig
from synthboard.tabular.dataset import Relationship
from synthboard.tabular.describe import describe
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import carve, split

SCHEMA = """
CREATE TABLE line (visit REFERENCES VISIT, price);
CREATE TABLE visit (id PRIMARY KEY, person REFERENCES person (id),
                    clinic REFERENCES clinic, street);
CREATE TABLE person (id PRIMARY KEY, age, mother REFERENCES person);
CREATE TABLE clinic (id PRIMARY KEY, kind);
CREATE TABLE log (message);
CREATE TABLE empty (x);
"""
ROWS = {
    "person": [(i, 20.5 + i, None) for i in range(60)],
    "clinic": [("007", "town"), ("x", "country")],
    "visit": [(i, i % 50, ["007", "x", None][i % 3], f"{i % 50} High St") for i in range(200)],
    "line": [(i % 200, i / 4) for i in range(500)],
    "log": [("made",)],
}


@pytest.fixture
def clinic(tmp_path):
    """A config for three levels and a lookup, after any further SQL."""

    def build(sql="", **settings):
        (path := tmp_path / "clinic.db").unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database:
            database.executescript(SCHEMA)
            for name, rows in ROWS.items():
                marks = ",".join("?" * len(rows[0]))
                database.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
            database.executescript(sql)
        return DatasetConfig(path=str(path), **settings)

    return build


@pytest.fixture
def shops(tmp_path):
    def build(change=lambda shops, orders: (shops, orders), links=None, **settings):
        frames = change(*(pd.read_csv(CASES / f"hma_{name}.csv") for name in ("shops", "orders")))
        for name, frame in zip(("shops", "orders"), frames, strict=True):
            frame.to_csv(tmp_path / f"{name}.csv", index=False)
        tables = {
            "orders": TableConfig(primary_key="order_id", foreign_keys={"shop_id": "shops"}),
            "shops": TableConfig(primary_key="shop_id", foreign_keys=links),
        }
        return DatasetConfig(path=str(tmp_path), tables=tables, **settings)

    return build


def assert_keys_resolve(dataset):
    for link in dataset.relationships:
        parent = dataset.tables[link.parent]
        keys = dataset.tables[link.child].frame[link.foreign_key].dropna()
        assert keys.isin(parent.frame[parent.primary_key]).all()


def test_declared_keys_are_read(clinic):
    source = load(clinic())
    dataset, notes = source.dataset, " ".join(source.notes)
    assert dataset.owned() == ["person", "visit", "line"]
    assert set(dataset.tables) == {"person", "visit", "line", "clinic"}
    assert set(dataset.relationships) == {
        Relationship("person", "visit", "person"),
        Relationship("clinic", "visit", "clinic"),
        Relationship("visit", "line", "visit"),
    }
    assert "'mother'" in notes
    assert "'log'" in notes


def test_text_that_belongs_to_one_entity_is_no_category(clinic):
    assert load(clinic()).dataset.tables["visit"].schema.columns["street"] == "text"


def test_a_split_keeps_entities_whole_and_shares_lookups(clinic):
    source = load(clinic())
    for parts in (
        vars(split(source, SplitConfig(1 / 3, 1 / 3), 0)).values(),
        carve(source.dataset, 0.2, 0),
    ):
        for name in ("person", "visit", "line"):
            values = [
                v for part in parts for v in part.tables[name].frame.iloc[:, int(name == "line")]
            ]
            assert sorted(values) == [row[name == "line"] for row in ROWS[name]]
        for part in parts:
            assert_keys_resolve(part)
            assert len(part.tables["clinic"]) == 2


def test_max_rows_counts_entities(clinic):
    dataset = load(clinic(max_rows=30)).dataset
    assert len(dataset) == 30
    assert len(dataset.tables["visit"]) == 4 * (dataset.main.frame["id"] < 50).sum()
    assert_keys_resolve(dataset)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (
            "DELETE FROM person WHERE id = 3",
            "visit.person has 4 keys that 'person' lacks, such as '3'",
        ),
        ("UPDATE visit SET person = NULL WHERE person = 3", "visit.person is empty in 4 rows"),
    ],
)
def test_orphans_are_refused_or_dropped_with_their_descendants(sql, message, clinic):
    with pytest.raises(InputError, match=f"{message}.*dataset.drop_orphans=true"):
        load(clinic(sql))
    source = load(clinic(sql, drop_orphans=True))
    assert [len(source.dataset.tables[name]) for name in ("visit", "line")] == [196, 490]
    assert message in " ".join(source.notes)
    assert_keys_resolve(source.dataset)


def test_a_row_of_two_entities_is_refused(clinic):
    sql = "ALTER TABLE line ADD payer REFERENCES person; UPDATE line SET payer = visit % 50;"
    assert len(load(clinic(sql)).dataset.relationships) == 4
    with pytest.raises(InputError, match="3 rows of 'line' belong to two rows of 'person'"):
        load(clinic(sql + "UPDATE line SET payer = 9 WHERE visit = 0"))


def test_a_declared_cycle_is_cut_with_a_note(clinic):
    source = load(clinic("ALTER TABLE clinic ADD first_visit REFERENCES visit", root="person"))
    assert "closes no cycle" in " ".join(source.notes)
    assert source.dataset.owned()[:2] == ["person", "visit"]


def test_one_table_of_a_database(clinic):
    assert list(load(clinic(sheet="line")).dataset.main.frame) == ["visit", "price"]


def test_files_with_the_roots_roles_given_for_the_dataset(shops):
    dataset = load(shops(target="kind")).dataset
    assert list(dataset.tables) == ["shops", "orders"]
    assert (dataset.root, dataset.main.schema.target) == ("shops", "kind")
    assert dataset.key_columns("orders") == ["order_id", "shop_id"]


def test_keys_match_across_types(shops):
    def change(shops, orders):
        return pd.concat([shops, shops[:1].assign(shop_id="x")]), orders.astype({"shop_id": float})

    assert_keys_resolve(load(shops(change)).dataset)


def test_duplicate_keys_and_cycles(shops):
    with pytest.raises(InputError, match=r"shops\.shop_id has 2 duplicate keys"):
        load(shops(lambda shops, orders: (pd.concat([shops, shops[:2]]), orders)))
    with pytest.raises(InputError, match=r"cycle: .*shops\.best → orders \(\d+ rows\)"):
        load(shops(lambda shops, orders: (shops.assign(best=0), orders), {"best": "orders"}))


def test_sdv_metadata_links_the_files_of_a_folder(shops, tmp_path):
    metadata = {
        "tables": {
            "orders": {"columns": {}, "primary_key": "order_id"},
            "shops": {"columns": {}, "primary_key": "shop_id"},
        },
        "relationships": [
            {
                "parent_table_name": "shops",
                "child_table_name": "orders",
                "child_foreign_key": "shop_id",
            }
        ],
    }
    (tmp_path / "metadata.json").write_text(json.dumps(metadata))
    expected = load(shops()).dataset
    config = DatasetConfig(path=str(tmp_path), metadata=str(tmp_path / "metadata.json"))
    assert dataset_digest(load(config).dataset) == dataset_digest(expected)


def test_a_description_loads_the_same_database(clinic, from_yaml):
    for config in (
        clinic(target="age"),
        DatasetConfig(path=str(data_file("chinook/Chinook_Sqlite.sqlite"))),
    ):
        first, again = load(config).dataset, load(from_yaml(describe(config))).dataset
        assert dataset_digest(again) == dataset_digest(first)
    assert first.owned() == ["Customer", "Invoice", "InvoiceLine"]

import pytest

from support import ROOT, adult, data_file
from synthboard.tabular.config import SplitConfig
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import split

# Rows, numeric columns and categorical columns of the root table.
SHAPES = {
    "abalone": (4177, 8, 1),
    "adult": (32561, 6, 9),
    "anes96": (944, 4, 6),
    "bank": (45211, 7, 10),
    "beijing": (43824, 7, 5),
    "breast_cancer": (569, 30, 1),
    "chinook": (59, 0, 3),
    "default": (30000, 14, 10),
    "diabetes": (442, 10, 1),
    "diabetes130": (101766, 8, 40),
    "fair": (6366, 0, 9),
    "german": (1000, 7, 14),
    "heart": (303, 6, 8),
    "magic": (19020, 10, 1),
    "modechoice": (210, 2, 1),
    "penguins": (344, 4, 4),
    "randhie": (20190, 4, 6),
    "shoppers": (12330, 10, 8),
    "wine_quality": (4898, 12, 0),
}


@pytest.fixture
def offline(packaged):
    """Loads a packaged dataset, and skips where that would take a download."""

    def run(name):
        config = packaged(name)
        if config.download:
            data_file(config.path)
            data_file(config.published_holdout or config.path)
        return load(config)

    return run


def test_every_entry_is_listed():
    assert {path.stem for path in (ROOT / "conf" / "dataset").glob("*.yaml")} == {*SHAPES, "openml"}


@pytest.mark.slow
@pytest.mark.parametrize("name", SHAPES)
def test_entries_load_with_nothing_left_to_guess(name, offline, packaged):
    source, config = offline(name), packaged(name)
    schema = source.dataset.main.schema
    assert (len(source.dataset), len(schema.numeric), len(schema.categorical)) == SHAPES[name]
    assert source.notes == []
    assert config.credit and config.licence and config.source
    assert schema.keys and schema.sensitive and schema.key_pairs
    assert not set(schema.keys) & set(schema.sensitive)
    assert any(table.schema.target for table in source.dataset.tables.values())


@pytest.mark.parametrize(
    ("name", "train", "holdout"),
    [
        ("adult", 32561, 16281),
        ("default", 27000, 3000),
        ("shoppers", 11097, 1233),
        ("magic", 17117, 1902),
        ("beijing", 37581, 4176),
    ],
)
def test_published_sizes(name, train, holdout, offline):
    parts = split(offline(name), SplitConfig(0.1, fixed=True), 0)
    assert (len(parts.train), len(parts.holdout)) == (train, holdout)


def test_adult_equals_a_plain_reading_and_lies_within_its_public_facts(offline):
    source = offline("adult")
    for dataset, file in [(source.dataset, "adult.data"), (source.published_holdout, "adult.test")]:
        table = dataset.main
        assert (row_hashes(table.frame) == row_hashes(adult(file).frame)).all()
        for name in table.schema.numeric:
            assert table.frame[name].between(*table.schema.public[name]).all()
        for name in table.schema.categorical:
            assert table.frame[name].isin(table.schema.public[name]).all()


def test_rows_without_a_target_stay(offline):
    assert offline("beijing").dataset.main.frame["pm2.5"].isna().sum() == 2067

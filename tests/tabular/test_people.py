import numpy as np
import pandas as pd
import pytest

from support import CASES, data_file
from synthboard.common.errors import InputError
from synthboard.metrics.scoring import tables_of
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.describe import describe
from synthboard.tabular.loading import load, load_frame
from synthboard.tabular.people.grouping import shared_people_problem
from synthboard.tabular.people.personal_data import PersonalDataJudge
from synthboard.tabular.schema import Schema
from synthboard.tabular.splitting import size_warnings, split, validation_split

EVERYDAY = CASES / "everyday"
VISITS = pd.read_csv(EVERYDAY / "visits.csv")


def case(name, **settings):
    return load(DatasetConfig(path=str(EVERYDAY / f"{name}.csv"), **settings))


def group_of(frame, **settings):
    return load_frame(frame, DatasetConfig(**settings)).dataset.main.schema.group_by


def orders(heading, values, constants, rows=1500):
    """Random rows, with some columns that the first one fixes."""
    rng = np.random.default_rng(0)
    picks = rng.integers(len(values), size=rows)
    fixed = {f"fixed{n}": rng.normal(50, 9, len(values)).round(2)[picks] for n in range(constants)}
    return pd.DataFrame({heading: np.array(values)[picks], **fixed, "x": rng.normal(size=rows)})


def test_visits_are_split_by_patient_unasked():
    source = case("visits", target="outcome")
    assert "dataset.group_by=false" in source.notes[-1]
    assert source.dataset.main.schema.columns["patient"] == "id"
    for config in (SplitConfig(), SplitConfig(1 / 3, 1 / 3), SplitConfig(0.1, fixed=True)):
        parts = [part for part in vars(split(source, config, 1)).values() if part is not None]
        parts[:1] = validation_split(parts[0], 1)
        patients = [set(part.main.frame["patient"]) for part in parts]
        assert sum(map(len, patients)) == VISITS["patient"].nunique()
        assert sum(map(len, parts)) == len(VISITS)
    assert "patient" not in source.dataset.for_generator().main.frame


def test_people_are_stratified_mixed_and_counted():
    source = case("visits", target="outcome")
    parts = split(source, SplitConfig(), 0)
    people = parts.holdout.main.frame.drop_duplicates("patient")
    share = (VISITS.drop_duplicates("patient")["outcome"] == "well").mean()
    assert abs((people["outcome"] == "well").sum() - share * len(people)) < 1
    assert parts.train.main.frame["patient"][:20].nunique() > 15
    assert f"people for training and {len(people)} held out" in size_warnings(parts)[0]
    tables = tables_of(parts, Dataset.of(parts.train.main.modelled()))
    assert (tables.entities["synthetic"] == tables.entities["train"]).all()
    assert tables.entities["holdout"].max() + 1 == len(people)
    assert "patient" not in tables.train


def test_max_rows_takes_whole_people():
    frame = case("visits", max_rows=200).dataset.main.frame
    assert 150 < len(frame) <= 200
    assert len(frame) == VISITS["patient"].isin(frame["patient"]).sum()


@pytest.mark.parametrize("off", [False, None])
def test_it_can_be_turned_off(off):
    assert case("visits", group_by=off).dataset.main.schema.columns["patient"] == "numerical"


@pytest.mark.parametrize("label", [lambda n: n, lambda n: n + 7000, lambda n: f"K{n:04}"])
def test_the_values_show_people_under_any_heading_in_any_order(label):
    frame = VISITS.assign(patient=VISITS["patient"].map(label)).sample(frac=1, random_state=0)
    frame.loc[frame.index[:5], "height"] = 100
    assert group_of(frame.rename(columns={"patient": "k"})) == "k"


def test_people_with_two_rows_each_are_found_in_a_long_table():
    rng = np.random.default_rng(0)
    wave = pd.DataFrame({"k": range(60_000), "a": rng.random(60_000), "b": rng.random(60_000)})
    assert group_of(pd.concat([wave.assign(wave=1), wave.assign(wave=2)])) == "k"


@pytest.mark.parametrize(
    ("heading", "constants"), [("k", 1), ("product", 3), ("Product ID", 3), ("species", 2)]
)
def test_a_lookup_stays_modelled(heading, constants):
    frame = orders(heading, [f"P{n}" for n in range(60)], constants)
    source = load_frame(frame, DatasetConfig())
    assert source.dataset.main.schema.columns[heading] == "categorical"
    assert "lookup" in source.notes[-1]


@pytest.mark.parametrize("heading", ["name", "description"])
@pytest.mark.parametrize(
    ("firsts", "lasts", "are_people"),
    [
        ("Red Blue Green Steel Oak Mini", "Chair Table Lamp Desk Shelf Stool", False),
        ("Anna Boris Chloe Farid Greta Hugo", "White Brown Mbeki Quistgaard Cook Hill", True),
        ("Customer Guest Case Test Key Number", "1 2 3 4 5 6", True),
    ],
)
def test_goods_are_told_from_people_who_have_a_price(heading, firsts, lasts, are_people):
    frame = orders(heading, [f"{a} {b}" for a in firsts.split() for b in lasts.split()], 2)
    assert (group_of(frame.rename(columns={"fixed0": "unit_price"})) == heading) == are_people


def test_a_number_and_its_bands_and_repeated_rows_are_not_people():
    frame = orders("k", range(18, 90), 0)
    assert group_of(frame.assign(band=frame["k"] // 10, born=2020 - frame["k"])) is None
    measured = orders("k", range(0, 10**6, 997), 3).drop(columns="x")
    assert group_of(measured) is None


def test_what_changes_slowly_in_a_sorted_file_is_not_constant():
    rows = np.arange(4000)
    frame = pd.DataFrame({"k": [f"K{n}" for n in rows % 30], "a": rows // 2000, "b": rows // 1500})
    assert group_of(frame.assign(x=np.sin(rows))) is None


def test_a_declared_kind_stands_and_is_questioned():
    source = case("visits", columns={"patient": "numerical"})
    assert source.dataset.main.schema.group_by is None
    assert "set dataset.group_by" in source.notes[-1]
    assert case("visits", columns={"patient": "id"}).dataset.main.schema.group_by == "patient"


def test_names_and_addresses_are_set_aside():
    assert case("named_visits", target="diagnosis").dataset.main.schema.group_by == "name"
    source = case("repeated_emails", target="y", group_by=False)
    assert list(source.dataset.main.modelled().frame) == ["x", "zone", "y"]
    assert "e-mail" in source.notes[-1]
    frame = VISITS.assign(street=VISITS["patient"].map("{} High St".format))
    assert load_frame(frame, DatasetConfig()).dataset.main.schema.columns["street"] == "text"


def test_rows_that_name_nobody_are_people_of_their_own():
    frame = VISITS.assign(patient=VISITS["patient"].mask(VISITS.index < 100))
    parts = split(load_frame(frame, DatasetConfig(group_by="patient")), SplitConfig(), 0)
    assert 5 < parts.holdout.main.frame["patient"].isna().sum() < 40


def test_a_description_names_the_column(from_yaml):
    again = load(from_yaml(describe(DatasetConfig(path=str(EVERYDAY / "visits.csv")))))
    assert (again.dataset.main.schema.group_by, again.notes) == ("patient", [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group_by": "patent"}, "Did you mean 'patient'"),
        ({"group_by": "outcome", "target": "outcome"}, "can't also be the target"),
        ({"group_by": "sex"}, "Too few people"),
    ],
)
def test_what_cannot_be_grouped_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        split(case("visits", **settings), SplitConfig(), 0)


def test_a_holdout_must_be_other_people():
    parts = split(case("visits"), SplitConfig(), 0)
    train, holdout = parts.train.main, parts.holdout.main
    assert shared_people_problem(train, holdout) is None
    assert "have training rows too" in shared_people_problem(train, train.take(np.arange(9)))
    assert "lacks that column" in shared_people_problem(train, holdout.modelled())


@pytest.mark.parametrize(
    ("heading", "values", "named"),
    [
        ("k", ["Ann Lee", "Jo van Dam", "Roy, Al"], 3),
        ("SalesRep", ["ann", "jo"], 2),
        ("k", ["none", "other", "a@example.test", "+44 20 7946 0000", "2025550143"], 3),
        ("k", [2025550143, 2025550144], 2),
        ("k", [f"word{n}" for n in range(30)], 30),
        ("species", ["Adelie", "Gentoo", "2020-01-01", "Very Good", "n/a"], 0),
        ("k", ["Quistgaard", "Thistlewood", "White"], 3),
        ("k", ["QUISTGAARD", "VANDERSLOOT"], 2),
        ("k", ["okonkwo", "yamaguchi", "quistgaard"], 3),
        ("k", ["佐藤", "鈴木"], 2),
        ("k", ["none", "other", "unknown", "Olga", "Quistgaard"], 2),
        ("k", ["quistgaard", "vandersloot", "thistlewood"], 3),
        ("k", ["none", "other", "unknown", "quistgaard"], 1),
        ("k", ["low", "high", "very good", "usa", "tx"], 0),
        ("city", ["Olga", "Quistgaard", "vandersloot"], 3),
        ("city", ["Paris", "London", "Berlin", "Quistgaard"], 1),
        ("home_state", ["Virginia", "Texas", "CA"], 0),
        ("status", ["olga", "Okonkwo", "Quistgaard"], 3),
        ("species", ["setosa", "versicolor", "virginica"], 0),
        ("k", ["King", "Cook", "Hill"], 3),
        ("doctor", ["Brown", "Green", "none"], 2),
        ("seen_by", ["JS", "AB", "KT"], 3),
        ("last", ["White", "Brown"], 2),
        ("k", ["White", "Black", "Private", "Male", "F", "NE", "A11"], 0),
    ],
)
def test_categories_that_may_be_names(heading, values, named):
    frame = pd.DataFrame({heading: pd.Categorical(values)})
    dataset = Dataset.of(TypedTable(frame, Schema({heading: "categorical"})))
    assert len(PersonalDataJudge(dataset).column(dataset.root, heading).withheld) == named


@pytest.mark.parametrize(
    ("file", "column"),
    [
        ("diabetes130/diabetic_data.csv", "patient_nbr"),
        ("adult/adult.data", None),
        ("wine_quality/winequality-white.csv", None),
    ],
)
def test_public_files(file, column):
    assert load(DatasetConfig(path=str(data_file(file)))).dataset.main.schema.group_by == column


def test_a_sample_has_people_only_where_its_values_show_them():
    parts = split(case("repeated_emails"), SplitConfig(), 0)
    assert set(tables_of(parts, parts.train.for_generator()).entities) == {"train", "holdout"}


def test_rows_whose_address_is_written_as_missing_are_not_one_person(tmp_path):
    addresses = [f"user{n}@example.org" if n % 10 else "NA" for n in range(400)]
    countries = [f"{a}{b}" for a in "ABCDEFGHIJKLMNOPQRST" for b in "ABCDEFGHIJKLMNOPQRST"]
    x = np.random.default_rng(0).normal(size=400)
    path = tmp_path / "people.csv"
    pd.DataFrame({"email": addresses, "code": countries, "x": x}).to_csv(path, index=False)
    table = load(DatasetConfig(path=str(path))).dataset.main
    assert table.schema.group_by is None
    assert table.frame["email"].isna().sum() == 40
    assert table.schema.columns["code"] == "id"
    assert table.frame["code"].tolist() == countries


def test_people_go_by_the_column_that_everyone_has():
    phones = VISITS["patient"].map(lambda n: f"+49 30 555{n:04}" if n % 4 else None)
    frame = VISITS.rename(columns={"patient": "k"})
    assert group_of(frame.assign(phone=phones)) == "k"

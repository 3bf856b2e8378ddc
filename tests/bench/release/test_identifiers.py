"""No real name or id gets through, even where the samples are the real rows themselves."""

import re
import sqlite3
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from faker import Faker
from planted import patients, shop, words_of

from support import CASES
from synthboard import InputError
from synthboard.release.destination import plan_destination
from synthboard.release.identifiers.filling import fill_identifiers
from synthboard.release.identifiers.id_shapes import random_ids, shape_of
from synthboard.release.identifiers.screening import screen_columns
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load
from synthboard.tabular.writing.originals import originals

RNG = np.random.default_rng(0)


def screened(path, keep=(), **settings):
    config = DatasetConfig(**({"path": str(path)} if path else {}), **settings)
    return config, screen_columns(
        load(config).dataset, keep, config.is_published, np.random.default_rng(0)
    )


def copied(path, output, keep=(), is_private=False, **settings):
    """Releases what `copy` would make, if rare values were left to it."""
    config, seen = screened(path, keep, **settings)
    real, rng = seen.dataset, np.random.default_rng(0)
    result = fill_identifiers(real.for_generator(), real, seen, rng, is_private)
    plan_destination(output, real, originals(config, real)).write(result.dataset, "")


def released(frame, tmp_path, **settings):
    frame.to_csv(tmp_path / "real.csv", index=False)
    copied(tmp_path / "real.csv", tmp_path / "new.csv", **settings)
    return pd.read_csv(tmp_path / "new.csv", dtype=str, na_filter=False)


def made_like(ids, count=None, is_private=False):
    real = {text.lower() for text in ids}
    made = random_ids(shape_of(ids), count or len(ids), real, np.random.default_rng(0), is_private)
    assert len({text.lower() for text in made} - real) == (count or len(ids))
    return made


@pytest.mark.parametrize(
    ("ids", "pattern"),
    [
        ([f"P{n:04}" for n in range(1, 401)], r"P\d{4}"),
        ([str(n) for n in range(100_001, 100_401)], r"10\d{4}"),
        ([f"{r}-{n:03}/x" for r in ("EU", "US") for n in range(200)], r"[EU][SU]-\d{3}/x"),
        (
            [str(uuid.UUID(bytes=RNG.bytes(16), version=4)) for _ in range(300)],
            r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}",
        ),
        # These leave too little room, and grow.
        ([str(n) for n in range(1, 1000)], r"[1-9]\d{3}"),
        ([f"C{n:02}" for n in range(100)], r"C\d{3}"),
        ([a + b for a in "ABCDEFGHIJKLMNOPQRSTUVWXYZ" for b in "ABCDEFGHIJKLMNOPQRST"], "[A-Z]{3}"),
    ],
)
def test_ids_are_new_unique_and_of_the_same_shape(ids, pattern):
    assert all(re.fullmatch(pattern, text) for text in made_like(ids))


def test_far_more_ids_than_the_shape_holds():
    assert {len(text) for text in made_like([f"A{n}" for n in range(10, 60)], 20_000)} == {6}


def test_the_ids_left_unused_are_not_the_real_ones():
    real = [str(n) for n in RNG.choice(np.arange(100, 1000), 300, replace=False)]
    unused = {str(n) for n in range(100, 1000)} - set(made_like(real))
    assert len(unused) >= 2 * len(real)


def test_a_word_that_few_ids_share_is_not_kept():
    ids = [f"halvorsen-{n}" for n in range(10, 40)] + [f"{'x' * n}-1" for n in range(1, 60)]
    assert not any("halv" in text for text in made_like(ids))


@pytest.mark.parametrize("names", [["MBEKI"], ["Mbeki", "Novak"]])
def test_a_name_inside_the_ids_is_not_spelt_again(names):
    made = made_like([f"{name}-{n:03}" for name in names for n in range(300)], 5000)
    assert not words_of(names) & words_of(made)
    assert all(re.fullmatch(r"[A-Z][A-Za-z]{4}-\d{3}", text) for text in made)


def test_new_ids_repeat_and_have_gaps_as_the_real_ones_do(tmp_path):
    visits = pd.read_csv(CASES / "release" / "midwives.csv")
    new = released(visits, tmp_path)
    sizes = new["patient_id"].value_counts()
    # One real patient has 20 visits, which is an extreme of their own.
    assert sizes.max() == 3 and 290 < len(sizes) < 320
    assert (new.groupby("patient_id")["age"].nunique() == 1).mean() > 0.95
    assert not new["patient_id"].isin(visits["patient_id"]).any()


def test_blind_ids_depend_on_the_format_alone():
    first, second = ([f"P{n:04}" for n in RNG.choice(9999, 300, replace=False)] for _ in "12")
    assert made_like(first, is_private=True) == made_like(second, is_private=True)
    assert made_like(first) != made_like(second)


@pytest.mark.parametrize("is_private", [False, True])
def test_a_clinics_export(is_private, tmp_path):
    real = patients()
    new = released(real, tmp_path, is_private=is_private)
    for name in ("row", "patient_id", "account_no"):
        assert new[name].is_unique and not new[name].isin(real[name]).any()
    secrets = words_of([*real["name"], *real["seen by"], *real["notes"], "Ingrid Halvorsen"])
    assert not (secrets | set(real["email"]) - {"NA"}) & words_of(new.to_numpy().ravel())
    assert new["email"].str.fullmatch(r"[a-z]+@example\.com|NA").all()
    assert set(new["seen by"]) == {f"seen by {letter}" for letter in "ABCDEFGH"}
    kept = ["born", "weight", "fee", "smoker"]
    assert new[kept].equals(real[kept])


def _names(method, count):
    fake = Faker("de_DE")
    fake.seed_instance(0)
    return [getattr(fake.unique, method)() for _ in range(count)]


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("patient", _names("name", 40)),
        ("v7", _names("name", 6)),
        ("v7", _names("first_name", 15)),
        ("v7", ["Zyxa Quorvath", "Ulmbrecht Vasq", "Oonagh Trzil"]),
        ("Surname", ["Brown", "Green", "White"]),
        ("doctor", ["quistgaard", "mbekwa", "xiuhcoatl"]),
        ("v7", [f"{name.lower()}@post.de" for name in ("Anke", "Bodo", "Curt", "Dirk")]),
        ("v7", [f"+49 30 5550{n:03}" for n in range(12)]),
        ("doctor_id", [str(n) for n in range(11, 17)]),
        ("nurse", [f"N{n:02}" for n in range(7)]),
        ("ssn", [str(n) for n in RNG.integers(10**8, 10**9, 20)]),
        ("Address", [f"{n} Quorvath Lane" for n in range(1, 9)]),
    ],
)
def test_what_repeats_is_replaced_too(heading, values, declared, tmp_path):
    real = pd.DataFrame({heading: np.resize(values, 240), "x": RNG.normal(size=240).round(3)})
    columns = {heading: "categorical"} if declared else {}
    new = released(real, tmp_path, columns=columns)
    assert not words_of(values) & words_of(new[heading]) - {"post", heading.lower()}
    # The rows that shared a label still do.
    assert new[heading].nunique() == len(values)


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("city", ["Los Angeles", "San Francisco", "Austin"]),
        ("contact", ["cellular", "telephone", "unknown"]),
        ("customer", ["new", "returning"]),
        ("member", ["Y", "N"]),
        ("household", [1, 2, 3, 4]),
        ("hair", ["Brown", "Black", "White"]),
        ("answer", ["Strongly Agree", "Strongly Disagree", "Not Sure"]),
        ("admission_type_id", [1, 2, 3, 4, 5, 6]),
        ("job", ["Baker", "Cook", "Planner", "Shift Lead", "Exec-managerial"]),
        ("v7", ["asthma", "diabetes", "back pain", "colour blindness"]),
        ("clinic_name", ["North Clinic", "Riverside Surgery", "Harbour Practice"]),
        ("species", ["Adelie", "Gentoo", "Chinstrap"]),
        ("paid", RNG.choice(10**6, 240, replace=False)),
    ],
)
def test_what_names_nobody_stays(heading, values, tmp_path):
    real = pd.DataFrame({heading: np.resize(values, 240), "x": RNG.normal(size=240).round(3)})
    assert released(real, tmp_path)[heading].equals(real[heading].astype(str))


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("Notiz", "Tochter Björn anrufen"),
        ("comments", "ask ingrid"),
        ("notes", "Quorvath called"),
        ("v7", "referred by Ingrid"),
        ("v7", "lives with Quorvath"),
        ("v7", "please ask ingrid"),
        ("v7", "devin_rivera"),
        ("v7", "red;Castellano"),
        ("status", "team grzybowska"),
        ("status", "J. Hornblower"),
        ("job", "Anna Marrow"),
        ("diagnosis", "Quistgaard"),
        ("drug", "Mbeki"),
        ("v7", "See Dr. Xiuhcoatl"),
        ("v7", "ring 07700 900123 first"),
        ("v7", "call (212) 555-0187"),
    ],
)
def test_a_name_or_phone_inside_a_repeated_remark_is_withheld(heading, value, tmp_path):
    others = ["follow up", "moved to France", "paid on 01/02/2020", "10 000-20 000 000 a year"]
    real = pd.DataFrame({heading: np.resize([*others, value], 240), "x": RNG.normal(size=240)})
    real["surname"] = np.resize(["Quorvath", "Ulmbrecht", "Trzil"], 240)
    assert set(released(real, tmp_path)[heading]) == {*others, "(withheld 1)"}


@pytest.mark.parametrize("heading", ["policy_no", "KVNR", "Kundennummer"])
def test_a_number_that_repeats_in_one_persons_rows_is_an_id(heading, tmp_path):
    numbers = np.repeat(RNG.integers(10**8, 10**9, 80), 3).astype(str)
    real = pd.DataFrame({"patient": np.repeat(range(80), 3), heading: numbers})
    real["x"] = RNG.normal(size=240)
    assert not released(real, tmp_path)[heading].isin(numbers).any()


def test_ids_with_spaces_keep_their_shape_and_addresses_are_left_empty(tmp_path):
    codes = [f"QQ {n // 100} {n % 100:02} C" for n in RNG.choice(range(1000, 9999), 240, False)]
    real = pd.DataFrame({"NI": codes, "home": [f"{n} QUORVATH LANE" for n in range(240)]})
    new = released(real.assign(x=RNG.normal(size=240)), tmp_path)
    assert new["NI"].str.fullmatch(r"QQ \d\d \d\d C").all() and not new["NI"].isin(codes).any()
    assert set(new["home"]) == {""}


def test_a_packaged_public_dataset_keeps_its_candidates_names():
    _, seen = screened(None, embedded="anes96", target="vote")
    assert set(seen.dataset.main.frame["vote"]) == {"Clinton", "Dole"} and not seen.notes


def test_every_guess_is_told(tmp_path):
    real = pd.DataFrame({f"v{n}": RNG.choice(_names("name", 4), 60) for n in range(20)})
    real.assign(x=RNG.normal(size=60)).to_csv(tmp_path / "real.csv", index=False)
    [note] = screened(tmp_path / "real.csv")[1].notes
    assert all(f"'{name}'" in note for name in real)


@pytest.mark.slow
def test_keep_overrules_a_guess_but_never_lets_an_id_through(tmp_path):
    real = patients(120)
    assert released(real, tmp_path, keep=["seen by"])["seen by"].equals(real["seen by"])
    with pytest.raises(InputError, match="no generator sees it"):
        released(real, tmp_path, keep=["name"])
    with pytest.raises(InputError, match="Did you mean 'seen by'"):
        released(real, tmp_path, keep=["seen_by"])
    with pytest.raises(InputError, match="it is the target"):
        released(real, tmp_path, target="name")
    assert released(real, tmp_path, target="seen by")["seen by"].str.match("seen by [A-H]").all()


def test_related_tables_keep_their_links_and_a_lookup_of_people_is_emptied(tmp_path):
    secrets = shop(tmp_path / "real.db")
    copied(tmp_path / "real.db", tmp_path / "new.db", keep=["product.label"])
    real, new = (sqlite3.connect(tmp_path / name) for name in ("real.db", "new.db"))
    joined = """SELECT age, amount, label FROM orders JOIN customer USING (customer_id)
        JOIN product USING (product_id) JOIN staff USING (staff_id) ORDER BY 1, 2, 3"""
    assert new.execute(joined).fetchall() == real.execute(joined).fetchall() != []
    assert new.execute("PRAGMA foreign_key_check").fetchall() == []
    assert len(new.execute("PRAGMA foreign_key_list(orders)").fetchall()) == 2
    for table in ("customer", "orders", "product", "staff"):
        before, after = (pd.read_sql(f"SELECT * FROM {table}", each) for each in (real, new))
        assert list(after) == list(before)
        assert not after.iloc[:, 0].isin(before.iloc[:, 0]).any()
        assert not secrets & words_of(after.to_numpy().ravel())


@pytest.mark.slow
def test_a_crash_half_way_leaves_the_earlier_files_as_they_were(tmp_path, monkeypatch):
    shop(tmp_path / "real.db")
    copied(tmp_path / "real.db", tmp_path / "new")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    write, written = Path.write_bytes, []

    def until_full(path, data):
        written.append(write(path, b"half"))
        if len(written) == 3:
            raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", until_full)
    with pytest.raises(InputError, match="No space"):
        copied(tmp_path / "real.db", tmp_path / "new")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before

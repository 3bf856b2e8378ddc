"""Tables with made-up names, ids and addresses, none of which may reach a release."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
from faker import Faker


def patients(rows=400, seed=0):
    """As a clinic's export would spell it: all text, with NA for a gap."""
    rng, fake = np.random.default_rng(seed), Faker("en_GB")
    fake.seed_instance(seed)
    names = [fake.unique.name() for _ in range(rows + 8)]
    days = pd.Timestamp("1940-01-01") + pd.to_timedelta(rng.integers(0, 20_000, rows), "D")
    age = (2020 - days.year).to_numpy()
    frame = pd.DataFrame(
        {
            "row": np.arange(1, rows + 1),
            "patient_id": [f"PT-{n:05}" for n in rng.choice(99_999, rows, replace=False)],
            "account_no": rng.choice(9 * 10**8, rows, replace=False) + 10**8,
            "name": names[:rows],
            "email": [fake.unique.email() for _ in range(rows)],
            "born": days.strftime("%d/%m/%Y"),
            "seen by": rng.choice(names[rows:], rows),
            "ward": rng.choice(["North", "South", "=1+1", "Dr Ingrid Halvorsen"], rows),
            "weight": [f"{w:.1f}" for w in rng.normal(60 + age / 4, 9)],
            "fee": [f"${fee:,.2f}" for fee in rng.lognormal(7, 0.6, rows)],
            "smoker": np.where(rng.random(rows) < age / 150, "TRUE", "FALSE"),
            "notes": [fake.unique.sentence(9) for _ in range(rows)],
        }
    ).astype(str)
    for name in ("born", "weight", "email"):
        frame.loc[rng.random(rows) < 0.1, name] = "NA"
    return frame


def words_of(values):
    """Whole values, and each word in them that could be part of a name."""
    texts = {str(value).lower() for value in values} - {"na", ""}
    return texts | {word for text in texts for word in re.findall(r"[a-z]{4,}", text)}


def shop(path, customers=260):
    """Writes a SQLite file with two lookups, one of people. Returns what must not get out."""
    rng, fake = np.random.default_rng(0), Faker("en_GB")
    fake.seed_instance(0)
    staff = [(n, fake.unique.name(), f"19{60 + n}-0{n}-1{n}") for n in range(1, 6)]
    products = [(n, f"blend {n}", 2.5 * n) for n in range(1, 7)]
    people = [
        (f"C{n:03}", fake.unique.name(), int(rng.integers(18, 90)), int(rng.integers(1, 6)))
        for n in range(customers)
    ]
    orders = [
        (n, people[rng.integers(customers)][0], int(rng.integers(1, 7)), round(rng.gamma(4, 9), 1))
        for n in range(1, 2 * customers)
    ]
    tables = {
        "staff (staff_id INTEGER PRIMARY KEY, name TEXT, born TEXT)": staff,
        "product (product_id INTEGER PRIMARY KEY, label TEXT, price REAL)": products,
        "customer (customer_id TEXT PRIMARY KEY, name TEXT, age INTEGER, "
        "staff_id INTEGER REFERENCES staff)": people,
        "orders (order_id INTEGER PRIMARY KEY, customer_id TEXT REFERENCES customer, "
        "product_id INTEGER REFERENCES product, amount REAL)": orders,
    }
    with closing(sqlite3.connect(path)) as database, database:
        for definition, rows in tables.items():
            database.execute(f"CREATE TABLE {definition}")
            marks = ", ".join("?" * len(rows[0]))
            database.executemany(f"INSERT INTO {definition.split()[0]} VALUES ({marks})", rows)
    return words_of([*(v for row in staff for v in row[1:]), *(v for p in people for v in p[:2])])

"""Reading and typing a million rows of 15 columns, against a plain `pandas.read_csv`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest
from speed.timing import best_seconds, report

from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load

ROWS = 1_000_000
COLUMNS = {
    "float": lambda rng: rng.normal(size=ROWS),
    "price": lambda rng: rng.lognormal(4, 1, ROWS).round(2),
    "gappy": lambda rng: np.where(rng.random(ROWS) < 0.1, np.nan, rng.normal(size=ROWS).round(4)),
    "count": lambda rng: rng.poisson(30, ROWS),
    "large": lambda rng: rng.integers(0, 10**7, ROWS),
    "label": lambda rng: rng.choice([f"class {i}" for i in range(12)], ROWS),
    "code": lambda rng: rng.choice([f"C{i}" for i in range(5000)], ROWS),
    "flag": lambda rng: rng.random(ROWS) < 0.3,
    "day": lambda rng: np.datetime64("2015-01-01") + rng.integers(0, 3000, ROWS),
    "moment": lambda rng: np.datetime64("2015-01-01T00:00:00") + rng.integers(0, 10**8, ROWS),
    "id": lambda rng: rng.permutation(ROWS),
    "patient": lambda rng: np.arange(ROWS) // 5,
    "own": lambda rng: rng.normal(60, 9, ROWS // 5).round(2).repeat(5),
    "clock": lambda rng: rng.choice([f"{n // 60:02}:{n % 60:02}" for n in range(1440)], ROWS),
    "month": lambda rng: (np.datetime64("2015-01") + rng.integers(0, 99, ROWS)).astype(str),
    "zoned": lambda rng: np.char.add(COLUMNS["moment"](rng).astype(str), "+09:00"),
    "coded": lambda rng: np.where(rng.random(ROWS) < 0.2, -99, rng.poisson(30, ROWS)),
}
EVERYDAY = ["patient", "own", "clock", "month", "zoned", "coded"]
TABLES = {
    "mixed": [
        *(kind for kind in COLUMNS if kind not in EVERYDAY),
        "label",
        "label",
        "count",
        "price",
    ],
    "everyday": [
        *EVERYDAY,
        "own",
        "coded",
        "float",
        "price",
        "gappy",
        "count",
        "label",
        "code",
        "day",
    ],
    "floats": ["float", "price", "gappy"] * 5,
    "integers": ["count", "count", "large"] * 5,
    "categories": ["label", "label", "code"] * 5,
}


@pytest.mark.parametrize("name", TABLES)
def test_reading_costs_at_most_twice_read_csv(name, tmp_path):
    rng = np.random.default_rng(0)
    columns = {f"{kind}_{i}": COLUMNS[kind](rng) for i, kind in enumerate(TABLES[name])}
    table = pa.table({key: pa.array(values, from_pandas=True) for key, values in columns.items()})
    path = tmp_path / "table.csv"
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    config = DatasetConfig(path=str(path))
    assert load(config).dataset.main.frame.shape == (ROWS, 15)

    ours = best_seconds(lambda: load(config))
    plain = best_seconds(lambda: pd.read_csv(path))
    report(f"reading {name}", seconds=ours, read_csv_seconds=plain, ratio=ours / plain)
    assert ours <= 2 * plain

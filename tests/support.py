"""Tables and helpers that several test files share."""

import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from synthboard.tabular.kinds.infer import typed_table

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
DATA = Path(os.environ.get("SYNTHBOARD_DATA", ROOT.parent / "shared" / "data"))
ADULT_COLUMNS = [
    *("age", "workclass", "fnlwgt", "education", "education_num", "marital_status"),
    *("occupation", "relationship", "race", "sex", "capital_gain", "capital_loss"),
    *("hours_per_week", "native_country", "income"),
]


def data_file(relative):
    """A public dataset's file. Skips the test where it is absent."""
    if not (DATA / relative).exists():
        pytest.skip(f"{relative} is not in SYNTHBOARD_DATA")
    return DATA / relative


@cache
def adult(name="adult.data"):
    """One of Adult's two files as a typed table, read without our reader."""
    frame = pd.read_csv(
        data_file(f"adult/{name}"), names=ADULT_COLUMNS, skipinitialspace=True, comment="|"
    )
    frame["income"] = frame["income"].str.rstrip(".")
    kinds = {c: "categorical" if frame[c].dtype == object else "numerical" for c in frame}
    return typed_table(frame, kinds, target="income")


def mixed_table(rows=300, seed=0):
    """A typed table with every modelled kind, gaps, a constant and a predictable target."""
    rng = np.random.default_rng(seed)
    x = rng.normal(50, 10, rows).round(2)
    frame = pd.DataFrame(
        {
            "x": x,
            "gappy": np.where(rng.random(rows) < 0.15, np.nan, x / 2 + rng.normal(0, 3, rows)),
            "count": pd.array(rng.poisson(20, rows), dtype="Int64"),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D"),
            "colour": rng.choice(np.array(["red", "green", "blue", None]), rows),
            "flag": rng.random(rows) < 0.3,
            "constant": 7,
            "label": np.where(x + rng.normal(0, 5, rows) > 50, "yes", "no"),
        }
    )
    frame.loc[rng.random(rows) < 0.1, "count"] = pd.NA
    kinds = dict.fromkeys(frame, "numerical") | {"day": "datetime"}
    kinds |= dict.fromkeys(["colour", "flag", "label"], "categorical")
    return typed_table(frame, kinds, target="label")


def command(*arguments):
    return [str(Path(sys.executable).with_name("synthboard")), *map(str, arguments)]


def synthboard(*arguments, cwd, status=0, **options):
    """Runs the installed command in a process of its own, and checks its exit status."""
    done = subprocess.run(command(*arguments), cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


# With the `project` fixture: a cell that costs next to nothing.
QUICK = ["dataset=mine", "metrics=quick", "weighting=shapes", "report=false"]


def fits(folder):
    """How often `plugins.Bootstrap` has been fitted in that folder."""
    log = folder / "fits.log"
    return len(log.read_text().splitlines()) if log.exists() else 0


def processes_in(folder):
    """The other live processes whose working directory is that folder."""
    return [
        process
        for process in psutil.process_iter(["cwd", "status", "cmdline"])
        if process.info["cwd"] == str(folder)
        and process.pid != os.getpid()
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)

"""What the runner costs around the cells, through the command line."""

import os
import subprocess
import sys
import time

from speed.shapes import generated
from speed.timing import best_seconds, report

from support import synthboard as cli

FIDELITY = ["metrics=fidelity", "weighting=fidelity_only", "report=false"]
PLAIN_SDV = """
import warnings
warnings.simplefilter("ignore")
from sdv import single_table
from sdv.metadata import Metadata
import pandas as pd

for path in PATHS:
    data = pd.read_parquet(path)
    kinds = {n: "categorical" if c.dtype == "category" else "numerical" for n, c in data.items()}
    data = data.astype({n: object if k == "categorical" else float for n, k in kinds.items()})
    columns = {name: {"sdtype": kind} for name, kind in kinds.items()}
    for name in ("GaussianCopula", "CTGAN", "TVAE", "CopulaGAN"):
        metadata = Metadata.load_from_dict({"tables": {"t": {"columns": columns}}})
        model = getattr(single_table, f"{name}Synthesizer")(metadata)
        model.fit({"t": data})
        model.sample(len(data))
"""
SDV_GRID = [
    "dataset=penguins,diabetes",
    "generator=gaussian_copula,ctgan,tvae,copulagan",
    "seed=0,1,2",
    *FIDELITY,
]


def seconds(folder, *arguments, **options):
    start = time.perf_counter()
    cli(*arguments, cwd=folder, **options)
    return time.perf_counter() - start


def test_a_grid_beats_a_plain_sdv_script_and_two_jobs_beat_one(tmp_path):
    two = seconds(tmp_path, "run", *SDV_GRID, "jobs=2", "--out", "two")
    one = seconds(tmp_path, "run", *SDV_GRID, "jobs=1", "--out", "one")
    paths = [str(path) for path in tmp_path.glob("two/private/splits/*/train/0.parquet")]
    assert len(paths) * 4 == 24
    script = [sys.executable, "-c", f"PATHS = {paths}\n{PLAIN_SDV}"]
    plain = best_seconds(lambda: subprocess.run(script, check=True), repeats=1)
    report("24 SDV cells", jobs_2=two, jobs_1=one, plain_sdv=plain, speed_up=one / two)
    assert two < plain
    assert one / two >= 1.7


def test_a_trivial_cell_and_a_finished_one_cost_little(tmp_path):
    """In all: the whole command's time, start-up included, over its cells."""
    grid = ["run", "dataset=penguins", "generator=independent", "seed=range(100)", "report=false"]
    trivial = seconds(tmp_path, *grid) / 100
    finished = seconds(tmp_path, *grid) / 100
    serial = seconds(tmp_path, *grid, "jobs=1", "--out", "serial") / 100
    report("seconds per cell", trivial=trivial, trivial_at_one_job=serial, finished=finished)
    assert trivial <= 0.5
    assert finished <= 0.15


def test_start_up(tmp_path):
    help_, list_ = (best_seconds(lambda w=w: cli(w, cwd=tmp_path)) for w in ("--help", "list"))
    first = min(seconds(tmp_path, "run", "dataset=penguins", "--out", f"s{n}") for n in range(3))
    no_kernels = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    compiling = seconds(tmp_path, "run", "dataset=penguins", "--out", "new", env=no_kernels)
    report("start-up seconds", help=help_, list=list_, first_result=first, compiling=compiling)
    assert max(help_, list_) < 1
    assert max(first, compiling) < 10


def test_a_million_rows_from_file_to_report(tmp_path):
    times = {}
    for rows in (10**5, 10**6):
        generated(rows, 7, 8, 6, seed=0).main.frame.to_csv(tmp_path / f"{rows}.csv", index=False)
        arguments = ["--data", f"{rows}.csv", "--target", "c7", "generator=cart"]
        times[rows] = seconds(tmp_path, "run", *arguments, "--out", rows)
    report("cart, from CSV to report", tenth=times[10**5], million=times[10**6])
    assert times[10**6] <= 12 * times[10**5]


def test_the_quickstart(tmp_path):
    taken = seconds(tmp_path, "run", "experiment=quickstart")
    report("quickstart", seconds=taken)
    assert taken < 90

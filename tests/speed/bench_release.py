"""What a release costs beside one cell of `run`: screening, new ids and names, and the file."""

import numpy as np
import pandas as pd
from speed.shapes import generated
from speed.timing import best_seconds, report

from support import synthboard as cli

ROWS = 100_000
CELL = ["--data", "real.csv", "--target", "c4", "generator=gaussian_copula", "jobs=1"]


def test_a_release_costs_less_than_three_cells(tmp_path):
    rng = np.random.default_rng(0)
    firsts, lasts = ["Anna", "Boris", "Chloe", "Farid"], ["Mbeki", "Novak", "Rossi", "Tanaka"]
    days = pd.Timestamp("2010-01-01") + pd.to_timedelta(rng.integers(5000, size=ROWS), "D")
    generated(ROWS, 4, 3, 6, seed=0).main.frame.assign(
        id=[f"C{n:07}" for n in range(ROWS)],
        name=[f"{a} {b}" for a, b in rng.choice([firsts, lasts], ROWS, axis=1).T],
        joined=days.strftime("%d/%m/%Y"),
    ).to_csv(tmp_path / "real.csv", index=False)
    cell = best_seconds(lambda: cli("run", *CELL, "report=false", cwd=tmp_path), repeats=1)
    words = ["generate", *CELL, "--output", "new.csv"]
    release = best_seconds(lambda: cli(*words, cwd=tmp_path), repeats=1)
    report("100,000 rows", run_cell=cell, generate=release, ratio=release / cell)
    assert len(pd.read_csv(tmp_path / "new.csv")) == ROWS
    assert release < 3 * cell

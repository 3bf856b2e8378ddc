"""What a release costs beside one cell of `run`, and the known cases with real generators."""

import numpy as np
import pandas as pd
import pytest
from release_cases import CHECKS, read
from speed.shapes import generated
from speed.timing import best_seconds, report

import synthboard
from support import CASES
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


@pytest.mark.parametrize("case", CHECKS)
@pytest.mark.parametrize("generator", ["boosted", "gaussian_copula", "arf", "tabddpm_small"])
def test_each_case_has_its_right_result(case, generator, tmp_path):
    """The exposure is accepted, so that a file that would be refused can be read too."""
    real, new = CASES / "release" / f"{case}.csv", tmp_path / "new.csv"
    settings = [f"generator={generator}", "jobs=1"]
    release = synthboard.generate(settings, data=real, output=new, accept_exposure=True)
    print(f"\n{case}, {generator}: {release.exposure}. {release.exposure_reason}")
    CHECKS[case](read(real), read(new))

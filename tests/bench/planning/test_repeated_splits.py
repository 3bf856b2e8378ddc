"""Files given to `score` for several seeds."""

import pandas as pd
import pytest

from support import CASES
from synthboard.cli.main import main
from synthboard.execution import sweep
from synthboard.execution.stored_work import StoredWork
from synthboard.store.folder import Store
from synthboard.store.snapshot import current_cells


@pytest.fixture
def score(project, monkeypatch):
    """Splits a table and scores a file of its rows. Returns the seeds that are then current."""

    def record_unscored(store, shared, jobs, size):
        for job in jobs:
            StoredWork(store, job).record()

    monkeypatch.setattr(sweep, "launch", record_unscored)

    def score(seed, split, tool="tool"):
        main(["split", "dataset=mine", *split, f"seed={seed}", "--force"])
        pd.read_csv("train.csv").to_csv(f"{tool}.csv", index=False)
        files = ["--train", "train.csv", "--holdout", "holdout.csv", "--synthetic", f"{tool}.csv"]
        quick = ["dataset=mine", "metrics=quick", "weighting=shapes", "report=false"]
        main(["score", *quick, f"seed={seed}", *files, "--out", "study"])
        return sorted(cell.seed for cell in current_cells(Store.open("study").cells())[0])

    return score


@pytest.mark.parametrize("split", [["split=thirds"], ["split.train_rows=30"]])
def test_seeds_that_draw_other_rows_of_one_table_are_one_dataset(score, split):
    score(0, split)
    assert score(1, split) == [0, 1]
    assert score(1, split, "other") == [0, 1, 1]


def test_an_edited_table_still_supersedes_the_old_one(score):
    score(0, [])
    rows = pd.read_csv(CASES / "control.csv")
    rows.assign(x=rows["x"].mask(rows.index < 40, 0.5)).to_csv("control.csv", index=False)
    assert score(1, []) == [1]

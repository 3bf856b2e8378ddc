"""Today's costs as shares of version 0.1.0's, side by side, through the command line.

SYNTHBOARD_FIRST names the `synthboard` command of an environment that has that version.
"""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from speed.shapes import generated
from speed.timing import best_seconds, report

COMMANDS = {
    "first": os.environ.get("SYNTHBOARD_FIRST"),
    "today": Path(sys.executable).with_name("synthboard"),
}
pytestmark = pytest.mark.skipif(not COMMANDS["first"], reason="SYNTHBOARD_FIRST is not set")
FIDELITY = ["metrics=fidelity", "weighting=fidelity_only", "report=false"]


@pytest.fixture
def share(tmp_path, request):
    """Today's seconds over the first version's: the command's own, or a column of cells.csv."""

    def seconds(version, words, column, again):
        studies = (f"{version}{0 if again else n}" for n in itertools.count())

        def run():
            command = [COMMANDS[version], "run", *words, "--out", next(studies)]
            subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

        if column is None:
            return best_seconds(run, repeats=4)
        run()
        return pd.read_csv(tmp_path / f"{version}0" / "cells.csv")[column].item()

    def measure(*words, column=None, again=False):
        taken = {version: seconds(version, words, column, again) for version in COMMANDS}
        report(request.node.name, **taken, share=taken["today"] / taken["first"])
        return taken["today"] / taken["first"]

    return measure


def table(folder, *shape):
    generated(*shape, categories=6, seed=0).main.frame.to_csv(folder / "table.csv", index=False)
    return "--data", "table.csv"


def test_a_run_with_nothing_to_do(share):
    assert share("generator=independent", again=True) <= 1 / 2


def test_a_trivial_new_cell(share):
    assert share("generator=independent") <= 1 / 2


def test_three_adult_cells_with_fidelity_alone(share):
    cells = "dataset=adult", "generator=gaussian_copula,independent,uniform"
    assert share(*cells, *FIDELITY) <= 7 / 9.7


def test_scoring_diabetes130(share):
    cell = "dataset=diabetes130", "generator=cart", "report=false"
    assert share(*cell, column="score_seconds") <= 1 / 3


def test_scoring_a_million_numeric_rows(share, tmp_path):
    cell = *table(tmp_path, 10**6, 15, 0), "--target", "n0", "generator=cart", "report=false"
    assert share(*cell, column="score_seconds") <= 1 / 3


def test_boosted_on_500_columns(share, tmp_path):
    cell = *table(tmp_path, 2500, 250, 250), "generator=boosted", *only(tmp_path, "ks_complement")
    assert share(*cell, column="fit_seconds") <= 1 / 3


def test_cross_learning_on_300_columns(share, tmp_path):
    cell = *table(tmp_path, 2000, 150, 150), "generator=cart", *only(tmp_path, "cross_learning")
    assert share(*cell, column="score_seconds") <= 1 / 3


def only(folder, metric):
    """A suite and a weighting of one metric, since a run also scores what its weighting needs."""
    pillar = "utility" if metric == "cross_learning" else "fidelity"
    weighting = f"pillars: {{{pillar}: 1}}\n{pillar}: {{{metric}: 1}}"
    for group, text in {"metrics": f"{metric}: {{}}", "weighting": weighting}.items():
        (folder / "conf" / group).mkdir(parents=True)
        (folder / "conf" / group / "one.yaml").write_text(text)
    return "metrics=one", "weighting=one", "report=false"

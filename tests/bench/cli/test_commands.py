import contextlib
import json
import os
import pty
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd

import synthboard
from support import CASES, QUICK, command, fits
from support import synthboard as cli
from synthboard.cli.main import main


def test_help_and_list_import_no_heavy_library(project):
    script = (
        "import sys; from synthboard.cli.main import main;"
        "main(['list']); main(['list', 'metrics']);"
        "assert not {'numpy', 'hydra'} & set(sys.modules)"
    )
    listed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    for name in ("ctgan", "bootstrap", "penguins", "balanced", "quickstart", "dcr_share"):
        assert f"\n  {name}" in listed.stdout
    assert "leaderboard" in cli("--help", cwd=project).stdout
    assert "Did you mean 'run'" in cli("rnu", cwd=project, status=2).stderr


def test_run_prints_its_grid_and_leaderboard_the_whole_study(project, capsys):
    assert main(["run", *QUICK, "generator=bootstrap,copy", "seed=0,1", "jobs=1"]) == 0
    capsys.readouterr()
    data = ["--data", "control.csv", *QUICK[1:], "generator=bootstrap", "--target", "label"]
    assert main(["run", *data]) == 0
    printed = capsys.readouterr().out
    assert "control" in printed
    assert "copy" not in printed

    study = "results/default"
    assert main(["leaderboard", study, "weighting=release", "--format", "json"]) == 0
    assert {row["generator"]: row["composite"] for row in json.loads(capsys.readouterr().out)} == {
        "bootstrap": 0
    }
    assert "leak" in set(synthboard.open_study(study).scores()["metric"])
    chosen = ["--metric", "dcr", "--datasets", "mine", "--entrants", "copy,bootstrap"]
    assert main(["leaderboard", study, *chosen, "--format", "tex"]) == 0
    table = capsys.readouterr().out
    assert r"\toprule" in table
    assert "control" not in table
    assert main(["report", study]) == 0
    assert (project / study / "report.html").exists()
    # `control` has the rows of `mine`, so even its samples were there already.
    assert fits(project) == 2

    for mistake in (["--entrants", "cpy"], ["generator=copy"], ["weighting.fidelity.dcr=1"]):
        assert main(["leaderboard", study, *mistake]) == 2
    assert main(["leaderboard", "conf"]) == 2


def test_shared_tables_are_not_overwritten_for_want_of_their_cells(project, capsys):
    assert main(["run", *QUICK, "generator=independent", "jobs=1", "--out", "study"]) == 0
    shutil.copytree("study", "shared", ignore=shutil.ignore_patterns("private"))
    for name in ("leaderboard", "report"):
        assert main([name, "shared"]) == 2
        assert "without its private/ folder" in capsys.readouterr().err
    assert len(pd.read_csv("shared/cells.csv")) == 1


def test_a_terminal_gets_a_live_display(project):
    reading, terminal = pty.openpty()
    arguments = command("run", *QUICK, "generator=independent", "seed=0,1", "jobs=1")
    sweep = subprocess.Popen(
        arguments, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    )
    os.close(terminal)
    shown = b""
    # Linux tells the end of a terminal's output by an error.
    with contextlib.suppress(OSError):
        while chunk := os.read(reading, 4096):
            shown += chunk
    assert sweep.wait() == 0
    assert b"0/2 done" in shown
    assert b"\x1b[2K" in shown


def test_split_then_score_ranks_files_from_other_tools(project, capsys):
    source = str(CASES / "near_unique_text.csv")
    assert main(["split", "--data", source, "--target", "label", "--out", "parts"]) == 0
    assert main(["split", "--data", source, "--out", "parts"]) == 2
    train, holdout = (pd.read_csv(f"parts/{part}.csv") for part in ("train", "holdout"))
    assert (len(train), len(holdout)) == (480, 120)
    train.iloc[:, ::-1].to_csv("copied.csv", sep=";", decimal=",", index=False)
    normal = np.random.default_rng(0).normal(train["x"].mean(), train["x"].std(), len(train))
    train.assign(x=normal).drop(columns="note").to_parquet("redrawn.parquet")
    files = ["--train", "parts/train.csv", "--target", "label"]
    files += ["--synthetic", "copied.csv", "redrawn.parquet", "jobs=1", "report=false"]
    capsys.readouterr()

    assert main(["score", *files, "--holdout", "parts/holdout.csv", "--out", "with"]) == 0
    assert "100" in next(line for line in capsys.readouterr().err.splitlines() if "copied)" in line)
    board = pd.read_csv("with/leaderboard.csv").set_index("generator")
    assert board["leak"].to_dict() == {"copied": 1, "redrawn": 0}
    direct = synthboard.evaluate(train, pd.read_parquet("redrawn.parquet"), holdout, target="label")
    stored = pd.read_csv("with/scores.csv").query("generator == 'redrawn'").set_index("metric")
    pd.testing.assert_series_equal(stored["value"], direct.scores["value"], check_like=True)

    assert main(["score", *files, "--out", "without"]) == 0
    assert "holdout" in capsys.readouterr().out
    board = pd.read_csv("without/leaderboard.csv")
    assert board["composite"].isna().all()
    assert board["fidelity"].notna().all()

    train.drop(columns="x").to_csv("copied.csv", index=False)
    assert main(["score", *files, "--out", "bad"]) == 2
    assert "copied.csv" in capsys.readouterr().err


def test_inspect_prints_a_config_that_runs_as_it_is(project, capsys):
    source = str(CASES / "odd_column_names.csv")
    assert main(["inspect", source, "--target", "label"]) == 0
    (project / "conf/dataset/odd.yaml").write_text(capsys.readouterr().out)
    study = synthboard.run(
        [*QUICK, "dataset=odd", "generator=copy", "jobs=1"], data=source, target="label"
    )
    assert study.cells()["samples"].nunique() == 1
    assert len(study.cells()) == 2


def test_inspect_takes_its_file_as_run_does(project, capsys):
    source, setting = str(CASES / "control.csv"), "dataset.max_rows=50"
    printed = set()
    for words in ([source, setting], ["--data", source, setting], [setting, "--data", source]):
        assert main(["inspect", *words]) == 0
        printed.add(capsys.readouterr().out)
    assert len(printed) == 1
    assert "control.csv: 50 rows" in printed.pop()
    for words in ([], [source, "--data", source]):
        assert main(["inspect", *words]) == 2
        assert "takes one file" in capsys.readouterr().err


def test_scores_of_several_splits_add_up_to_an_interval(project, capsys):
    for seed in (0, 1):
        assert main(["split", "dataset=mine", f"seed={seed}", "--out", f"p{seed}"]) == 0
        for tool in ("a", "b"):
            (project / tool).mkdir(exist_ok=True)
            made = pd.read_csv(f"p{seed}/train.csv").sample(50, random_state=ord(tool))
            made.to_csv(f"{tool}/synth.csv", index=False)
        real = ["--train", f"p{seed}/train.csv", "--holdout", f"p{seed}/holdout.csv"]
        arguments = ["score", *QUICK, "jobs=1", *real, "--synthetic", "a/synth.csv", "b/synth.csv"]
        assert main([*arguments, f"seed={seed}"]) == 0
    board = pd.read_csv("results/default/leaderboard.csv").set_index("generator")
    assert board["cells"].to_dict() == {"a/synth": 2, "b/synth": 2}
    assert (
        "mine (96 training rows, 24 held out; seeds 0, 1; split anew"
        in (project / "results/default/methods.md").read_text()
    )

    capsys.readouterr()
    assert main([*arguments, "seed=0,1"]) == 2
    assert main([*arguments, "--train", "control.csv"]) == 2
    assert "100% of the holdout's rows are training rows" in capsys.readouterr().err


def test_a_scored_file_joins_the_leaderboard_of_a_run_on_the_same_table(project, capsys):
    data = ["--data", "control.csv", "--target", "label"]
    quick = [*QUICK[1:], "jobs=1"]
    assert main(["run", *data, *quick, "generator=bootstrap"]) == 0

    def score(split_seed, seed):
        assert main(["split", *data, f"seed={split_seed}", "--force"]) == 0
        pd.read_csv("train.csv").sample(50, random_state=0).to_csv("tool.csv", index=False)
        real = ["--train", "train.csv", "--holdout", "holdout.csv", "--target", "label"]
        return main(["score", *quick, f"seed={seed}", *real, "--synthetic", "tool.csv"])

    assert score(0, seed=0) == 0
    assert "synthboard leaderboard results/default" in capsys.readouterr().err
    assert score(1, seed=0) == 2
    assert "has split control differently for seed 0" in capsys.readouterr().err
    assert score(1, seed=1) == 0
    assert main(["run", *data, *quick, "generator=bootstrap", "seed=0,1"]) == 0
    board = pd.read_csv("results/default/leaderboard.csv").set_index("generator")
    assert board["cells"].to_dict() == {"bootstrap": 2, "tool": 2}
    assert set(pd.read_csv("results/default/cells.csv")["dataset"]) == {"control"}


def test_an_ascii_locale_is_no_obstacle(project):
    narrow = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    data = ["--data", CASES / "odd_column_names.csv"]
    assert "größe" in cli("inspect", data[1], cwd=project, env=narrow).stdout
    assert "↑" in cli("run", *data, "generator=cart,copy", cwd=project, env=narrow).stdout

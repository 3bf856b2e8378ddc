import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import synthboard
from support import QUICK, fits
from support import synthboard as cli
from synthboard.cli.main import main

ONE = [*QUICK, "generator=bootstrap", "jobs=1"]


def run(*overrides, **options):
    return synthboard.run([*ONE, *overrides], "study", **options)


def append(path, text):
    path.write_text(path.read_text() + text)


def test_nothing_that_only_concerns_scoring_causes_a_refit(project):
    first = run().cells()
    pd.testing.assert_frame_equal(run().cells(), first)
    run("metrics=[quick,betterdata]")
    run("weighting=fidelity_only")
    append(project / "conf/dataset/mine.yaml", "sensitive: [colour]\n")
    append(project / "plugins.py", "# A comment is no change.\n")
    study = run()
    assert study.leaderboard("release").loc[0, "leak"] == 1
    assert fits(project) == 1
    costs = ["fit_seconds", "sample_seconds", "peak_memory_mb"]
    assert first[costs].gt(0).all(axis=None)
    pd.testing.assert_frame_equal(study.cells()[costs], first[costs])


def test_changed_code_data_or_settings_never_get_an_old_result(project, capsys):
    (project / "helper.py").write_text("STEP = 1\n")
    append(project / "plugins.py", "\n\ndef unused():\n    import helper\n")
    run("seed=0,1")
    edits = [
        (project / "helper.py", "STEP = 22\n"),
        (project / "conf/generator/bootstrap.yaml", ""),
        (project / "control.csv", "50.5,red,yes\n"),
    ]
    for count, (path, addition) in enumerate(edits, start=3):
        path.write_text(path.read_text().replace("shift: 0.0", "shift: 1.0") + addition)
        capsys.readouterr()
        study = run()
        assert fits(project) == count
        assert "supersede" in capsys.readouterr().err
        # Seed 1 was made before the change.
        assert list(study.cells()["seed"]) == [0]
        assert "earlier version" in study.table("text")


def test_dry_run_tells_what_is_left_and_force_redoes(project, capsys):
    assert main(["run", *ONE, "--dry-run", "--out", "study"]) == 0
    assert not (project / "study").exists()
    run()
    capsys.readouterr()
    main(["run", *ONE, "seed=0,1", "--dry-run", "--out", "study"])
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()[2:]] == [
        "reuse",
        "run",
    ]
    run(force=True)
    assert fits(project) == 2


def test_a_study_can_be_moved(project):
    before = run().scores()
    shutil.move("study", "elsewhere")
    moved = synthboard.run(ONE, "elsewhere")
    assert fits(project) == 1
    pd.testing.assert_frame_equal(moved.scores(), before)
    assert len(pd.read_parquet(moved.path / moved.cells().loc[0, "samples"])) == 96


def test_a_newer_format_and_a_strangers_folder_are_refused(project):
    (project / "study").mkdir()
    (project / "study/scores.csv").write_text("mine")
    with pytest.raises(synthboard.InputError, match=r"scores\.csv would be overwritten"):
        run()
    (project / "study/study.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(synthboard.InputError, match=r"format 99.*Upgrade"):
        synthboard.open_study("study")
    assert (project / "study/scores.csv").read_text() == "mine"


def test_a_users_metric_fails_alone_is_retried_and_follows_its_code(project):
    append(project / "conf/metrics/quick.yaml", "mean_gap: plugins.mean_gap\n")
    (project / "faults").touch()
    status = run().scores().set_index("metric")["status"]
    assert status.to_dict() == {"column_shapes": "ok", "dcr": "ok", "mean_gap": "failed"}
    (project / "faults").unlink()
    gap = run().scores().set_index("metric").loc["mean_gap", "value"]
    plugins = project / "plugins.py"
    plugins.write_text(plugins.read_text().replace("value=gap", "value=2 * gap"))
    assert run().scores().set_index("metric").loc["mean_gap", "value"] == 2 * gap > 0
    plugins.write_text(plugins.read_text().replace("value=2 * gap", "value=1234.0"))
    assert "1234" in synthboard.open_study("study").table(metric="mean_gap")


def test_cells_scored_with_other_options_are_rescored_before_they_are_ranked(project):
    distances = ["weighting=shapes", "weighting.fidelity.wasserstein=1"]
    before = run(*distances).scores().set_index("metric").loc["wasserstein", "value"]
    scores = run(*distances, "generator=independent", "metrics.wasserstein.scale=range").scores()
    after = scores.set_index(["generator", "metric"]).loc[("bootstrap", "wasserstein"), "value"]
    assert 0 < after < before / 2
    assert fits(project) == 1


def test_code_edited_during_a_sweep_is_never_stored_under_the_old_key(project):
    append(project / "conf/metrics/quick.yaml", "mean_gap: plugins.mean_gap\n")
    (project / "faults").touch()
    errors = run("generator.fault=edit", "seed=0,1").cells()["error"]
    assert "A metric's code changed" in errors[0]
    assert "The generator's code changed" in errors[1]


def test_a_forced_fit_that_fails_loses_nothing(project):
    before = run("generator.fault=raise").scores()
    (project / "faults").touch()
    assert run("generator.fault=raise", force=True).cells()["status"].item() == "failed"
    pd.testing.assert_frame_equal(run("generator.fault=raise").scores(), before)
    assert fits(project) == 2


def test_a_finished_run_imports_nothing_that_only_scoring_needs(project):
    arguments = ["run", "generator=independent"]
    script = f"""
import sys
from synthboard.cli.main import main
assert main({arguments}) == 0
print(sorted({{"numba", "sklearn", "scipy.stats", "matplotlib"}} & set(sys.modules)))
"""
    cli(*arguments, cwd=project)
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines()[-1] == "[]"

"""Each fault is injected for real, and a rerun must give the scores of an undisturbed run."""

import contextlib
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

import synthboard
from support import QUICK, command, fits, processes_in, wait_until
from support import synthboard as cli

GRID = [*QUICK, "generator=bootstrap,independent", "seed=range(4)"]


def scores(folder):
    return pd.read_csv(f"{folder}/scores.csv")


def assert_as_undisturbed(folder, overrides):
    synthboard.run([*overrides, "jobs=1"], "undisturbed")
    assert len(scores(folder)) > 0
    pd.testing.assert_frame_equal(scores(folder), scores("undisturbed"), check_exact=True)


def start(*arguments):
    return subprocess.Popen(
        command("run", *arguments),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # Tests started in a shell's background would hand down an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def assert_no_orphans(project):
    wait_until(lambda: not processes_in(project), seconds=30)


def assert_no_temporary_files(project):
    folders = (project / "scratch.log").read_text().splitlines()
    assert folders
    assert not any(Path(folder).exists() for folder in folders)


def test_every_fault_is_recorded_and_the_sweep_goes_on(project):
    (project / "faults").touch()
    faults = "generator.fault=null,raise,segfault,kill,exit,columns,hog,hang"
    grid = [*QUICK, "generator=bootstrap", faults, "limits.seconds=10", "limits.memory_gb=0.8"]
    done = cli("run", *grid, "jobs=2", "--out", "study", cwd=project, status=1)
    assert_no_orphans(project)
    assert_no_temporary_files(project)

    cells = pd.read_csv("study/cells.csv").set_index("generator")
    expected = {
        "raise": ("failed", "RuntimeError"),
        "segfault": ("failed", "SIGSEGV"),
        "kill": ("failed", "SIGKILL"),
        "exit": ("failed", "SystemExit"),
        "columns": ("failed", "wrong columns: missing 'x'"),
        "hang": ("timeout", "limits.seconds"),
        "hog": ("out_of_memory", "limits.memory_gb"),
    }
    for fault, (status, reason) in expected.items():
        cell = cells.loc[f"bootstrap(fault={fault})"]
        assert (cell["status"], cell["composite"]) == (status, 0)
        assert reason in cell["error"]
        assert reason in done.stderr
    assert cells.loc["bootstrap", "status"] == "ok"
    logs = "".join(path.read_text() for path in (project / "study/private/logs").iterdir())
    assert "in fit" in logs
    assert "planted fault" in done.stderr
    assert "planted fault" not in "".join(cells["error"].dropna())
    assert "Segmentation fault" in logs

    (project / "faults").unlink()
    synthboard.run([*grid, "jobs=1"], "study")
    assert fits(project) == 8 + 7
    assert_as_undisturbed("study", grid)


def test_a_sweep_killed_at_random_moments_loses_nothing(project):
    rng = random.Random(0)
    # Each run brings new seeds, so it has fits left however far the one before got.
    for jobs, seeds in ((1, 4), (2, 8), (2, 12)):
        enough = fits(project) + rng.randint(2, 3)
        sweep = start(*GRID, f"seed=range({seeds})", f"jobs={jobs}", "--out", "study")
        wait_until(lambda enough=enough: fits(project) >= enough)
        time.sleep(rng.uniform(0, 0.3))
        family = psutil.Process(sweep.pid).children(recursive=True)
        sweep.kill()
        for process in family if jobs == 1 else []:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        sweep.communicate()
        assert_no_orphans(project)
    synthboard.run([*GRID, "seed=range(12)", "jobs=1"], "study")
    # At most the fits that were under way are done twice.
    assert fits(project) <= 12 + 5
    assert_as_undisturbed("study", [*GRID, "seed=range(12)"])


@pytest.mark.parametrize(("jobs", "how"), [(1, "ctrl-c"), (2, "ctrl-c"), (2, "kill")])
def test_stopping_a_sweep_leaves_no_orphans(project, jobs, how):
    (project / "faults").touch()
    grid = [*QUICK, "generator=bootstrap", "generator.fault=null,hang", f"jobs={jobs}"]
    sweep = start(*grid, "--out", "study")
    cells = project / "study/private/cells"
    wait_until(lambda: (project / "hanging").exists() and any(cells.glob("[!.]*")))
    if how == "kill":
        sweep.kill()
    else:
        os.killpg(sweep.pid, signal.SIGINT)
    output, _ = sweep.communicate(timeout=60)
    assert_no_orphans(project)
    assert_no_temporary_files(project)
    if how == "ctrl-c":
        assert sweep.returncode == 130
        assert "Traceback" not in output
        assert list(pd.read_csv("study/leaderboard.csv")["generator"]) == ["bootstrap"]


def test_the_sweep_outlives_a_worker(project):
    (project / "faults").touch()
    grid = [*QUICK, "generator=bootstrap", "generator.fault=hang", "seed=0,1,2", "jobs=2"]
    sweep = start(*grid, "--out", "study")
    wait_until((project / "hanging").exists)
    (project / "faults").unlink()
    next(p for p in psutil.Process(sweep.pid).children() if p.children()).kill()
    output, _ = sweep.communicate(timeout=120)
    assert sweep.returncode == 0, output
    assert list(pd.read_csv("study/cells.csv")["status"]) == ["ok"] * 3
    assert_no_orphans(project)


def test_the_signal_that_comes_before_pre_emption_is_no_failure_of_the_cell(project):
    (project / "faults").touch()
    sweep = start(*QUICK, "generator=bootstrap", "generator.fault=hang", "--out", "study")
    wait_until((project / "hanging").exists)
    (project / "faults").unlink()
    for process in psutil.Process(sweep.pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
    output, _ = sweep.communicate(timeout=120)
    assert sweep.returncode == 0, output
    assert fits(project) == 2


def test_damaged_files_are_noticed_and_redone(project):
    synthboard.run([*GRID, "jobs=1"], "study")
    kinds = ["samples/*/*.parquet", "samples/*/generation*", "splits/*/train/*.parquet"]
    kinds += ["splits/*/holdout/tables*", "scores/*", "cells/*", "../study.json"]
    for number, pattern in enumerate(kinds):
        paths = sorted((project / "study/private").glob(pattern))
        path = paths[number % len(paths)]
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    # A changed digit leaves the JSON valid.
    path = sorted((project / "study/private/scores").iterdir())[-1]
    path.write_text(path.read_text().replace('"value": 0.', '"value": 0.1'))
    synthboard.run([*GRID, "jobs=1"], "study")
    assert fits(project) <= 4 + 2
    assert_as_undisturbed("study", GRID)


@pytest.mark.parametrize(("most_bytes", "status"), [(100, 2), (30_000, 1)])
def test_a_disk_that_refuses_writes_costs_only_a_rerun(project, most_bytes, status):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    grid = [*QUICK, "generator=independent", "rows=50,50000", "jobs=1"]
    done = cli(
        "run", *grid, "--out", "study", cwd=project, status=status, preexec_fn=limit_file_size
    )
    assert "too large" in done.stderr
    assert "Traceback" not in done.stderr
    synthboard.run(grid, "study")
    assert_as_undisturbed("study", grid)


def test_two_runs_share_a_study_and_fit_each_cell_once(project):
    sweeps = [start(*GRID, "jobs=1", "--out", "study") for _ in range(2)]
    for sweep in sweeps:
        output, _ = sweep.communicate()
        assert sweep.returncode == 0, output
    assert fits(project) == 4
    assert_as_undisturbed("study", GRID)


def test_scores_are_the_same_at_any_jobs_and_under_submitit(project, monkeypatch):
    # A lone cell is then scored on every core.
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    grid = ["dataset=mine", "generator=gaussian_copula,cart", "report=false"]
    cli("run", *grid, "jobs=2", "--out", "${pool}", cwd=project)
    cli("run", *grid, "hydra/launcher=submitit_local", "--out", "it's, odd (ü)", cwd=project)
    assert_no_orphans(project)
    assert_as_undisturbed("${pool}", grid)
    assert_as_undisturbed("it's, odd (ü)", grid)

"""The node runs one task at a time, and an array holds three."""

import subprocess
from pathlib import Path

import pandas as pd

from support import QUICK, command, fits, wait_until

SLURM = [*QUICK, "hydra/launcher=submitit_slurm", "generator=bootstrap", "--out", "study"]


def start(*overrides):
    arguments = command("run", *SLURM, *overrides)
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(sweep, status):
    output, _ = sweep.communicate(timeout=600)
    assert sweep.returncode == status, output
    assert "Traceback" not in output
    return output


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def submitted():
    return len(list(Path("study/private/launcher").rglob("*_submitted.pkl")))


def statuses():
    return list(pd.read_csv("study/cells.csv")["status"])


def start_hanging(project, *overrides, seeds):
    (project / "faults").touch()
    sweep = start("generator.fault=hang", f"seed=range({seeds})", *overrides)
    wait_until((project / "hanging").exists)
    return sweep


def test_a_large_sweep_is_split_and_outlives_its_first_task(project):
    once = "hydra.launcher.setup=['if mkdir died; then exit 1; fi']"
    finish(start("seed=range(4)", once), 0)
    assert statuses() == ["ok"] * 4
    assert (submitted(), fits(project)) == (5, 4)


def test_what_is_cancelled_stays_cancelled(project):
    sweep = start_hanging(project, seeds=3)
    slurm("scancel", "--partition=all")
    assert "3 cell(s) were cancelled" in finish(sweep, 130)
    assert (submitted(), statuses(), slurm("squeue", "-h")) == (3, [], "")


def test_a_failed_node_costs_only_the_task_that_it_ran(project):
    sweep = start_hanging(project, seeds=3)
    slurm("scontrol", "update", "nodename=node", "state=down", "reason=check")
    wait_until(lambda: submitted() > 3)
    (project / "faults").unlink()
    slurm("scontrol", "update", "nodename=node", "state=resume")
    finish(sweep, 0)
    assert statuses() == ["ok"] * 3
    assert submitted() == 4


def test_a_task_that_never_starts_is_no_failure_of_the_generator(project):
    assert "twice died before" in finish(start("hydra.launcher.setup=['exit 1']"), 1)
    assert (submitted(), statuses()) == (2, [])


def test_a_task_out_of_time_is_recorded_and_not_repeated(project):
    sweep = start_hanging(project, "hydra.launcher.timeout_min=5", seeds=1)
    # The warning that SLURM sends before the time limit.
    slurm("scancel", "--partition=all", "--signal=USR2")
    assert "timeout_min" in finish(sweep, 1)
    assert (submitted(), statuses()) == (1, ["timeout"])


def test_a_refusal_is_told_briefly(project):
    assert "partition" in finish(start("hydra.launcher.partition=absent"), 2)

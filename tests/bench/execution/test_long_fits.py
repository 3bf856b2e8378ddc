"""Progress, checkpoints and shared GPUs, as a user's own class gets them."""

import json
import os
import shutil
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import synthboard
from support import QUICK, ROOT
from synthboard.execution import fit_monitor, launch, progress
from synthboard.execution.fit_monitor import CellFitState, StoredFitMonitor
from synthboard.execution.gpus import GpuSlots
from synthboard.generators.fit_progress import as_current_fit, current_fit
from synthboard.generators.model import fit_and_sample
from synthboard.store.folder import Store
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load

COUNTER = [*QUICK, "generator=counter", "jobs=1"]
SEATED = [*QUICK, "generator=seated", "limits.seconds=100"]


@pytest.fixture(autouse=True)
def plugins(project, monkeypatch):
    shutil.copy(ROOT / "tests/bench/long_plugins.py", project)
    configs = {
        "counter": "Counter\nepochs: 6\npause: 0.0\nclaimed: null",
        "seated": "Seated\ncompany: 1\nenable_gpu: true",
        "witness": "Witness",
    }
    for name, text in configs.items():
        (project / f"conf/generator/{name}.yaml").write_text(f"_target_: long_plugins.{text}")
    # Importing the plug-ins shortens these, and they must be put back.
    for name in ("REPORT_SECONDS", "CHECKPOINT_SECONDS", "CHECKPOINT_SHARE"):
        monkeypatch.setattr(fit_monitor, name, getattr(fit_monitor, name))
    yield
    sys.modules.pop("long_plugins", None)


def run(*overrides, out="study", **options):
    """The study's cells, and the epochs that this run trained."""
    (log := Path("epochs.log")).write_text("")
    synthboard.run(list(overrides), out, **options)
    return Store.open(out).cells(), list(map(int, log.read_text().split()))


def checkpoints():
    return list(Path("study/private/checkpoints").rglob("*.state"))


def killed_at(epoch, *overrides):
    Path("die").write_text(str(epoch))
    (cell,), _ = run(*overrides)
    assert cell.status == "failed"
    assert len(checkpoints()) == 1


def test_a_killed_fit_resumes_to_the_same_rows_and_counts_its_earlier_time():
    slow = [*COUNTER, "generator.pause=0.1"]
    killed_at(4, *slow)
    (cell,), epochs = run(*slow)
    assert epochs == [4, 5]
    assert cell.generation.fit_seconds >= 0.6
    assert not list(Path("study/private/checkpoints").iterdir())
    (whole,), _ = run(*slow, out="whole")
    pd.testing.assert_frame_equal(
        pd.read_parquet(Path("study", Store.open("study").samples_file(cell))),
        pd.read_parquet(Path("whole", Store.open("whole").samples_file(whole))),
    )


def test_force_starts_afresh_and_a_checkpoint_that_fails_is_a_warning():
    killed_at(4, *COUNTER)
    Path("full").touch()
    (cell,), epochs = run(*COUNTER, force=True)
    assert (cell.status, epochs) == ("ok", list(range(6)))
    assert "could not be saved" in cell.generation.warnings[-1]


def test_a_checkpoint_outlasts_a_failed_save_and_is_absent_once_damaged(project):
    fit_monitor.CHECKPOINT_SECONDS, fit_monitor.CHECKPOINT_SHARE = 0, float("inf")
    fit = StoredFitMonitor(project / "kept", CellFitState(lambda progress: None))
    fit.progress(1, 9, lambda path: path.write_text("first"))
    fit.progress(2, 9, lambda path: path.write_text("half") / 0)
    assert [path.read_text() for path in project.glob("kept/*.state")] == ["first"]
    fit.checkpoint.write_text("altered")
    assert fit.checkpoint is None


def test_resuming_buys_no_time_past_the_limit():
    slow = [*COUNTER, "generator.pause=0.4"]
    killed_at(5, *slow)
    (cell,), _ = run(*slow, "limits.seconds=2")
    assert cell.status == "timeout"
    assert not checkpoints()


def test_each_fit_of_a_cell_has_a_checkpoint_of_its_own(project):
    class Dying:
        """Notes what it finds, saves, and dies at the last table."""

        def __init__(self, setting=0):
            self.setting = setting

        def fit(self, data, schema, seed):
            fit, own = current_fit(), f"{self.setting} {seed} {list(data)}"
            found.append(fit.checkpoint and fit.checkpoint.read_text() == own)
            fit.progress(1, 2, lambda path: path.write_text(own))
            if len(found) == len(related.owned()):
                raise KeyboardInterrupt

    fit_monitor.CHECKPOINT_SECONDS = 0
    path = ROOT / "tests/cases/everyday/composite_key.sqlite"
    related = load(DatasetConfig(path=str(path), target="y")).dataset
    assert len(related.owned()) > 1
    for setting, seed, expected in [(0, 0, None), (1, 0, None), (0, 1, None), (0, 0, True)]:
        found, fit = [], StoredFitMonitor(project / "kept", CellFitState(lambda progress: None))
        with as_current_fit(fit), pytest.raises(KeyboardInterrupt):
            fit_and_sample(partial(Dying, setting=setting), related, seed)
        assert set(found) == {expected}


def test_a_long_fit_shows_its_time_left_and_names_the_small_variant(monkeypatch, capsys):
    monkeypatch.setattr(progress, "WATCHED_SECONDS", 0)
    monkeypatch.setattr(progress, "LINE_SECONDS", 0)
    run(*COUNTER, "generator.pause=0.25", "generator.claimed=null,1000000")
    said = capsys.readouterr().err
    assert "% fitted, " in said
    (notice,) = (line for line in said.splitlines() if "hours on this machine" in line)
    assert "claimed=1000000" in notice
    assert notice.endswith("For a quicker fit, run generator=bootstrap.")


@pytest.fixture
def gpus(project, monkeypatch):
    """A stand-in for nvidia-smi, which lists GPUs with so many GB free."""

    def install(*free):
        rows = "".join(f"{i}, GPU-{i}, {gb and gb * 1024}\n" for i, gb in enumerate(free))
        (program := project / "nvidia-smi").write_text(f"#!/bin/sh\nprintf '{rows}'\n")
        program.chmod(0o755)

    monkeypatch.setenv("PATH", f"{project}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return install


def test_a_fit_asks_cuda_itself_for_a_gpu_and_compiles_on_its_own_threads():
    run(*QUICK, "generator=witness", "threads=3")
    at_import, at_fit = json.loads(Path("variables.json").read_text())
    assert at_import["PYTORCH_NVML_BASED_CUDA_CHECK"] == "1"
    assert "PYTORCH_NVML_BASED_CUDA_CHECK" not in at_fit
    assert at_import["TORCHINDUCTOR_COMPILE_THREADS"] == "3"


def test_cells_that_run_together_get_a_gpu_each(gpus):
    gpus(40, 40)
    cells, _ = run(*SEATED, "seed=0,1", "jobs=2", "generator.company=2")
    assert sorted(cell.generation.details.device for cell in cells) == ["GPU-0", "GPU-1"]


@pytest.mark.parametrize(
    ("free", "visible", "enabled", "seats", "jobs"),
    [
        ((12, 25, 3), None, True, ["GPU-1", "GPU-0", "GPU-1"], 3),
        ((12, 25, 3), "2,0", True, ["0"], 1),
        ((3, None), None, True, ["GPU-0", "GPU-1"], 2),
        ((12, 25), "-1", True, [], 5),
        ((12, 25), None, False, [], 5),
        ((), None, True, [], 5),
    ],
)
def test_the_default_jobs_allows_for_gpu_memory(
    gpus, monkeypatch, free, visible, enabled, seats, jobs
):
    class Planned(Exception):
        pass

    def stop(store, job_folder, shared, jobs, at_once, seated: GpuSlots):
        raise Planned(seated.slots, at_once)

    gpus(*free)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr(launch.joblib, "cpu_count", lambda: 64)
    monkeypatch.setattr(launch, "BASE_BYTES", 1)
    monkeypatch.setattr(launch, "_Launcher", stop)
    with pytest.raises(Planned) as planned:
        run(*SEATED, "seed=range(5)", f"generator.enable_gpu={enabled}")
    assert planned.value.args == (seats, jobs)

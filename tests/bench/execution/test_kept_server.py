"""Runs in one process share a fork server, and get the results that a new one would give."""

import json
import multiprocessing
import shutil
import sys
from pathlib import Path

import psutil
import pytest

import synthboard
from support import QUICK, processes_in
from synthboard.execution.processes.client import close_server

WITNESS = """
import json, os
from pathlib import Path
from plugins import Bootstrap

class Witness(Bootstrap):
    def fit(self, data, schema, seed):
        import helper
        seen = {"server": os.getppid(), "step": helper.STEP, "mood": os.environ.get("MOOD")}
        Path("seen.json").write_text(json.dumps(seen))
        super().fit(data, schema, seed)
"""


@pytest.fixture
def seen(project):
    """Runs the witness in the working directory, and gives what its fit saw."""
    Path("witness.py").write_text(WITNESS)
    Path("helper.py").write_text("STEP = 1\n")
    Path("conf/generator/witness.yaml").write_text("_target_: witness.Witness\n")

    def run():
        synthboard.run([*QUICK, "generator=witness"], "study", force=True)
        return json.loads(Path("seen.json").read_text())

    yield run
    sys.modules.pop("witness", None)


def test_the_next_run_has_the_same_server_but_its_own_folder_and_code(
    seen, project, tmp_path_factory, monkeypatch
):
    first = seen()
    assert not processes_in(project)
    assert not [f for f in psutil.Process(first["server"]).open_files() if "study" in f.path]
    Path("helper.py").write_text("STEP = 22\n")
    assert seen() == first | {"step": 22}

    sys.path.remove(str(project))
    monkeypatch.chdir(shutil.copytree(project, tmp_path_factory.mktemp("other") / "project"))
    Path("helper.py").write_text("STEP = 333\n")
    assert seen() == first | {"step": 333}


def test_a_changed_variable_or_preloaded_module_reaches_the_next_run(seen, monkeypatch):
    seen()
    monkeypatch.setenv("MOOD", "calm")
    Path("witness.py").write_text(WITNESS + "    imports = ('helper',)\n")
    assert seen()["mood"] == "calm"
    Path("helper.py").write_text("STEP = 22\n")
    assert seen()["step"] == 22


def test_a_fork_of_the_caller_gets_a_server_of_its_own(seen):
    first = seen()
    fork = multiprocessing.get_context("fork").Process(target=seen, daemon=True)
    fork.start()
    fork.join(120)
    assert fork.exitcode == 0
    assert json.loads(Path("seen.json").read_text())["server"] != first["server"]
    assert seen() == first


def test_scoring_is_warmed_up_although_tuning_has_imported_its_module(project):
    """Otherwise every cell's scoring would spend seconds on loading its libraries."""
    Path("warm.py").write_text(
        "import sys, synthboard\n"
        "@synthboard.metric(pillar='fidelity')\n"
        "def warm(tables): return synthboard.Measurement(float('numba' in sys.modules), 1)\n"
    )
    Path("conf/metrics/quick.yaml").write_text("warm: warm.warm")
    close_server()
    study = synthboard.run([*QUICK, "generator=cart", "tune.trials=2"], "study")
    assert study.scores().set_index("metric").loc["warm", "value"] == 1

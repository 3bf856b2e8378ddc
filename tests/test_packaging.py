import os
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from support import ROOT

pytestmark = pytest.mark.slow

FOLDERS = {
    "bench": "",
    "conf": "conf/",
    "generators": "generators/",
    "metrics": "metrics/",
    "tabular": "tabular/",
}


def test_the_wheel_holds_every_file_and_runs_a_sweep_on_its_own(tmp_path):
    source, site, work = (tmp_path / name for name in ("source", "site", "work"))
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    expected = {
        f"synthboard/{inside}{path.relative_to(source / folder).as_posix()}"
        for folder, inside in FOLDERS.items()
        for path in (source / folder).rglob("*.*")
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, source], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("synthboard/")} == expected
        wheel.extractall(site)

    # A user's modules that share our folders' names must do no harm.
    work.mkdir()
    for name in ("metrics", "generators"):
        (work / f"{name}.py").write_text("raise RuntimeError('the wrong module')")
    script = (
        "import synthboard.conf, synthboard; print(synthboard.conf.__file__);"
        "synthboard.run(['dataset=penguins', 'generator=cart'], 'study')"
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=work, env=environment, capture_output=True, text=True
    )
    assert done.stdout.startswith(str(site)), done.stderr
    assert pd.read_csv(work / "study/leaderboard.csv").loc[0, "cells_ok"] == 1
    assert (work / "study/report.html").exists()

"""One real study with values planted in its rows. It is made once, and each test has a copy."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import synthboard

CONFIGS = {
    "dataset/clinic": """
path: Plantedfolder/clinic.csv
target: label
columns: {ward: categorical, town: categorical, name: text, pay: numerical}
orders: {ward: [Plantedeast, Plantedwest]}
public: {pay: [0, 987654.321]}
replace: {town: {Plantedold: Plantedtown}}
constraints: [{type: FixedIncrements, column_name: code, increment_value: 7654321987}]
""",
    "generator/teller": """
_target_: telling_plugins.Teller
fails: false
favourite: ""
fill: 0.0
login: ${oc.env:TELLER_LOGIN}
notes: see /home/Plantedhome/notes.txt
""",
    "metrics/told": """
column_shapes: {}
wasserstein: {}
rule_violations: {}
telling: {_target_: telling_plugins.telling, greeting: plantedoption}
refusing: telling_plugins.refusing
""",
    "weighting/shapes": "fidelity: {column_shapes: 1}\n",
    "weighting/distance": "fidelity: {wasserstein: 1}\n",
    "weighting/pairs": "fidelity: {pair_trends: 1}\n",
    "experiment/ours": """# @package _global_
defaults:
  - override /dataset: clinic
  - override /metrics: told
  - override /weighting: shapes
  - _self_
jobs: 1
report: false
""",
}


def planted_rows():
    rng, rows = np.random.default_rng(0), 120
    return pd.DataFrame(
        {
            "ward": rng.choice(["Plantedeast", "Plantedwest"], rows),
            "town": rng.choice(["Plantedtown", "Plantedold", "cart"], rows),
            "name": [f"Ada Planted{number}x" for number in range(rows)],
            "pay": np.where(np.arange(rows) < 12, 987654.321, rng.normal(500, 50, rows).round(1)),
            "code": 7654321987 * rng.integers(1, 40, rows) + (np.arange(rows) < 9),
            "label": rng.choice(["yes", "no"], rows),
        }
    )


def enter(folder, patch):
    patch.chdir(folder)
    patch.setenv("TELLER_LOGIN", "plantedsecret")
    patch.setattr(sys, "path", list(sys.path))
    patch.delitem(sys.modules, "telling_plugins", raising=False)


@pytest.fixture(scope="session")
def first_lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name, text in CONFIGS.items():
        (path := folder / "conf" / f"{name}.yaml").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (folder / "Plantedfolder").mkdir()
    planted_rows().to_csv(folder / "Plantedfolder/clinic.csv", index=False)
    shutil.copy(Path(__file__).with_name("telling_plugins.py"), folder)
    with pytest.MonkeyPatch.context() as patch:
        enter(folder, patch)
        grid = ["experiment=ours", "generator=teller,independent,smote", "seed=0,1"]
        synthboard.run([*grid, "generator.fails=false,true"], "study").share("shared")
    (folder / "fits.log").unlink()
    return folder


@pytest.fixture
def lab(first_lab, tmp_path, monkeypatch):
    """A working directory with `study`, of four entrants and two seeds, and `shared`, its share."""
    shutil.copytree(first_lab, folder := tmp_path / "lab")
    enter(folder, monkeypatch)
    yield folder
    sys.modules.pop("telling_plugins", None)

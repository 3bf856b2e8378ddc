"""These share one real environment: that of `mst` and `aim`, which has an older numpy than ours."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import synthboard
from support import QUICK, ROOT, processes_in
from support import synthboard as command
from synthboard.cli.main import main
from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.generators.outside.environment import Environment
from synthboard.planning.generator_config import build
from synthboard.planning.remote_class import files_within_timeout
from synthboard.planning.sweep import plan_sweep
from synthboard.store.folder import Store
from synthboard.tabular.schema import Schema

MST = yaml.safe_load((ROOT / "conf/generator/mst.yaml").read_text())
LIGHT = MST["_environment_"]
CLASS = {"_target_": "elsewhere.Resample", "_environment_": LIGHT, "fault": None}
PROGRAM = {
    "_target_": "synthboard.generators.command.Command",
    # A class's environment always has pandas, so this is the same one.
    "_environment_": LIGHT | {"requirements": [*LIGHT["requirements"], "pandas"]},
    "arguments": ["python", "program.py", "{train}", "{output}", "{shift}", "{seed}"],
    "shift": 0,
}
SCRIPT = """import sys, dpmm, pandas
rows = pandas.read_csv(sys.argv[1])
rows.assign(x=rows.x + float(sys.argv[3])).to_csv(sys.argv[2], index=False)
"""


@pytest.fixture(autouse=True)
def elsewhere(project, monkeypatch):
    monkeypatch.setenv("SYNTHBOARD_ENVIRONMENTS", str(ROOT / "build" / "test-environments"))
    monkeypatch.setenv("UV_COMPILE_BYTECODE", "0")
    shutil.copy(Path(__file__).with_name("elsewhere.py"), project)


def configure(**generators):
    for name, config in generators.items():
        Path(f"conf/generator/{name}.yaml").write_text(yaml.safe_dump(config))


def plan(*overrides):
    composer = Composer()
    return plan_sweep(composer, expand(composer, [*QUICK, *overrides], [], None), "", False)


def test_classes_and_programs_run_in_their_environment_and_fail_alone(project):
    (project / "program.py").write_text(SCRIPT)
    broken = CLASS | {"_environment_": {"requirements": ["numpy==1.26.4", "numpy==2.0.0"]}}
    configure(mine=CLASS, raises=CLASS | {"fault": "raise"}, program=PROGRAM, broken=broken)
    chosen = ["generator=mine,raises,program,broken", "generator.shift=1000", "jobs=1"]
    study = synthboard.run([*QUICK, *chosen], "study")
    store = Store.open("study")
    cells = {cell.generator: cell for cell in store.cells()}

    assert np.__version__ != "1.26.4"
    assert "numpy 1.26.4 hydra None ['x'" in store.log_path(cells["mine"]).read_text()
    assert cells["mine"].generation.details.loss == {"curve 1": [1, 1, 1]}
    assert study.samples("mine", "program(shift=1000)")["x"].min() > 500
    methods = (project / "study/methods.md").read_text().partition("## Environments")
    assert "numpy 1.26.4" in methods[2]
    assert "numpy 1.26.4" not in methods[0]

    assert cells["raises"].error.startswith("KeyError.")
    assert "planted" not in cells["raises"].error
    assert "elsewhere.py" in store.log_path(cells["raises"]).read_text()
    assert "could not be built" in cells["broken"].error
    assert "numpy==2.0.0" in store.log_path(cells["broken"]).read_text()


def test_a_class_in_its_environment_keeps_the_rules():
    x = np.random.default_rng(0).normal(50, 10, (2, 200)).round(2)
    real = pd.DataFrame({"x": x[0], "y": x[1], "total": x.sum(axis=0)})
    real.loc[0, "total"] = 0
    generator = build(CLASS | {"keep_rules": True})
    generator.fit(real, Schema(dict.fromkeys(real, "numerical")), 0)
    new = generator.sample(2000, 0)
    assert np.allclose(new["x"] + new["y"], new["total"])
    assert "loss" in generator.details


def test_resolved_versions_key_the_samples(monkeypatch):
    def key():
        return next(iter(plan("generator=mst").jobs.values())).cell.sample_key

    before, versions = key(), Environment.versions
    assert key() == before
    monkeypatch.setattr(Environment, "versions", lambda self: versions(self) | {"tqdm": "0.1"})
    assert key() != before


def test_a_dry_run_and_a_glob_build_nothing(project, monkeypatch, capsys):
    monkeypatch.setenv("SYNTHBOARD_ENVIRONMENTS", str(project / "cache"))
    configure(mine=CLASS)
    assert main(["run", *QUICK, "generator=mine,great", "--dry-run"]) == 0
    assert "Would build the environment of great" in capsys.readouterr().err
    assert "synthboard build generator=mine" in " ".join(plan("generator=glob([m*,copy])").notices)
    assert main(["build", "generator=glob(*)"]) == 2
    assert not (project / "cache").exists()


def test_check_generator_takes_a_class_in_its_environment():
    generator = synthboard.in_environment("elsewhere.Resample", LIGHT, epochs=2)
    synthboard.check_generator(generator)
    assert getattr(generator, generator.iterations) == 2


def test_a_process_that_dies_is_named():
    generator = synthboard.in_environment("elsewhere.Resample", LIGHT, fault="exit")
    with pytest.raises(InputError, match="exited with status 3"):
        generator.fit(pd.DataFrame({"x": [1]}), Schema({"x": "numerical"}), 0)


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"requirements": "numpy"}, "must be a list"),
        ({"requirement": ["numpy"]}, "Did you mean 'requirements'"),
        ({"requirements": ["numpy"], "python": 3.10}, "Quote"),
        ({"requirements": ["-r requirements.txt"]}, "lists packages"),
        ({"requirements": ["./conf"]}, "no wheel"),
    ],
)
def test_a_bad_environment_is_refused(environment, message):
    configure(mine=CLASS | {"_environment_": environment})
    with pytest.raises(InputError, match=message):
        plan("generator=mine")


def test_aim_spends_only_what_the_domains_left():
    settings = {"sizes": {"a": 3, "b": 2}, "rho_spent": 0.01, "bins": 1, "n_iters": 5}
    settings |= {"epsilon": 1.0, "delta": 1e-5, "rounds": 2, "degree": 2, "secure_noise": False}
    metered = synthboard.in_environment("elsewhere.Metered", LIGHT, name="Aim", settings=settings)
    metered.fit(pd.DataFrame({"a": [0, 1, 2] * 20, "b": [0, 1] * 30}), Schema({}), 0)
    # Nine tenths go to the two columns, and nine tenths of the rest to their pair. What is left
    # pays for choosing the pair.
    assert metered.details["share"] == pytest.approx(0.99)


def test_mst_learns_a_relation_and_shows_no_value_of_one_row():
    Environment.from_config(LIGHT, ("pandas",)).build()
    colours = np.array(["red", "blue"] * 1000 + ["secret"], object)
    data = pd.DataFrame({"colour": colours, "size": np.where(colours == "red", 1, 2)})
    data.loc[2000, "size"] = 10**6
    generator = build(MST, n_iters=200)
    generator.fit(data, Schema({"colour": "categorical", "size": "numerical"}), 0)
    made = generator.sample(2000, 0)
    assert set(made["colour"]) == {"red", "blue"}
    assert made["size"].max() < 10
    assert ((made["colour"] == "red") == (made["size"] == 1)).mean() > 0.9
    assert generator.details == {
        "epsilon": 1.0,
        "delta": 1e-5,
        "noisy_rows": pytest.approx(2001, rel=0.1),
    }


def test_the_command_notices_an_edit_to_a_class_that_it_never_imports(project):
    """In a process of its own, where nothing has put the working directory on the path."""
    configure(mine=CLASS)
    run = ["run", *QUICK, "generator=mine", "jobs=1"]
    command(*run, cwd=project)
    assert "reuse" in command(*run, "--dry-run", cwd=project).stdout
    source = project / "elsewhere.py"
    source.write_text(source.read_text() + "EDITED = True\n")
    assert "reuse" not in command(*run, "--dry-run", cwd=project).stdout


def test_a_class_that_hangs_on_import_times_out_in_its_own_cell(project):
    (project / "hanging.py").write_text("import time\ntime.sleep(600)\n")
    configure(mine={"_target_": "hanging.Mine", "_environment_": LIGHT, "epochs": 1})
    study = synthboard.run([*QUICK, "generator=mine", "limits.seconds=1", "jobs=1"], "study")
    assert list(study.cells()["status"]) == ["timeout"]
    assert not processes_in(project)


def test_planning_does_not_wait_for_the_files_of_a_class_that_hangs(project):
    generator = synthboard.in_environment("elsewhere.Resample", LIGHT, fault="hang")
    assert files_within_timeout(generator, 1) == []
    assert not processes_in(project)

"""Hydra's features that users expect to work."""

import pytest

import synthboard
from support import QUICK
from synthboard.cli.main import main

ONE_JOB = [*QUICK, "jobs=1"]


def test_a_value_from_the_environment_is_typed_and_labelled(project, monkeypatch):
    monkeypatch.setenv("SIZE", "7")
    settings = ["generator.min_leaf=${oc.env:SIZE}", "generator.shift=${oc.env:SIZE}"]
    cells = synthboard.run([*ONE_JOB, "generator=cart,bootstrap", *settings], "study").cells()
    assert cells.set_index("generator")["status"].to_dict() == {
        "bootstrap(shift=7)": "ok",
        "cart(min_leaf=7)": "ok",
    }


@pytest.mark.parametrize("flags", [["--dry-run"], ["--cfg", "job", "--resolve"]])
def test_hydras_own_values_can_be_interpolated(project, capsys, flags):
    (project / "conf/dataset/mine.yaml").write_text("path: ${hydra:runtime.cwd}/control.csv\n")
    assert main(["run", *QUICK, "generator=copy", *flags]) == 0
    expected = "mine / copy" if len(flags) == 1 else f"{project}/control.csv"
    assert expected in capsys.readouterr().out


def test_a_number_among_a_programs_arguments_is_passed_as_text(project):
    (project / "head.py").write_text(
        "import sys, shutil\nassert sys.argv[1] == '5'\nshutil.copy(*sys.argv[2:])"
    )
    (project / "conf/generator/head.yaml").write_text(
        "_target_: synthboard.generators.command.Command\n"
        "arguments: ['{python}', head.py, 5, '{train}', '{output}']"
    )
    assert synthboard.run([*ONE_JOB, "generator=head"], "study").cells()["status"].item() == "ok"


def test_a_callback_gets_each_cells_own_config(project):
    callback = "+hydra.callbacks.log._target_=plugins.JobLogger"
    synthboard.run([*ONE_JOB, "generator=bootstrap,memoriser", "seed=3,4", callback], "study")
    assert sorted((project / "jobs.log").read_text().splitlines()) == [
        f"{name.lower()} plugins.{name} {seed}"
        for name in ("Bootstrap", "Memoriser")
        for seed in (3, 4)
    ]

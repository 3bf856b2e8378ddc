"""The files beside `private/` always tell one story, and are never lost to a mistake."""

import json
import os

import pandas as pd
import pytest
from studies import board_of, grid

import synthboard
from support import QUICK, fits
from synthboard.cli.main import main
from synthboard.store.folder import Store
from synthboard.tables.views import write_views

GRID = [*QUICK, "generator=bootstrap", "jobs=1"]


def shared_files(folder):
    paths = (
        path for path in folder.rglob("*.*") if "private" not in path.relative_to(folder).parts
    )
    return {path: path.read_bytes() for path in paths}


@pytest.mark.parametrize("marker", [None, "{}", '{"format": 1, "site": "Leeds"}', "notes", "[1]"])
def test_a_run_replaces_no_tables_that_it_cant_make_again(project, marker):
    folder = project / "shared"
    write_views(board_of(grid("ab"), folder=folder))
    (folder / "study.json").write_text(marker or '{"format": 2}')
    before = shared_files(folder)
    with pytest.raises(synthboard.InputError, match="not a study" if marker else "private/"):
        synthboard.run(GRID, folder)
    assert shared_files(folder) == before
    assert not (folder / "private").exists()


@pytest.mark.parametrize("name", ["study.json", "private/diary.txt"])
def test_a_strangers_file_with_one_of_our_names_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"title": "mine"}')
    with pytest.raises(synthboard.InputError, match=f"its {name} would be overwritten"):
        Store.at(tmp_path)


def test_only_its_owner_reads_private_unless_a_group_is_let_in(tmp_path):
    store, before = Store.at(tmp_path / "study"), os.umask(0o022)
    try:
        store.create()
    finally:
        os.umask(before)
    assert store.private.stat().st_mode & 0o777 == 0o700
    assert (store.root / "study.json").stat().st_mode & 0o777 == 0o644
    for given, kept in ((0o755, 0o700), (0o770, 0o770)):
        store.private.chmod(given)
        store.create()
        assert store.private.stat().st_mode & 0o777 == kept


def test_tables_report_and_figures_agree_after_every_command(project, capsys):
    folder = project / "study"
    weights = ["weighting.fidelity.wasserstein=3", "generator.shift=0.0,5.0"]
    study = synthboard.run([*GRID, *weights, "report=true"], folder)
    (folder / "figures/mine.png").write_bytes(b"a user's own")
    before = shared_files(folder)
    assert folder / "figures/ranking.png" in before

    # One weight changes, the stored one stays, and nothing is written.
    capsys.readouterr()
    assert (
        main(["leaderboard", "study", "weighting.fidelity.column_shapes=2", "--format=json"]) == 0
    )
    best = json.loads(capsys.readouterr().out)[0]
    scores = study.scores().query("generator == 'bootstrap'").set_index("metric")["score"]
    expected = (2 * scores["column_shapes"] + 3 * scores["wasserstein"]) / 5
    assert best["composite"] == pytest.approx(expected, abs=1e-4)
    assert shared_files(folder) == before

    synthboard.run([*GRID, *weights], folder)
    assert (folder / "report.html").read_bytes() == before[folder / "report.html"]
    synthboard.run([*GRID, *weights, "seed=1"], folder)
    assert not (folder / "report.html").exists()
    assert [path.name for path in (folder / "figures").iterdir()] == ["mine.png"]

    record = next((folder / "private/cells").iterdir())
    record.write_bytes(record.read_bytes()[:-9])
    assert f"damaged, such as {record.name}" in " ".join(study.table("text").split())
    synthboard.run([*GRID, *weights, "seed=0,1"], folder)
    assert len(pd.read_csv(folder / "cells.csv")) == fits(project) == 4


def test_a_weighting_of_privacy_brings_the_verdict(project):
    (project / "conf/weighting/private.yaml").write_text("privacy: {copy_risk: 1}")
    study = synthboard.run([*GRID, "generator=copy", "weighting=private"], "study")
    assert study.cells()["exposure"].item() == "serious"

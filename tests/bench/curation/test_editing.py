"""Status, drop, rename, prune and export."""

import signal
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

import synthboard
from support import fits
from synthboard.cli.main import main
from synthboard.execution import sweep
from synthboard.store.activity import running
from synthboard.store.folder import Store

FAILING = "teller(fails=true)"
RERUN = ["experiment=ours", "generator=teller", "seed=0,1"]


def states(folder="study"):
    frame = synthboard.open_study(folder).status()
    return {(row.generator, row.seed): row.state for row in frame.itertuples()}


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and "locks" not in path.parts)
    return {path: path.read_bytes() for path in paths}


def interrupted_run(overrides, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sweep, "launch", interrupt)
        synthboard.run(["experiment=ours", *overrides], "study")


def test_status_tells_every_state_and_an_interrupted_sweep_is_partial(lab, monkeypatch, capsys):
    interrupted_run(["generator=teller", "seed=2,3,4"], monkeypatch)
    store = Store.open("study")
    first, second, _ = store.unfinished()
    store.samples_folder(second.sample_key).mkdir()
    old = next(cell for cell in store.cells() if cell.generator == "smote" and cell.seed == 0)
    store.save_cell(replace(old, generator_version="earlier", requested=0))
    with store.lock(first.sample_key):
        found = states()
    expected = ["done", "done", "running", "interrupted", "never started"]
    assert [found["teller", seed] for seed in range(5)] == expected
    assert (found[FAILING, 0], found["smote", 0], found["smote", 1]) == ("failed", "stale", "done")
    assert main(["study", "status", "study"]) == 0
    assert "11 cell(s): 5 done, 0 running, 2 failed, 1 stale," in capsys.readouterr().out

    synthboard.open_study("study").share("shared")
    assert all("Partial" in (lab / n / "leaderboard.md").read_text() for n in ("study", "shared"))
    assert main(["study", "drop", "study", "--states", "never-started", "interrupted"]) == 0
    assert "Partial" not in (lab / "study/leaderboard.md").read_text()
    assert len(states()) == 8


def test_a_drop_is_undone_by_a_rerun_until_it_is_pruned(lab, capsys):
    study, before = synthboard.open_study("study"), files(lab / "study")
    assert main(["study", "drop", "study", "--entrants", "teller,smote", "--dry-run"]) == 0
    assert "clinic / smote / seed 0,1" in capsys.readouterr().err
    for wrong in ([], ["--entrants", "smoke"], ["--seeds", "7"], ["--states", "late"]):
        assert main(["study", "drop", "study", *wrong]) == 2
    assert study.prune() == 0
    assert files(lab / "study") == before

    study.drop(["teller", "smote"])
    assert set(pd.read_csv("study/cells.csv")["generator"]) == {"independent", FAILING}
    synthboard.run(RERUN, "study")
    assert fits(lab) == 0

    assert study.prune(dry_run=True) > 0
    assert len(list((lab / "study/private/samples").iterdir())) == 6
    study.prune()
    assert len(list((lab / "study/private/samples").iterdir())) == 4
    assert study.details("clinic", "teller", "column_shapes") is not None
    assert len(study.samples("clinic", "independent", 1)) == 96

    study.drop(datasets="clinic")
    study.prune()
    assert not [path for path, held in files(lab / "study").items() if b"lanted" in held]


def test_prune_keeps_what_it_cant_be_sure_of(lab, monkeypatch):
    study, store = synthboard.open_study("study"), Store.open("study")
    interrupted_run(["generator=teller", "seed=2"], monkeypatch)
    assert study.prune() == 0
    with running(store), pytest.raises(synthboard.InputError, match="A run is at work"):
        study.prune()
    store.cell_path(store.cell_ids()[0]).write_text("cut short")
    with pytest.raises(synthboard.InputError, match="damaged"):
        study.prune()


def test_a_renamed_entrant_is_found_by_a_rerun_and_outlives_an_edit(lab, monkeypatch):
    study = synthboard.open_study("study")
    for old, new in (("teller", "smote"), ("teller", " "), ("nobody", "x")):
        assert main(["study", "rename", "study", old, new]) == 2
    study.rename("teller", "first try")
    study.rename("clinic", "ward data")
    synthboard.run(RERUN, "study")
    cells = study.cells()
    assert (fits(lab), len(cells), set(cells["dataset"])) == (0, 8, {"ward data"})
    assert "teller" not in set(cells["generator"])

    Path("conf/generator/teller.yaml").write_text(
        Path("conf/generator/teller.yaml").read_text().replace("fill: 0.0", "fill: 1.0")
    )
    synthboard.run([*RERUN, "seed=0"], "study")
    found = states()
    assert (found["first try", 0], found["teller", 0], found[FAILING, 0]) == ("done",) * 2 + (
        "stale",
    )


def test_a_run_replaces_no_entrant_that_was_renamed_to_its_label(lab):
    synthboard.open_study("study").rename("teller", "copy")
    with pytest.raises(synthboard.InputError, match="copy is the new label of teller"):
        synthboard.run(["experiment=ours", "generator=teller,copy"], "study")


@pytest.mark.parametrize("folder", ["study", "shared"])
def test_a_crash_at_any_step_of_a_rename_loses_nothing(lab, monkeypatch, folder):
    study = synthboard.open_study(folder)
    before, real, labels = study.scores(), Path.replace, ["smote", "other"]
    for last in range(1, 8):
        steps = count(1)

        def crash(path, target, steps=steps, last=last):
            if next(steps) == last:
                raise KeyboardInterrupt
            return real(path, target)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Path, "replace", crash)
            study.rename(*labels)
        now = study.scores().replace({"generator": {"other": "smote"}}).drop_duplicates()
        assert len(now.merge(before)) == len(before) == len(now)
        study.rename(*labels)
        assert len(study.cells()) == 8
        labels.reverse()


KILLED_AT_THE_TABLES = """
import os, signal, sys
from synthboard.cli.main import main
from synthboard.tables import views
views.write_text = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[1:])
"""


@pytest.mark.parametrize(
    ("words", "left"),
    [
        (["drop", "study", "--entrants", "teller", "smote"], {FAILING, "independent"}),
        (["rename", "study", "teller", "new"], {FAILING, "independent", "smote", "new"}),
    ],
)
def test_an_edit_that_was_killed_is_finished_by_the_same_command(lab, words, left):
    """Once `teller` is gone, that name alone would mean its variant, which must stay."""
    Path("study/report.html").write_text("of the earlier cells")
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_TABLES, "study", *words])
    assert killed.returncode == -signal.SIGKILL
    assert main(["study", *words]) == 0
    assert set(pd.read_csv("study/cells.csv")["generator"]) == left
    assert not Path("study/report.html").exists()


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_export_writes_the_samples_and_stays_in_its_folder(lab, format, capsys):
    study = synthboard.open_study("study")
    study.rename("smote", "../up")
    words = ["study", "export", "study", "--out", "out", "--format", format]
    assert main(words) == 0
    assert "independent: a reference" in capsys.readouterr().err
    assert sorted(path.name for path in (lab / "out/clinic").iterdir()) == ["%2E.%2Fup", "teller"]
    written = getattr(pd, f"read_{format}")(f"out/clinic/teller/seed-1.{format}")
    pd.testing.assert_frame_equal(
        written.astype(str), study.samples("clinic", "teller", 1).astype(str)
    )
    assert (main(words), main([*words, "--force"])) == (2, 0)
    assert len(study.export("named", entrants="independent", seeds=[0])) == 1
    assert main(["study", "export", "shared", "--out", "none"]) == 2

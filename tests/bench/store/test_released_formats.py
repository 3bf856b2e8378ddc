"""A study that a released version wrote must open, whole, in every later one."""

import zipfile

import pandas as pd
import pytest

import synthboard
from support import CASES, ROOT
from synthboard.cli.main import main
from synthboard.common.errors import WITHHELD
from synthboard.config.composer import Composer
from synthboard.planning.suite import metric_spec
from synthboard.store.folder import Store
from synthboard.store.snapshot import take_snapshot

RELEASED_FORMATS = [1, 2]


def unpack(number, folder):
    with zipfile.ZipFile(ROOT / "tests" / f"study_format_{number}.zip") as archive:
        archive.extractall(folder)


@pytest.mark.slow
@pytest.mark.parametrize("number", RELEASED_FORMATS)
def test_a_released_study_opens_whole(number, tmp_path):
    unpack(number, tmp_path)
    study = synthboard.open_study(tmp_path)
    views = {"cells": study.cells(), "scores": study.scores()}
    for name, now in views.items():
        then = pd.read_csv(tmp_path / f"{name}.csv")
        kept = [*then.select_dtypes("number").dropna(axis=1, how="all"), "generator"]
        pd.testing.assert_frame_equal(now[kept].astype(then[kept].dtypes), then[kept])
    assert set(views["cells"]["status"]) == {"ok", "failed"}
    # The ranking is today's, over the composites that the release wrote.
    written = pd.read_csv(tmp_path / "cells.csv").pivot_table("composite", "generator", "dataset")
    ranked = pd.read_csv(tmp_path / "leaderboard.csv")["generator"]
    expected = written.loc[ranked].dropna(axis="columns").mean(axis="columns")
    composites = study.leaderboard().set_index("generator")["composite"]
    assert dict(composites) == pytest.approx(dict(expected))

    assert len(study.samples("control", "cart", seed=1)) == 96
    assert set(study.samples("shops", "cart")) == {"shops", "orders"}
    assert len(study.details("control", "cart", "column_shapes")) == 3
    # This scores the stored samples against the stored splits.
    assert study.leaderboard("sqs", "control").set_index("generator").loc["copy", "composite"] == 1
    assert study.report().stat().st_size > 0


def test_format_2_keeps_its_joined_merged_renamed_and_shared_cells(tmp_path):
    """The study was run `--with` the share that lies in its folder `shared`."""
    unpack(2, tmp_path)
    study = synthboard.open_study(tmp_path)
    sources = study.status().query("source != ''").groupby("generator")["source"].agg(list)
    joined = ["shared", "shared"]
    assert dict(sources) == {"coarse": ["laptop"], "independent": joined, "smote": joined}
    assert len(study.samples("control", "coarse")) == 96
    shared = synthboard.open_study(tmp_path / "shared").scores()
    assert len(shared.merge(study.scores())) == len(shared) > 0


@pytest.mark.slow
def test_an_earlier_releases_scores_are_marked_until_they_are_renewed(tmp_path):
    unpack(1, tmp_path)
    study, store = synthboard.open_study(tmp_path), Store.open(tmp_path)
    samples = list(study.cells()["samples"].fillna(""))
    assert "synthboard rescore" in " ".join(take_snapshot(store).notes)
    assert main(["rescore", str(tmp_path), "jobs=1"]) == 1
    snapshot, balanced = take_snapshot(store), Composer().plain("weighting", "balanced")
    assert snapshot.notes == []
    assert list(study.cells()["samples"].fillna("")) == samples
    for cell in (cell for cell in snapshot.cells if cell.status == "ok"):
        assert {"exposure", *balanced["privacy"], *balanced["fidelity"]} <= cell.scores.keys()
        for name, origin in cell.origins.items():
            assert origin.definition == metric_spec(name, origin.entry).definition
    assert (store.weighting().name, store.weighting().config) == ("balanced", balanced)
    assert store.private.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_a_run_adds_to_an_earlier_study_and_mixes_no_definitions(tmp_path):
    unpack(1, tmp_path)
    store = Store.open(tmp_path)
    before = take_snapshot(store).cells
    grid = ["generator=independent", "metrics=[fidelity]", "weighting=fidelity_only", "jobs=1"]
    synthboard.run([*grid, "report=false"], tmp_path, data=CASES / "control.csv", target="label")
    after = {cell.id: cell for cell in take_snapshot(store).cells}
    assert len(after) == len(before) + 1
    assert all(cell.scores.keys() <= after[cell.id].scores.keys() for cell in before)
    used = {(n, origin.definition) for cell in store.cells() for n, origin in cell.origins.items()}
    assert len(used) == len(dict(used))


def test_an_earlier_releases_messages_are_no_longer_shared(tmp_path):
    unpack(1, tmp_path)
    (failed,) = (cell for cell in Store.open(tmp_path).cells() if cell.status == "failed")
    assert failed.cause == pd.read_csv(tmp_path / "cells.csv")["error"].dropna().item()
    assert failed.error.endswith(WITHHELD)

"""A study that a released version wrote must open, whole, in every later one."""

import zipfile

import pandas as pd
import pytest

import synthboard
from support import ROOT

RELEASED_FORMATS = [1]


def unpack(number, folder):
    with zipfile.ZipFile(ROOT / "tests" / f"study_format_{number}.zip") as archive:
        archive.extractall(folder)


@pytest.mark.parametrize("number", RELEASED_FORMATS)
def test_a_released_study_opens_whole(number, tmp_path):
    unpack(number, tmp_path)
    study = synthboard.open_study(tmp_path)
    views = {"cells": study.cells(), "scores": study.scores(), "leaderboard": study.leaderboard()}
    for name, now in views.items():
        then = pd.read_csv(tmp_path / f"{name}.csv")
        kept = [*then.select_dtypes("number").dropna(axis=1, how="all"), "generator"]
        pd.testing.assert_frame_equal(now[kept].astype(then[kept].dtypes), then[kept])
    assert set(views["cells"]["status"]) == {"ok", "failed"}

    assert len(study.samples("control", "cart", seed=1)) == 96
    assert set(study.samples("shops", "cart")) == {"shops", "orders"}
    assert len(study.details("control", "cart", "column_shapes")) == 3
    # This scores the stored samples against the stored splits.
    assert study.leaderboard("sqs", "control").set_index("generator").loc["copy", "composite"] == 1
    assert study.report().stat().st_size > 0

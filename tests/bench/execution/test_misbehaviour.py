"""A user's generator or metric can't leak through the shared files, or break them."""

import platform

import numpy as np
import pandas as pd
import pytest

import synthboard
from support import QUICK
from synthboard.execution.processes.step_log import MAX_LOG_BYTES
from synthboard.execution.steps.generating import disable_apple_gpu
from synthboard.generators.contract import checked_output
from synthboard.store.folder import Store
from synthboard.tabular.kinds.infer import typed_table


def test_messages_stay_private_and_the_rest_is_survived(project, capsys):
    (project / "faults").touch()
    table = pd.read_csv("control.csv").assign(colour=["Ada Quill"] * 100 + ["Bo Reed"] * 20)
    table.to_csv("control.csv", index=False)
    faults = "generator.fault=quote,one_hot,schema,details,chatter"
    grid = [*QUICK, "generator=bootstrap", faults, "+metrics.mean_gap=plugins.mean_gap", "jobs=1"]
    study = synthboard.run(grid, "study")
    cells = study.cells().fillna("").set_index("generator").rename(lambda label: label[16:-1])
    store = Store.open("study")
    logs = {cell.generator[16:-1]: store.log_path(cell).read_text() for cell in store.cells()}

    shared = "".join(path.read_text() for path in (project / "study").glob("*.*"))
    assert "Quill" not in shared
    assert cells.loc["quote", "error"].startswith("InputError. ")
    assert "2 unexpected" in cells.loc["one_hot", "error"]
    assert "RuntimeError. " in shared
    told = capsys.readouterr().err
    for fault, message in {
        "quote": "no room for Ada Quill",
        "one_hot": "'Ada Quill'",
        "schema": "planted fault in Ada Quill",
    }.items():
        assert message in told
        assert message in logs[fault]

    assert set(cells.loc[["schema", "details", "chatter"], "status"]) == {"ok"}
    assert "details['loss'] was left out" in cells.loc["details", "warnings"]
    assert study.report().exists()
    assert len(logs["chatter"]) <= MAX_LOG_BYTES
    assert logs["chatter"].startswith("first words")
    assert "last words" in logs["chatter"]


@pytest.mark.slow
def test_ctgan_is_kept_off_apples_gpu(monkeypatch):
    import torch
    from ctgan.synthesizers._utils import validate_and_set_device

    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert validate_and_set_device(True, None).type == "mps"
    disable_apple_gpu()
    assert validate_and_set_device(True, None).type == "cpu"


def test_typed_rows_are_not_repaired_by_the_readers_guesses():
    like = typed_table(pd.DataFrame({"code": ["007", "012", "A1"], "x": [0.5, 1.5, 2.25]}))
    made = like.frame.assign(code=["7", "012", "NA"])
    assert list(checked_output(made, like, 3).frame["code"]) == ["7", "012", "NA"]
    with pytest.raises(synthboard.InputError, match="must hold numbers"):
        checked_output(made.assign(x=["0,5", "1,5", "2,25"]), like, 3)


def test_people_and_times_go_through_every_stage(project):
    rng = np.random.default_rng(0)
    visits = pd.DataFrame({"person": np.repeat([f"P{n:03}" for n in range(60)], 3)})
    visits["x"] = rng.normal(size=180).round(2)
    visits["at"] = [f"{hour:02}:{minute:02}" for hour, minute in rng.integers(24, size=(180, 2))]
    visits.to_csv("visits.csv", index=False)
    grid = [*QUICK[1:], "dataset.group_by=person", "generator=memoriser", "jobs=1"]
    stages = ["protection.early_stopping=true", "protection.outliers=medium"]
    synthboard.run([*grid, *stages], "study", data="visits.csv")
    study = synthboard.run(grid, "study", data="visits.csv")
    cells = study.cells().set_index("generator")
    assert set(cells["status"]) == {"ok"}
    assert "a person has several" in cells.loc["memoriser", "warnings"]
    for label in cells.index:
        assert set(study.samples("visits", label)["at"]) <= set(visits["at"])

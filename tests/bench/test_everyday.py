"""Tables as people keep them, from the file to the leaderboard and the report."""

import pandas as pd
import pytest

import synthboard
from support import CASES
from synthboard.cli.main import main

pytestmark = pytest.mark.slow

EVERYDAY = CASES / "everyday"
TARGETS = {
    "visits": "outcome",
    "named_visits": "diagnosis",
    "repeated_emails": "y",
    "time_of_day": "item",
    "coded_missing": "y",
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everyday")
    (folder / "dataset").mkdir()
    for case, target in TARGETS.items():
        text = f"path: '{EVERYDAY / case}.csv'\ntarget: '{target}'"
        (folder / "dataset" / f"{case}.yaml").write_text(text)
    people = ["dataset=visits,named_visits,repeated_emails", "generator=cart", "report=false"]
    kinds = ["dataset=time_of_day,coded_missing", "generator=gaussian_copula,noisy_copy"]
    synthboard.run([*people, "jobs=1"], folder / "study", config_dir=folder)
    return synthboard.run([*kinds, "jobs=1", "report=true"], folder / "study", config_dir=folder)


def cell(study, dataset, generator):
    return study.cells().set_index(["dataset", "generator"]).loc[dataset, generator]


def test_the_sweep_shows_leaks_shares_no_name_and_returns_own_forms(study):
    assert set(study.cells()["error"]) == {""}
    assert not (study.scores()["status"] == "failed").any()

    assert cell(study, "visits", "cart")["privacy"] < 0.1
    assert list(study.samples("visits", "cart"))[:2] == ["age", "height"]

    shared = [
        path
        for path in study.path.rglob("*.*")
        if "private" not in path.relative_to(study.path).parts
    ]
    assert study.path / "report.html" in shared
    text = "".join(
        path.read_text(errors="replace") for path in shared if path.suffix not in (".png", ".pdf")
    )
    assert "condition A" in text
    assert "Person " not in text and "example.test" not in text

    assert cell(study, "time_of_day", "gaussian_copula")["composite"] > 0.8
    assert (
        study.samples("time_of_day", "gaussian_copula")["time"]
        .str.fullmatch(r"[012]\d:[0-5]\d")
        .all()
    )
    assert "12:00 to" in text

    assert cell(study, "coded_missing", "noisy_copy")["composite"] < 0.1
    hours = study.samples("coded_missing", "gaussian_copula")["hours"]
    assert ((hours == -99) | (hours > 0)).all()
    assert 0.1 < (hours == -99).mean() < 0.3


def test_a_copy_that_lost_its_zone_is_exposed():
    names = ("train", "copy_without_offset", "holdout")
    frames = [pd.read_csv(EVERYDAY / f"zoned_{name}.csv") for name in names]
    assert synthboard.evaluate(*frames, metrics=["copy_risk"]).scores["value"].item() == 1


def test_score_takes_the_people_of_split_and_refuses_a_split_by_rows(tmp_path, capsys):
    assert main(["split", "--data", str(EVERYDAY / "visits.csv"), "--out", str(tmp_path)]) == 0
    train, holdout, made = (tmp_path / f"{name}.csv" for name in ("train", "holdout", "made"))
    rows = pd.read_csv(train)
    rows.drop(columns="patient").to_csv(made, index=False)
    result = synthboard.evaluate(
        rows, pd.read_csv(made), pd.read_csv(holdout), metrics=["copy_risk"]
    )
    assert result.schema.group_by == "patient"
    # The interval is that of 88 people. Their 616 rows would put it above 0.99.
    assert 0.7 < result.details["copy_risk"]["low"].item() < 0.97

    rows[::2].to_csv(train, index=False)
    rows[1::2].to_csv(holdout, index=False)
    files = ["--train", str(train), "--holdout", str(holdout), "--synthetic", str(made)]
    assert main(["score", *files, "--out", str(tmp_path / "study")]) == 2
    assert "have training rows too" in capsys.readouterr().err

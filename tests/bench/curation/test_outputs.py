"""What `generate`, `share`, `export`, `split` and `plot` may write over."""

import csv
import os
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synthboard
from support import CASES, ROOT
from synthboard.cli.main import main
from synthboard.store.folder import Store
from synthboard.tabular.writing.formulas import escape_formulas, unescape_formulas

REAL = "Plantedfolder/clinic.csv"
PLOT = ["plot", "study", "--column", "ward"]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def other_ways_to(path, name):
    """A detour through a folder that is not there, a link to it, a hard link, a linked folder."""
    for folder in ("soft", "hard"):
        Path(folder).mkdir()
    Path("soft", name).symlink_to(Path(path).absolute())
    os.link(path, Path("hard", name))
    Path("linked").symlink_to(Path(path).absolute().parent)
    return [f"nope/../{path}", f"soft/{name}", f"hard/{name}", f"linked/{Path(path).name}"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        lambda path: ["generate", "--data", "data/train.csv", "--output", path],
        lambda path: ["split", "--data", "data/train.csv", "--out", str(Path(path).parent)],
    ],
)
def test_no_path_leads_over_the_real_table(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    shutil.copy(CASES / "control.csv", "data/train.csv")
    paths, before = other_ways_to("data/train.csv", "train.csv"), contents(tmp_path)
    for path in paths:
        for flags in ([], ["--force"]):
            assert main([*command(path), *flags]) == 2
            assert "is the real table" in capsys.readouterr().err
    assert contents(tmp_path) == before
    assert not Path("nope").exists()


@pytest.mark.slow
def test_a_datasets_metadata_is_an_input_too(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CASES / "everyday/likert.json", "about.txt")
    data = ["--data", str(CASES / "everyday/likert.csv"), "dataset.metadata=about.txt"]
    assert main(["generate", *data, "--output", "about.txt", "--force"]) == 2
    assert "a file that it is read with" in capsys.readouterr().err


def test_nothing_is_written_over_a_study_or_its_real_table(lab, capsys):
    paths = [*other_ways_to("study/cells.csv", "mine.csv"), REAL, "shared/scores.csv"]
    stored = next(Path("study/private/splits").glob("*/train/0.parquet"))
    Path("out/clinic/smote").mkdir(parents=True)
    Path("out/clinic/smote/seed-0.parquet").symlink_to(stored.absolute())
    before = contents(lab)
    for path in paths:
        assert main([*PLOT, "--out", path, "--force"]) == 2
        assert "Choose another --out" in capsys.readouterr().err
    for words in (
        ["study", "export", "study", "--out", "out", "--format", "parquet"],
        ["study", "export", "study", "--out", "study/private/cells"],
        ["study", "share", "study", "--out", "study/private/share"],
        ["study", "share", "study", "--out", "nope/../study"],
        ["study", "share", "shared", "--out", "study"],
        ["split", "dataset=clinic", "--out", "study/private/splits"],
        ["generate", "dataset=clinic", "--output", str(stored)],
    ):
        assert main([*words, "--force"]) == 2
        assert "Choose another --out" in capsys.readouterr().err
    assert contents(lab) == before


def test_a_plot_replaces_its_studys_own_and_no_other_file(lab):
    study = synthboard.open_study("study")
    shutil.copytree("study", "copy")
    study.plot(column="ward", out="study/figures/mine.csv")
    study.plot(column="ward", out="mine.csv")
    study.plot(column="label", out="mine.csv")
    with pytest.raises(synthboard.InputError, match="add --force"):
        synthboard.open_study("copy").plot(column="ward", out="mine.csv")
    Path("mine.csv").write_text("edited")
    assert main([*PLOT, "--out", "new.csv", "--out", "mine.csv"]) == 2
    assert (Path("mine.csv").read_text(), Path("new.csv").exists()) == ("edited", False)
    study.plot(column="ward", out="mine.csv", force=True)
    assert "share" in pd.read_csv("mine.csv")


def test_a_share_replaces_its_studys_own_and_no_others(lab):
    shutil.copytree("study", "b")
    a, b = map(synthboard.open_study, ("study", "b"))
    a.drop("smote")
    b.drop("teller")
    a.share("alice")
    before = contents("alice")
    assert main(["study", "share", "b", "--out", "alice"]) == 2
    assert contents("alice") == before

    # As `synthboard report alice` leaves it.
    Store.open("alice").create()
    Path("alice/report.html").write_text("of the earlier cells")
    a.drop("independent")
    Path("study").rename("moved")
    synthboard.open_study("moved").share("alice")
    alice = synthboard.open_study("alice")
    assert len(alice.cells()) == 4
    assert not Path("alice/report.html").exists()

    alice.merge("shared")
    with pytest.raises(synthboard.InputError, match="did not put there"):
        synthboard.open_study("moved").share("alice")
    b.share("alice", force=True)
    pd.testing.assert_series_equal(alice.cells()["generator"], b.cells()["generator"])


@pytest.mark.slow
def test_a_share_of_format_2_is_replaced_only_where_no_cell_is_lost(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/study_format_2.zip") as archive:
        archive.extractall(tmp_path / "study")
    study, shared = synthboard.open_study(tmp_path / "study"), tmp_path / "study/shared"
    shutil.copytree(shared, tmp_path / "again")
    identity = Store.open(study.path).identity()
    study.share(shared)
    study.drop("smote")
    assert Store.open(shared).identity() == Store.open(study.path).identity() == identity
    with pytest.raises(synthboard.InputError, match="did not put there"):
        study.share(tmp_path / "again")


def test_formulas_stay_text_and_score_reads_them_as_they_were(lab, capsys):
    rows = pd.read_csv(CASES / "control.csv").rename(columns={"x": "@x"})
    rows["@x"] *= -1
    rows["colour"] = rows["colour"].map({"red": "=1+1", "green": "'=1+1", "blue": "+ve"})
    rows.to_csv("odd.csv", index=False)
    quick = ["metrics=told", "weighting=shapes", "jobs=1", "report=false"]
    study = synthboard.run(["generator=teller", *quick], "odd", data="odd.csv")
    (exported,) = study.export("out")
    assert "got a leading ' in @x, colour" in capsys.readouterr().err
    assert main(["split", "--data", "odd.csv", "--out", "parts"]) == 0
    for path in (exported, Path("parts/train.csv"), Path("parts/holdout.csv")):
        header, *lines = csv.reader(path.read_text().splitlines())
        assert header == ["'@x", "colour", "label"]
        assert {line[1] for line in lines} == {"'=1+1", "''=1+1", "'+ve"}
        assert all(float(line[0]) < 0 for line in lines)

    parts = ["--train", "parts/train.csv", "--holdout", "parts/holdout.csv"]
    assert main(["score", *parts, "--synthetic", str(exported), *quick, "--out", "odd"]) == 0
    shapes = study.scores().query("metric == 'column_shapes'")
    assert (len(shapes), shapes["dataset"].nunique(), shapes["value"].nunique()) == (2, 1, 1)


@given(st.lists(st.text("'=+-@ a1\t", max_size=4), min_size=1, max_size=20))
def test_defusing_is_undone_exactly(texts):
    frame = pd.DataFrame({texts[0]: texts})
    pd.testing.assert_frame_equal(
        unescape_formulas(escape_formulas(frame, frame.columns)[0]), frame
    )

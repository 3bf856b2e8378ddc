import csv
from dataclasses import replace
from pathlib import Path

import pytest
from studies import cell, config_of, scheme, scores_of

import synthboard
from synthboard.cli.main import main
from synthboard.common.versions import own_version
from synthboard.store.folder import Store
from synthboard.store.records import ScoreOrigin

pytestmark = pytest.mark.slow


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = Store.at(tmp_path / "study")
    store.create()
    store.save_weighting(scheme("balanced"))
    for leaf, utility in {1: 0.9, 50: 0.6}.items():
        made = cell(f"=a(leaf={leaf})", scores=scores_of(utility=utility))
        origins = dict.fromkeys(made.scores, ScoreOrigin("key", {}, "1", 0, own_version()))
        store.save_cell(
            replace(made, origins=origins, config=config_of({"generator": {"leaf": leaf}}))
        )
    return "study"


def test_the_command_writes_the_figure_and_its_numbers(study, capsys):
    words = ["plot", study, "--metric", "utility", "--against", "leaf"]
    assert main(words) == 0
    assert capsys.readouterr().out == "utility_by_leaf.pdf\n"
    assert main([*words, "--out", "new/curve.pdf", "--out", "curve.csv"]) == 0
    assert Path("new/curve.pdf").read_bytes() == Path("utility_by_leaf.pdf").read_bytes()
    rows = csv.DictReader(Path("curve.csv").read_text().splitlines())
    found = [(row["entrant"], row["setting"], float(row["y"])) for row in rows]
    assert found == [("'=a", "1", pytest.approx(0.9)), ("'=a", "50", pytest.approx(0.6))]


def test_python_gets_a_figure_that_saves_at_its_width_with_real_fonts(study):
    figure = synthboard.open_study(study).plot("utility", "leaf", width=5.5, ylabel="Use")
    assert figure.axes[0].get_ylabel() == "Use" and not list(Path().glob("*.pdf"))
    figure.savefig("mine.pdf")
    pdf = Path("mine.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 396 " in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--metric utility", "either --against"),
        ("--column a --metric utility", "--metric has no meaning"),
        ("--against leaf --seed 0", "--seed has no meaning"),
        ("--against leaf --width nan", "in inches"),
        ("--against leaf --out study/study.json", "ends in .pdf"),
        ("--against leaff", "Did you mean"),
    ],
)
def test_a_mistake_is_named(study, words, message, capsys):
    assert main(["plot", study, *words.split()]) == 2
    assert message in capsys.readouterr().err

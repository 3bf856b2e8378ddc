import io
import json

import pandas as pd
import pytest
from studies import board_of, cell, scores_of, without

from synthboard.metrics.score import Score
from synthboard.tables.views import FORMATS, render, write_views

VERDICTS = {
    "habit": ["serious"] * 3,
    "once": ["slight", "serious", "none"],
    "mild": ["none", "none", "slight"],
    "unknown": ["slight", "untested", "none"],
    "clean": ["none"] * 3,
}


@pytest.fixture
def board(tmp_path):
    cells = [
        cell(name, "d", seed, scores_of(leak=int(level in ("slight", "serious")), verdict=level))
        for name, levels in VERDICTS.items()
        for seed, level in enumerate(levels)
    ]
    return board_of(cells, folder=tmp_path)


def row_of(text, name):
    return next(line for line in text.splitlines() if f" {name}" in line and "0." in line)


def test_an_entrant_has_the_worst_of_its_cells_in_every_file(board, tmp_path):
    write_views(board)
    cells = pd.read_csv(tmp_path / "cells.csv")
    assert cells.groupby("generator")["exposure"].agg(list).to_dict() == VERDICTS
    assert (cells["exposure_reason"] == "Why it is " + cells["exposure"] + ".").all()
    frames = [
        *(pd.read_csv(tmp_path / f"leaderboard{part}.csv") for part in ("", ".datasets")),
        pd.read_json(tmp_path / "leaderboard.json"),
        pd.read_csv(io.StringIO(render(board, "csv", "detection"))),
    ]
    for frame in frames:
        found = frame.set_index("generator").loc[list(VERDICTS)]
        assert list(found["exposure"]) == ["serious", "serious", "slight", "untested", "none"]
        assert list(found["leak"]) == pytest.approx([1, 2 / 3, 1 / 3, 1 / 3, 0])
        assert found["exposure_reason"]["once"] == (
            "Exposure is serious in 1 and slight in 1 of 3 cells. On seed 1: Why it is serious."
        )


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_reason(board, format):
    assert "On seed 2: Why it is slight." in " ".join(render(board, format).split())


def test_a_leaderboard_tells_the_levels_apart_and_a_one_off_from_a_habit(board):
    text = render(board, "md")
    expected = {"habit§": "serious 3/3", "once§": "serious 1/3", "mild◊": "slight 1/3"}
    for name, shown in (expected | {"unknown": "untested 1/3", "clean": "none"}).items():
        assert f"| {shown} " in row_of(text, f"{name} ")


def test_a_table_of_one_metric_tells_them_apart_too(board):
    text = render(board, "md", "detection")
    for name, mark in zip(VERDICTS, ["§", "§", "◊", "?", ""], strict=True):
        assert f"± 0.000{mark} " in row_of(text, name)
    assert all(f"- {mark} " in text for mark in "§◊?")
    assert "habit: Exposure is serious in 3 of 3 cells." in text


def test_the_cell_that_is_quoted_is_the_worst_of_its_level():
    def slight(seed, auc):
        attack = Score("privacy", "ok", auc, 1.5 - auc)
        return cell(seed=seed, scores=scores_of(verdict="slight") | {"membership_attack": attack})

    cells = [slight(0, 0.52), slight(1, 0.58), slight(2, 0.54), cell(seed=3)]
    assert "On seed 1:" in board_of(cells).leaderboard()["exposure_reason"][0]


def test_cells_without_samples_have_no_say():
    cells = [cell("a"), cell("a", seed=1, status="failed")]
    cells += [cell("b", seed=seed, status="timeout") for seed in range(2)]
    board = board_of(cells)
    assert list(board.leaderboard()["exposure"]) == ["none", "untested"]
    assert list(board.cells()["exposure_reason"][1:]) == ["There are no samples."] * 3


def test_a_cell_that_the_overall_ranking_leaves_out_marks_its_own_dataset():
    board = board_of([cell("a"), cell("b"), cell("a", "other", scores=scores_of(leak=1))])
    assert list(board.leaderboard()["exposure"]) == ["none", "none"]
    assert list(board.leaderboard("other")["exposure"]) == ["serious"]
    before, _, after = render(board, "md").partition("## other")
    assert "§" not in before and " a§ " in after


POOR = Score("privacy", "ok", -1, note="Poor")


@pytest.mark.parametrize(
    "scores",
    [
        without(scores_of(leak=1), "exposure"),
        without(scores_of(protection_level=POOR), "exposure", "leak"),
        scores_of(leak=1, verdict="untested"),
    ],
)
@pytest.mark.parametrize("metric", [None, "detection"])
def test_a_leak_without_a_verdict_is_untested_and_told(scores, metric):
    board = board_of([cell("old", scores=scores), cell("old", "d", 1, scores_of(verdict="slight"))])
    text = render(board, "md", metric)
    assert "?" in row_of(text, "old") or "untested 1/2" in row_of(text, "old")
    assert "untested in 1 and slight in 1 of 2 cells" in text and "- § " not in text
    alone = render(board_of([cell("old", scores=scores)]), "md", "detection")
    assert "?" in row_of(alone, "old")
    assert "which real rows were used" in board.cells()["exposure_reason"][0]


def test_the_protection_level_is_not_the_leak_column():
    scores = without(scores_of(verdict="serious", protection_level=POOR), "leak")
    assert json.loads(render(board_of([cell(scores=scores)]), "json"))[0]["leak"] is None


def test_a_study_that_was_never_tested_says_so():
    board = board_of([cell(scores=without(scores_of(), "exposure", "leak"))])
    assert "| untested " in render(board, "md") and "was not scored" in render(board, "md")
    assert "Exposure is untested" in render(board, "md", "detection")
    assert "untested" not in render(board_of([cell()]), "md", "detection")

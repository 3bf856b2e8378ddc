import pytest
from studies import board_of, cell, scores_of

from synthboard.metrics.score import Score
from synthboard.tables.views import FORMATS, render

NO_SKILL = Score("utility", "ok", 0.5, 0.0, "no better than guessing")
BARE = Score("utility", "ok", 0.48, 0.0, "the AUC is 0.48, against 0.99", unit="AUC")


@pytest.mark.parametrize(
    ("zero", "weighting", "reason"),
    [
        (
            cell(scores=scores_of(prediction=NO_SKILL)),
            "balanced",
            "because utility is 0. It scores 0 on prediction: no better than guessing.",
        ),
        (cell(scores=scores_of(prediction=BARE)), "balanced", "AUC is 0.48, against 0.99"),
        (cell(scores=scores_of(1, 0, 0)), "balanced", "because utility and privacy are 0."),
        (cell(scores=scores_of(privacy=1e-12)), "balanced", "because privacy is 0."),
        (cell(scores=scores_of(utility=1e-5)), "balanced", "is near 0, because utility is 0."),
        (cell(scores=scores_of(leak=1)), "release", "because of the gate on leak. leak is 1."),
        (cell(scores=scores_of(0.1, 0.1, 0.1)), "mean_rank", "rescaled among the entrants"),
        (cell(status="timeout"), "balanced", "because the run timed out."),
        (
            cell(scores=scores_of(detection=Score("fidelity", "failed", note="KeyError: 1"))),
            "balanced",
            "because detection failed.",
        ),
    ],
)
def test_each_way_to_a_zero_is_explained_everywhere(zero, weighting, reason):
    board = board_of([zero, cell("b")], weighting)
    assert reason in board.cells()["zero_reason"][0]
    assert board.cells()["zero_reason"][1] == ""
    for format in FORMATS:
        for metric in (None, "composite"):
            assert reason in " ".join(render(board, format, metric).split())


def test_a_zero_that_a_mean_hides_is_counted_and_placed():
    cells = [cell("a", dataset, seed) for dataset in "xy" for seed in range(3)]
    cells[3:5] = [cell("a", "y", 0, scores_of(utility=0)), cell("a", "y", 1, status="failed")]
    text = " ".join(render(board_of(cells)).split())
    assert "is 0 in 1 of 6 cells, on y, because utility is 0." in text
    assert "is 0 in 1 of 6 cells, on y, because the run failed." in text
    assert text.count("because the run failed") == 1


def test_a_pillar_of_zero_that_the_weighting_ignores_needs_no_excuse():
    assert "is 0" not in render(board_of([cell(scores=scores_of(1, 0, 0))], "fidelity_only"))


def test_a_dataset_is_named_in_full_only_where_its_settings_tell_it_apart():
    def reason(other):
        cells = [cell("a", "x(split=thirds)", status="failed"), cell("a", other)]
        return board_of(cells).leaderboard()["zero_reason"][0]

    assert "on x, because" in reason("y")
    assert "on x(split=thirds), because" in reason("x")

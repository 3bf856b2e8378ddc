import math

import pytest
from studies import board_of, cell, grid, scores_of

from synthboard.metrics.score import Score
from synthboard.report.sections.losses import losses


def lost(cells, weighting="balanced", name="a"):
    board = board_of(cells, weighting)
    return {loss.cause: loss for loss in losses(board.ranking().entrants[name], board.weighting)}


def test_a_worked_example():
    prediction = Score("utility", "ok", 0.7, 0.25, "the AUC is 0.7, against 0.9", unit="AUC")
    scores = scores_of(1, 1, 1, prediction=prediction, dependence=Score("fidelity", "ok", 0, 0))
    found = lost([cell(scores=scores)])
    # Fidelity is 4/6 and utility 1/4. Each is blamed by its logarithm.
    lack, share = 1 - (1 / 6) ** (1 / 3), math.log(0.25) / math.log(1 / 6)
    assert list(found)[:2] == ["prediction", "dependence"]
    assert found["prediction"].lost == pytest.approx(lack * share)
    assert found["dependence"].lost == pytest.approx(lack * (1 - share))
    assert found["prediction"].note == "On seed 0: the AUC is 0.7, against 0.9."


def test_under_a_minimum_only_the_lowest_metric_costs():
    risks = {n: Score("privacy", "ok", 0, s) for n, s in (("copy_risk", 0.5), ("dcr_share", 0.6))}
    found = lost([cell(scores=scores_of(1, 1, 1, **risks))])
    assert (found["copy_risk"].lost, found["dcr_share"].lost) == (1 - 0.5 ** (1 / 3), 0)


@pytest.mark.parametrize("weighting", ["balanced", "release", "mean_rank", "privacy_first"])
def test_the_losses_and_the_composite_make_1(weighting):
    cells = [
        *grid("bc"),
        cell(),
        cell(seed=1, status="timeout"),
        cell(seed=2, scores=scores_of(leak=1)),
    ]
    found = lost(cells, weighting)
    composite = board_of(cells, weighting).ranking().estimates["a"].mean
    assert composite + sum(loss.lost for loss in found.values()) == pytest.approx(1)
    assert found["failed runs"].lost == pytest.approx(1 / 3)
    assert ("a closed gate" in found) == (weighting == "release")

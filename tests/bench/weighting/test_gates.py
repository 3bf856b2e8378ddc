"""A gate bounds a metric's value, and a cell outside the bounds counts 0."""

import pytest
from studies import board_of, cell, scheme, scores_of

from synthboard.metrics.score import NO_HOLDOUT, Score
from synthboard.weighting.composite import composite_of


def gate(bounds, metric="dcr"):
    return f"++weighting.gates.{metric}={{{bounds}}}"


def with_distance(value):
    """Its score is the opposite of its value, so a gate that read the score would show."""
    return scores_of(0.9, 0.9, 0.9, dcr=Score("privacy", "ok", value, 1 - value))


@pytest.mark.parametrize(
    ("bounds", "passing"),
    [
        ("min:0.2", [0.2, 0.3, 0.4, 0.9]),
        ("max:0.4", [0, 0.1, 0.2, 0.3, 0.4]),
        ("min:0.2,max:0.4", [0.2, 0.3, 0.4]),
        ("min:0,max:0", [0]),
    ],
)
def test_only_values_within_the_bounds_pass_and_both_bounds_are_included(bounds, passing):
    weighting = scheme("balanced", gate(bounds))
    for value in (0, 0.1, 0.2, 0.3, 0.4, 0.9):
        expected = 0.9 if value in passing else 0
        assert composite_of(with_distance(value), weighting) == pytest.approx(expected), value


def test_every_gate_must_be_passed():
    weighting = scheme("release", gate("min:0.2"))
    leaking = {"leak": scores_of(leak=1)["leak"]}
    assert composite_of(with_distance(0.3), weighting) == pytest.approx(0.9)
    assert composite_of(with_distance(0.1), weighting) == 0
    assert composite_of(with_distance(0.3) | leaking, weighting) == 0


def test_a_gate_zeroes_one_cell_and_leaves_its_pillars_and_its_rivals_alone():
    values = {("a", 0): 0.1, ("a", 1): 0.3, ("b", 0): 0.3, ("b", 1): 0.3}
    cells = [cell(name, "d", seed, with_distance(v)) for (name, seed), v in values.items()]
    board = board_of(cells, overrides=[gate("min:0.2")]).leaderboard().set_index("generator")
    assert board["composite"].to_dict() == pytest.approx({"b": 0.9, "a": 0.45})
    assert board.loc["a", ["fidelity", "utility", "privacy"]].tolist() == pytest.approx([0.9] * 3)
    assert "the gate on dcr" in board.loc["a", "zero_reason"]


@pytest.mark.parametrize("unknown", [{}, {"dcr": Score("privacy", "failed")}])
def test_a_gate_whose_metric_is_missing_or_failed_is_not_passed(unknown):
    assert composite_of(scores_of() | unknown, scheme("balanced", gate("max:0.4"))) == 0


def test_a_gate_whose_metric_does_not_apply_is_left_out():
    scores = scores_of(0.9, 0.9, 0.9, dcr=Score("privacy", "not_applicable", note="no columns"))
    assert composite_of(scores, scheme("balanced", gate("min:0.2"))) == pytest.approx(0.9)


def test_a_gate_that_lacks_its_holdout_gives_no_composite_even_where_privacy_has_no_weight():
    scores = scores_of() | {"leak": Score("privacy", "not_applicable", note=NO_HOLDOUT)}
    assert composite_of(scores, scheme("fidelity_only")) == pytest.approx(0.9)
    assert composite_of(scores, scheme("fidelity_only", gate("max:0", "leak"))) is None

import pytest
from scipy import stats
from studies import board_of, cell, scheme, scores_of

from synthboard.metrics.score import NO_HOLDOUT, Score
from synthboard.weighting.composite import composite_of


def scored(pillar, score):
    return Score(pillar, "ok", score, score)


def inapplicable(pillar, note="nothing to measure"):
    return Score(pillar, "not_applicable", note=note)


def test_worked_example():
    scores = scores_of(
        0.9, 0.6, 1.0, detection=scored("fidelity", 0.5), dcr_share=scored("privacy", 0.7)
    )
    weights = scheme().metrics["fidelity"]
    fidelity = 0.9 - 0.4 * weights["detection"] / sum(weights.values())
    pillars = [fidelity, 0.6, 0.7]
    assert composite_of(scores, scheme()) == pytest.approx(stats.gmean(pillars))
    weighted = stats.gmean(pillars, weights=[1, 1, 3])
    assert composite_of(scores, scheme("privacy_first")) == pytest.approx(weighted)
    assert composite_of(scores, scheme("fidelity_only")) == pytest.approx(fidelity)
    lowest = scheme("balanced", "weighting.combine.pillars=minimum")
    assert composite_of(scores, lowest) == pytest.approx(0.6)


def test_neither_a_copy_nor_noise_can_win():
    assert composite_of(scores_of(1, 1, 0), scheme()) == 0
    assert composite_of(scores_of(0.6, 0, 1), scheme()) == 0


def test_release_counts_a_leak_as_zero():
    assert composite_of(scores_of(leak=1), scheme("release")) == 0
    assert composite_of(scores_of(), scheme("release")) == composite_of(scores_of(), scheme())


@pytest.mark.parametrize("broken", [Score("fidelity", "failed"), Score("fidelity", "ok", 1.0)])
def test_a_composite_is_never_partial(broken):
    assert composite_of(scores_of(detection=broken), scheme()) == 0


def test_a_failure_in_an_unweighted_pillar_costs_nothing():
    scores = scores_of(prediction=Score("utility", "failed"))
    assert composite_of(scores, scheme("fidelity_only")) == pytest.approx(0.9)


def test_an_inapplicable_pillar_drops_out():
    scores = scores_of(0.64, privacy=1.0, prediction=inapplicable("utility"))
    assert composite_of(scores, scheme()) == pytest.approx(0.8)


def test_without_a_holdout_only_a_scheme_that_ignores_privacy_has_a_composite():
    absent = ["detection", "prediction", *scheme().metrics["privacy"]]
    scores = scores_of(**dict.fromkeys(absent, inapplicable("privacy", NO_HOLDOUT)))
    assert composite_of(scores, scheme()) is None
    assert composite_of(scores, scheme("fidelity_only")) == pytest.approx(0.9)


def test_related_metrics_join_fidelity():
    links = dict.fromkeys(scheme().related, scored("fidelity", 0.3))
    own, related = (sum(each.values()) for each in (scheme().metrics["fidelity"], scheme().related))
    expected = (0.9 * own + 0.3 * related) / (own + related)
    assert composite_of(scores_of(**links), scheme("fidelity_only")) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("normalise", "expected"),
    [
        ("rank", {"a": 1, "b": 0.625, "c": 0.625, "d": 0.25, "failed": 0, "copy": 1}),
        ("minmax", {"a": 1, "b": 0.25, "c": 0.25, "d": 0, "failed": 0, "copy": 1}),
    ],
)
def test_normalisation_is_among_the_entrants_and_references_move_no_one(normalise, expected):
    levels = {"a": 0.9, "b": 0.6, "c": 0.6, "d": 0.5, "copy": 1.0}
    cells = [cell(name, scores=scores_of(*[level] * 3)) for name, level in levels.items()]
    cells.append(cell("failed", status="failed"))
    board = board_of(cells, "mean_rank", overrides=[f"weighting.normalise={normalise}"])
    found = board.leaderboard().set_index("generator")["composite"]
    assert found.to_dict() == pytest.approx(expected)

from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from drawn import assert_fits, texts_of
from scipy import stats
from studies import board_of, cell, scores_of

from synthboard.common.errors import InputError
from synthboard.common.labels import Label
from synthboard.figures.axis import is_geometric
from synthboard.figures.curves.plot import CurvePlot, PlotOptions
from synthboard.figures.curves.series import Measure, curves_of
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.names import NamingChoices
from synthboard.metrics.score import Score
from synthboard.store.records import FitDetails, Generation
from synthboard.tables.formats import as_csv

UTILITIES = [0.5, 0.62, 0.71]


def runs(name, dataset="d", shift=0.0, rows=None, details=None, unit="AUC", **settings):
    """Three seeds. As in a real study, the default `leaf=10` is not in the label."""
    label = Label.of(name, {k: v for k, v in settings.items() if (k, v) != ("leaf", 10)})
    dataset = Label.of(dataset, {"split.train_rows": rows} if rows else {})
    config = {"generator": {"_target_": name, **settings}, "split": {"train_rows": rows}}
    made = Generation(800, 1.0, details=FitDetails(**details or {}))
    cells = []
    for seed, utility in enumerate(np.add(UTILITIES, shift).tolist()):
        prediction = Score("utility", "ok", 10 * utility, utility, unit=unit)
        scores = scores_of(privacy=0.7 - shift, prediction=prediction)
        cells.append(cell(label, dataset, seed, scores, config=config, generation=made))
    return cells


def plot(cells, against, metric="utility", options=None, naming=None, **choices):
    board = board_of(cells)
    curves = curves_of(Board(board.snapshot, board.weighting, naming), against, **choices)
    return CurvePlot(
        curves, [Measure(metric, choices.get("as_score", False))], options or PlotOptions()
    )


def points(drawn, *columns):
    return drawn.frame()[["entrant", "setting", *columns]].round(6).to_numpy().tolist()


LEAVES = runs("a", leaf=10) + runs("a", shift=0.1, leaf=100) + runs("a", shift=-0.1, leaf=1)
PRIVATE = [
    each
    for epsilon in (0.1, 1, 10)
    for each in runs("dp", shift=epsilon / 100, epsilon=epsilon, details={"epsilon": epsilon})
]


def test_a_point_is_the_mean_over_seeds_and_the_drawing_shows_it():
    drawn = plot(LEAVES, "leaf", "prediction")
    assert points(drawn, "y") == [["a", 1, 5.1], ["a", 10, 6.1], ["a", 100, 7.1]]
    (axes,) = drawn.figure().axes
    assert np.allclose(axes.lines[0].get_xydata(), [[1, 5.1], [10, 6.1], [100, 7.1]])
    assert (axes.get_xscale(), axes.get_ylabel()) == ("log", "Prediction (AUC) ↑")
    band, spread = axes.collections[0].get_paths()[0].vertices[:, 1], 10 * np.std(UTILITIES, ddof=1)
    assert [band.min(), band.max()] == pytest.approx([5.1 - spread, 7.1 + spread])


def test_the_interval_is_students():
    row = plot(LEAVES, "generator.leaf", options=PlotOptions("ci")).frame().iloc[1]
    expected = stats.t.interval(0.95, 2, np.mean(UTILITIES), stats.sem(UTILITIES))
    assert (row["low"], row["high"]) == pytest.approx(expected)


def test_other_settings_and_datasets_are_never_mixed_into_a_curve():
    cells = LEAVES + runs("a", leaf=10, depth=2) + runs("a", "e", leaf=10)
    drawn = plot(cells, "leaf")
    assert points(drawn) == [["a", 1], ["a", 10], ["a", 100], ["a(depth=2)", 10]]
    assert drawn.notes == ["Left out e, where no entrant varies generator.leaf."]
    assert len(plot(cells, "leaf", entrants=["a"]).frame()) == 3


def test_a_learning_curve_is_one_panel_and_ends_at_all_the_rows():
    cells = runs("a", rows=100) + runs("a") + runs("a", rows=20)
    drawn = plot(cells, "train_rows", naming=NamingChoices({"a": "Ours", "d": "Data"}))
    assert points(drawn, "dataset") == [["Ours", n, "Data"] for n in (20, 100, 800)]


def test_an_entrant_that_claims_no_epsilon_is_a_level_and_never_on_the_curve():
    drawn = plot(PRIVATE + runs("unproven", epsilon=1), "epsilon")
    assert drawn.frame()["x"].fillna(-1).tolist() == pytest.approx([0.1, 1, 10, -1])
    assert "Dashed: has no epsilon." in " ".join(texts_of(drawn.figure()))


def test_against_a_pillar_the_points_are_joined_along_the_setting():
    drawn = plot(PRIVATE, "privacy")
    assert points(drawn, "x") == [["dp", 0.1, 0.699], ["dp", 1, 0.69], ["dp", 10, 0.6]]
    assert_fits(figure := drawn.figure())
    assert [text.get_text() for text in figure.axes[0].texts] == ["dp\nε = 0.1", "1", "10"]
    assert "--along" in plot(PRIVATE + LEAVES, "privacy").notes[0]


def test_a_failed_cell_counts_0_in_a_pillar_and_is_marked():
    cells = [replace(LEAVES[0], status="failed", scores={}, generation=None), *LEAVES[1:]]
    assert plot(cells, "leaf").frame()["y"][1] == pytest.approx((0.62 + 0.71) / 3)
    drawn = plot(cells, "leaf", "prediction")
    assert points(drawn, "y", "seeds")[1] == ["a", 10, 6.65, 2]
    assert "a ‡" in texts_of(drawn.figure())


def test_an_average_keeps_only_the_points_that_every_dataset_has():
    cells = LEAVES + runs("a", "e", 0.2, unit="RMSE", leaf=10) + runs("a", "e", unit="RMSE", leaf=1)
    drawn = plot(cells, "leaf", "prediction", average=True, as_score=True)
    assert points(drawn, "y") == [["a", 1, 0.56], ["a", 10, 0.71]]
    assert "not every dataset" in drawn.notes[0]
    with pytest.raises(InputError, match="AUC and RMSE"):
        plot(cells, "leaf", "prediction", average=True)


def test_errors_in_each_datasets_own_units_have_no_average():
    cells = [c for d in "de" for leaf in (1, 2) for c in runs("a", d, unit="RMSE", leaf=leaf)]
    with pytest.raises(InputError, match="Add --score"):
        plot(cells, "leaf", "prediction", average=True)


def test_choices_stand_in_their_own_order():
    cells = [each for level in ("high", None, "medium") for each in runs("a", level=level)]
    (axes,) = plot(cells, "level").figure().axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["null", "medium", "high"]


def test_each_tuned_value_is_a_point_of_the_seeds_that_chose_it():
    chosen = [Generation(800, details=FitDetails(tuned={"leaf": leaf})) for leaf in (4, 30, 4)]
    cells = [replace(c, generation=g) for c, g in zip(runs("a", leaf=10), chosen, strict=True)]
    assert points(plot(cells, "tuned.leaf"), "y") == [["a", 4, 0.605], ["a", 30, 0.62]]


def test_a_long_name_breaks_where_its_parts_meet():
    cells = [c for leaf in (1, 2) for c in runs("a", leaf=leaf, **{"protection.outliers": "high"})]
    (name,) = plot(cells, "leaf").figure().axes[0].texts
    assert name.get_text() == "a(protection.\noutliers=high)"


def test_twenty_curves_that_end_together_are_all_named():
    cells = [c for n in range(20) for k in (1, 2) for c in runs(f"g{n}", shift=n % 2 / 9, leaf=k)]
    assert_fits(figure := plot(cells, "leaf").figure())
    assert figure.get_figwidth() == 3.25 and len(figure.axes[0].texts) == 20


@pytest.mark.parametrize(
    ("values", "expected"),
    [([1, 10, 100], True), ([100, 200, 400], True), ([10, 30, 50], False), ([0, 1, 100], False)],
)
def test_an_axis_is_logarithmic_where_that_spreads_the_values(values, expected):
    assert is_geometric(values) == expected


@pytest.mark.parametrize(
    ("against", "choices", "message"),
    [
        ("depth", {}, "This study varies generator.leaf"),
        ("leaf", {"along": "leaf"}, "Leave out"),
        ("leaf", {"entrants": ["aa"]}, "Did you mean 'a'"),
        ("leaf", {"entrants": ["a(depth=1)"]}, "Unknown curve"),
        ("leaf", {"metric": "epsilon_spent"}, "nothing to draw"),
    ],
)
def test_what_the_study_lacks_is_named(against, choices, message):
    with pytest.raises(InputError, match=message):
        plot(LEAVES, against, **choices)


def test_the_numbers_can_be_saved_where_an_entrant_lacks_the_setting():
    saved = pd.read_csv(StringIO(as_csv(plot(LEAVES + runs("=b"), "leaf").frame())))
    assert saved[["entrant", "setting"]].fillna(0).to_numpy().tolist() == [
        *(["'=b", 0], ["a", 1], ["a", 10], ["a", 100])
    ]


def test_a_settings_display_name_titles_its_axis():
    (axes,) = plot(LEAVES, "leaf", naming=NamingChoices({"leaf": "Leaf size"})).figure().axes
    assert axes.get_xlabel() == "Leaf size"

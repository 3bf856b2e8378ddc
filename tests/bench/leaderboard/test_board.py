import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import board_of, cell, grid, scheme, scores_of

from synthboard.common.errors import InputError
from synthboard.metrics.score import NO_HOLDOUT, NO_RANDOM_HOLDOUT, Score
from synthboard.store.records import DatasetInfo, Generation


def level(generator, dataset, seed, value, **fields):
    return cell(generator, dataset, seed, scores_of(value, value, value), **fields)


def rows(board, dataset=None):
    return board.leaderboard(dataset).set_index("generator")


def test_each_dataset_weighs_the_same_however_many_seeds_it_has():
    cells = [level("a", "x", seed, 0.9) for seed in range(3)] + [level("a", "y", 0, 0.5)]
    found = rows(board_of(cells)).loc["a"]
    assert found["composite"] == pytest.approx(0.7)
    assert pd.isna(found["composite_low"])


def test_the_interval_of_one_dataset_is_a_t_interval():
    values = [0.7, 0.72, 0.77]
    found = rows(board_of(level("a", "x", seed, v) for seed, v in enumerate(values))).loc["a"]
    expected = stats.t.interval(0.95, 2, np.mean(values), stats.sem(values))
    assert (found["composite_low"], found["composite_high"]) == pytest.approx(expected)


def test_references_come_last_without_a_rank_and_equals_share_one():
    values = {"independent": 0.99, "a": 0.5, "b": 0.8, "c": 0.8}
    found = board_of(level(name, "x", 0, value) for name, value in values.items()).leaderboard()
    assert list(found["generator"]) == ["b", "c", "a", "independent"]
    assert list(found["rank"].fillna(0)) == [1, 1, 3, 0]


def test_failure_is_visible_and_costs():
    broken = scores_of(detection=Score("fidelity", "failed", note="ValueError: no"))
    cells = [level("a", "d", 0, 0.9), cell(seed=1, status="timeout"), cell(seed=2, scores=broken)]
    board = board_of(cells)
    found = rows(board).loc["a"]
    assert (found["composite"], found["cells_ok"], found["cells"]) == (pytest.approx(0.3), 1, 3)
    assert list(board.cells()["status"]) == ["ok", "timeout", "failed"]
    assert board.cells()["error"][2] == "detection failed: ValueError: no"


def test_what_is_inapplicable_drops_out_for_everyone_with_a_note():
    no_target = Score("utility", "not_applicable", note="no column is predictable")
    cells = [
        cell("a", scores=scores_of(0.64, prediction=no_target)),
        cell("b", scores=scores_of(0.81, 0.1)),
        cell("c", status="failed"),
    ]
    board = board_of(cells)
    assert rows(board)["composite"].to_dict() == pytest.approx({"a": 0.8, "b": 0.9, "c": 0})
    assert rows(board)["utility"].isna().all()
    assert "prediction (no column is predictable)" in board.notes[0]


def test_related_metrics_cause_no_note_on_a_single_table():
    links = dict.fromkeys(scheme().related, Score("fidelity", "not_applicable"))
    board = board_of([cell("a", scores=scores_of(**links)), cell("b")])
    assert board.notes == []
    assert list(board.cells()["status"]) == ["ok", "ok"]


def test_a_dataset_that_half_of_the_generators_ran_is_outside_the_overall_ranking():
    cells = [level("a", "x", 0, 0.6), level("b", "x", 0, 0.7), level("a", "x", 1, 1.0)]
    board = board_of([*cells, level("a", "y", 0, 1.0), level("copy", "y", 0, 0.0)])
    assert rows(board)["composite"].to_dict() == pytest.approx({"a": 0.8, "b": 0.7})
    assert rows(board, "x")["composite"].to_dict() == pytest.approx({"a": 0.8, "b": 0.7})
    assert "leaves out y" in board.notes[0]
    assert board.scope.unranked == ["copy"]


def test_with_nothing_in_common_there_are_only_the_datasets():
    board = board_of([cell("a", "x"), cell("b", "y")])
    assert board.leaderboard().empty
    assert list(rows(board, "y").index) == ["b"]
    assert "no overall ranking" in board.notes[0]


def test_samples_made_elsewhere_and_without_a_holdout():
    absent = Score("privacy", "not_applicable", note=NO_HOLDOUT)
    scores = scores_of(**dict.fromkeys(["prediction", *scheme().metrics["privacy"]], absent))
    fields = {"dataset": "bare", "data": DatasetInfo("1", 100, 0)}
    cells = [
        cell("a", scores=scores, generation=Generation(100), **fields),
        cell("b", status="failed", **fields),
    ]
    board = board_of(cells)
    assert rows(board)[["rank", "composite", "privacy", "fit_seconds"]].isna().all(axis=None)
    assert rows(board)["fidelity"].to_dict() == pytest.approx({"a": 0.9, "b": 0})
    assert "no composite" in board.notes[-1]
    assert list(rows(board_of(cells, "fidelity_only"))["rank"]) == [1, 2]
    mixed = board_of([*cells, cell("a"), cell("b")])
    assert list(rows(mixed)["cells"]) == [1, 1]


def test_an_unweighted_pillar_is_shown_only_where_every_cell_has_it():
    bare = {name: score for name, score in scores_of().items() if score.pillar == "fidelity"}
    cells = [cell("a", seed=0), cell("a", seed=1), cell("b", seed=0), cell("b", "d", 1, bare)]
    found = rows(board_of(cells, "fidelity_only"))["utility"]
    assert found["a"] == pytest.approx(0.8)
    assert math.isnan(found["b"])


def test_leak_is_the_share_of_cells():
    cells = [cell(seed=seed, scores=scores_of(leak=int(seed == 0))) for seed in range(4)]
    assert rows(board_of(cells))["leak"]["a"] == 0.25


def test_an_unknown_dataset_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'adult'"):
        board_of(grid("ab", ["adult"])).leaderboard("adlut")


def test_a_holdout_that_differs_gives_no_composite_and_keeps_utility():
    absent = Score("privacy", "not_applicable", note=f"{NO_RANDOM_HOLDOUT}, but it differs")
    board = board_of(
        [cell("a", scores=scores_of(**dict.fromkeys(scheme().metrics["privacy"], absent)))]
    )
    assert rows(board)[["composite", "privacy"]].isna().all(axis=None)
    assert rows(board)["utility"].notna().all()
    assert any("has no random holdout" in note for note in board.notes)

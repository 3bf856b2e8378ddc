"""The methods say what was done, and nothing that wasn't."""

from dataclasses import replace

import pytest
from studies import board_of, cell, grid

from synthboard.common.labels import Label
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.names import NamingChoices
from synthboard.store.records import DatasetInfo, Generation
from synthboard.tables.methods import methods, methods_markdown


def said(cells):
    return methods(board_of(cells)).paragraph


def test_who_ran_what_and_what_the_ranking_rests_on():
    text = said(grid("ab", "xyz") + grid("c", "xyz", seeds=1) + grid(["a(k=1)"], "x"))
    assert "We evaluated a and b on seeds 0, 1, 2 of x, y and z." in text
    assert "We evaluated c on seed 0 of x, y and z." in text
    assert "We evaluated a(k=1) on seeds 0, 1, 2 of x." in text
    assert "ranking is over x, y and z. It leaves out a(k=1)," in text


@pytest.mark.parametrize(
    ("cells", "done", "not_done"),
    [
        (grid("ab", seeds=1), ["no interval"], ["averaged", "confidence set", "95% t"]),
        (grid("a", "xy"), ["95% t", "seeds and then over datasets"], ["confidence set"]),
        (grid("ab"), ["Nadeau"], ["over datasets", "three times", "Friedman"]),
        (grid("ab", "xy"), ["three times", "Too few datasets"], ["compared by"]),
        (grid("abc", "wxyz", 1), ["dataset to dataset", "gives p = ", "Nemenyi"], ["Nadeau"]),
        ([cell(n, d) for n in "abc" for d in "wxyz"], ["do not settle"], ["Nemenyi"]),
        ([cell("a", "x"), cell("b", "y")], ["no overall ranking"], ["averaged"]),
    ],
)
def test_only_the_tests_that_ran_are_named(cells, done, not_done):
    text = said(cells)
    assert [words for words in done + not_done if words in text] == done


def test_sizes_that_differ_by_seed_and_cells_from_elsewhere():
    brought = {"generation": Generation(8, 1.0, machine="64 cores", imported=True), "source": "lab"}
    cells = [cell("a", seed=seed, data=DatasetInfo("1", 800 + seed, 200)) for seed in range(2)]
    text = said(cells + [replace(each, generator=Label("b"), **brought) for each in cells])
    assert "800 to 801 training rows, 200 held out" in text
    assert "2 cells of b came from the study lab." in text
    assert "Times of b were taken on another kind of machine (64 cores)." in text


def test_display_names_are_used_and_explained():
    plain = board_of(grid(["a(k=1)", "b"], ["x(split=thirds)"]))
    board = Board(
        plain.snapshot, plain.weighting, NamingChoices({"a(k=1)": "*Ours*", "x": "X"}, ["b"])
    )
    text = methods_markdown(board)
    assert r"We evaluated b and \*Ours\* on X (800 training rows" in text
    assert "had the overrides split=thirds" in text
    assert r"- \*Ours\*: a(k=1)" in text


def test_a_learning_curves_data_is_credited_once():
    data = DatasetInfo("1", 800, 200, credit="Fisher 1936")
    cells = [cell("a", name, data=data) for name in ("x", "x(split.train_rows=50)")]
    assert methods(board_of(cells)).credits == ["x and x(split.train_rows=50): Fisher 1936"]

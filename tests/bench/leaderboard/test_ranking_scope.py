"""Who is in the overall ranking, and on which cells, when entrants ran different grids."""

import random
from dataclasses import replace
from itertools import product

import pytest
from studies import board_of, cell, grid, scores_of

from synthboard.store.records import DatasetInfo
from synthboard.tables.unranked import apart_tables
from synthboard.tables.views import FORMATS, render

SIX = [f"d{number}" for number in range(6)]


def level(generator, dataset, value, seed=0):
    return cell(generator, dataset, seed, scores_of(value, value, value))


def ground(cells):
    board = board_of(cells)
    return set(board.ranking().ranks), board.ground.pairs, board.ground.apart


def pairs(datasets, seeds):
    return set(product(datasets, range(seeds)))


@pytest.mark.parametrize("variant", ["a(depth={})", "a_without_{}"])
@pytest.mark.parametrize("variants", [1, 8])
def test_an_ablation_on_two_datasets_changes_nothing_in_the_ranking(variant, variants):
    levels = {"a": (0.7, 0.7, 0.9, 0.9), "b": (0.8, 0.8, 0.6, 0.6)}
    main = [level(n, d, v) for n, own in levels.items() for d, v in zip("wxyz", own, strict=True)]
    ablation = [level(variant.format(n), d, 0.75) for n in range(variants) for d in "wx"]
    board = board_of(main + ablation)
    assert board.leaderboard().equals(board_of(main).leaderboard())
    [apart] = apart_tables(board)
    # On its two datasets it is ahead of the leader, whose overall mean is higher.
    assert [entry.text for entry in apart.rows[0]][:6] == [
        *(variant.format(0), "2/4", "2", "0.750", "0.700", "+0.050")
    ]
    assert len(apart.rows) == variants


def test_a_variant_with_fewer_seeds_takes_none_from_the_ranking():
    found = ground(grid("ab", "xy") + grid(["a(depth=1)"], "xy", seeds=1))
    assert found == ({"a", "b"}, pairs("xy", 3), ["a(depth=1)"])


@pytest.mark.parametrize("absent", [0, 4, -1])
def test_one_absent_cell_shrinks_nobodys_ranking(absent):
    own = grid("c", "xyz")
    del own[absent]
    assert ground(grid("ab", "xyz") + own) == ({"a", "b"}, pairs("xyz", 3), ["c"])


def standing():
    return grid(["slow", "slower"], SIX, seeds=1) + grid([*"abcdefghijkl", "copy"], SIX)


@pytest.mark.parametrize("seeds", [1, 3])
def test_generators_with_one_seed_and_with_three_are_ranked_on_the_one(seeds):
    mine = [level("mine", d, 0.99 if seed == 0 else 0.1, seed) for d, seed in pairs(SIX, seeds)]
    board = board_of(standing() + mine)
    overall = board.ranking()
    assert (len(overall.ranks), board.ground.pairs) == (15, pairs(SIX, 1))
    assert overall.estimates["mine"].mean == pytest.approx(0.99)
    assert overall.best == {"mine"} and len(overall.below_best) == 14
    assert "seed 0 of d0, d1, d2, d3, d4 and d5" in board.notes[0]


def test_a_newcomer_with_other_seeds_or_one_more_dataset_unranks_nobody():
    ranked = ground(standing())[0]
    other_seed = [cell("mine", dataset, 42) for dataset in SIX]
    assert ground(standing() + other_seed) == (ranked, pairs(SIX, 1), ["mine"])
    private = grid(["mine"], SIX) + grid(["mine", "a"], ["private"])
    assert ground(standing() + private) == ({*ranked, "mine"}, pairs(SIX, 1), [])


@pytest.mark.parametrize("on_the_curve", ["ab", "abc"])
def test_a_learning_curve_adds_no_datasets_to_the_ranking(on_the_curve):
    curve = [
        replace(each, data=DatasetInfo("1", rows, 200))
        for rows in (50, 100, 200)
        for each in grid(on_the_curve, [f"x(split.train_rows={rows})"])
    ]
    assert ground(grid("abc", "xy") + curve) == (set("abc"), pairs("xy", 3), [])


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_absent_the_ranking_is_paired_and_nobody_is_lost(seed):
    rng = random.Random(seed)
    cells = [c for c in grid([*"abc", "a(k=1)", "copy"], "xyz") if rng.random() > seed / 20]
    board = board_of(cells)
    for own in board.ranking().entrants.values():
        assert {(r.cell.dataset, r.cell.seed) for r in own} == board.ground.pairs
    everyone = {each.generator for each in cells}
    assert {*board.ranking().entrants, *board.ground.apart} == everyone
    assert len(board.ranking().ranks) > 1
    assert board_of(cells[::-1]).ground.pairs == board.ground.pairs
    assert all(name in render(board, FORMATS[seed % 3]) for name in everyone)


def test_a_learning_curve_on_a_dataset_of_its_own_unranks_nobody():
    curve = [
        replace(each, data=DatasetInfo("1", rows, 200))
        for rows in (50, 100)
        for each in grid("ab", [f"z(split.train_rows={rows})"])
    ]
    assert ground(grid("abc", "xy") + curve) == (set("abc"), pairs("xy", 3), [])
    assert ground(grid("ab", "xy") + curve)[1] == pairs([*"xy", "z(split.train_rows=100)"], 3)


def test_each_openml_id_is_a_dataset():
    main = [f"openml(openml_id={number})" for number in range(3)]
    assert ground(grid("abc", main) + grid("de", "xy")) == (set("abc"), pairs(main, 3), ["d", "e"])

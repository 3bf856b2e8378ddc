"""Who is in the overall ranking, and on which cells, when entrants ran different grids."""

import random
from statistics import mean

import pytest
from studies import board_of, cell, grid, scores_of

from synthboard.tables.spec import TableSpec
from synthboard.tables.unranked import unranked_tables
from synthboard.tables.views import FORMATS, render, write_views
from synthboard.workflows.selecting import narrowed

SIX = [f"d{number}" for number in range(6)]


def level(generator, dataset, value, seed=0):
    return cell(generator, dataset, seed, scores_of(value, value, value))


def scope_of(cells, datasets=()):
    board = narrowed(board_of(cells), datasets, ())
    return set(board.ranking().ranks), board.scope.datasets, board.scope.unranked


def standing():
    return grid(["slow", "slower"], SIX, seeds=1) + grid([*"abcdefghijkl", "copy"], SIX)


@pytest.mark.parametrize("variants", [1, 8])
def test_an_ablation_on_two_datasets_changes_nothing_in_the_ranking(variants):
    levels = {"a": (0.7, 0.7, 0.9, 0.9), "b": (0.8, 0.8, 0.6, 0.6)}
    main = [level(n, d, v) for n, own in levels.items() for d, v in zip("wxyz", own, strict=True)]
    ablation = [level(f"a(depth={n})", d, 0.75) for n in range(variants) for d in "wx"]
    board = board_of(main + ablation)
    assert board.leaderboard().equals(board_of(main).leaderboard())
    [unranked] = unranked_tables(board)
    # On its two datasets it is ahead of the leader, whose overall mean is higher.
    assert [entry.text for entry in unranked.rows[0]][:6] == [
        *("a(depth=0)", "2/4", "2", "0.750", "0.700", "+0.050")
    ]
    assert len(unranked.rows) == variants


@pytest.mark.parametrize(
    ("on_z", "datasets", "unranked"),
    [("a", "xy", ""), ("ab", "xy", ""), ("abc", "xyz", "d"), ("abcd", "xyz", "")],
)
def test_a_dataset_counts_if_more_than_half_of_the_generators_ran_it(on_z, datasets, unranked):
    found = scope_of(grid("abcd", "xy") + grid(on_z, "z"))
    assert found == (set("abcd") - set(unranked), list(datasets), list(unranked))


def test_references_have_no_say_in_the_datasets():
    cells = grid("a", "xy") + grid(["copy", "independent"], "x")
    assert scope_of(cells) == ({"a"}, ["x", "y"], ["copy", "independent"])


def test_the_variants_of_a_lone_generator_each_have_a_say():
    cells = grid(["a", "a(k=1)", "a(k=2)"], "x") + grid("a", "y")
    assert scope_of(cells) == ({"a", "a(k=1)", "a(k=2)"}, ["x"], [])


def test_chosen_datasets_all_count():
    cells = grid("abcde", "xy") + grid("ab", "z")
    assert scope_of(cells, "xz") == ({"a", "b"}, ["x", "z"], list("cde"))


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (grid("a", "x") + grid("b", "y"), "no dataset was run by most generators"),
        (grid("a", "xy") + grid("b", "yz") + grid("c", "xz"), "no entrant ran all of x, y and z"),
    ],
)
def test_a_study_without_a_ranking_says_why(cells, reason):
    board = board_of(cells)
    assert not board.scope.results
    assert f"{reason}. Choose the datasets with --datasets." in board.notes[-1]


def test_extra_seeds_count_and_a_mean_is_that_of_its_row():
    values = {"x": [0.9, 0.3, 0.3], "y": [0.9, 0.7]}
    mine = [level("mine", d, v, seed) for d, own in values.items() for seed, v in enumerate(own)]
    board = board_of([*mine, level("rival", "x", 0.7), level("rival", "y", 0.7)])
    overall = board.ranking()
    assert overall.estimates["mine"].mean == pytest.approx(mean([0.5, 0.8]))
    assert overall.ranks == {"rival": 1, "mine": 2}
    assert board.ranking("x").ranks == {"rival": 1, "mine": 2}
    spec = TableSpec.from_config("mine", {"metrics": "composite"})
    assert "each entrant's own seeds" in render(board, "md", table=spec)


def test_a_test_on_one_dataset_pairs_the_shared_seeds():
    by_seed = [0.3, 0.8, 0.5, 0.6]
    gaps = [0.100, 0.101, 0.099, 0.102]
    cells = [level("b", "x", value, seed) for seed, value in enumerate(by_seed)]
    cells += [level("a", "x", by_seed[seed] + gap, seed) for seed, gap in enumerate(gaps)]
    assert board_of([*cells, level("a", "x", 0.65, 9)]).ranking("x").below_best == {"b"}


def test_a_newcomer_with_other_seeds_or_one_more_dataset_unranks_nobody():
    everyone = {*scope_of(standing())[0], "mine"}
    other_seed = [cell("mine", dataset, 42) for dataset in SIX]
    assert scope_of(standing() + other_seed) == (everyone, SIX, [])
    private = grid(["mine"], SIX) + grid(["mine", "a"], ["private"])
    assert scope_of(standing() + private) == (everyone, SIX, [])


def test_marks_come_from_the_ranked_cells_alone():
    side = [cell("a", "z", 0, scores_of(leak=1)), cell("a", "z", 1, status="failed")]
    board = board_of(grid("abc", "xy") + side)
    assert board.leaderboard().equals(board_of(grid("abc", "xy")).leaderboard())
    assert board.exposure("a", "z").level == "serious"


@pytest.mark.parametrize("method", ["rank", "minmax"])
def test_a_seed_that_one_entrant_ran_alone_wins_it_no_normalised_score(method):
    cells = [level("good", "x", 0.9), *(level("poor", "x", 0.1, seed) for seed in range(9))]
    board = board_of(cells, overrides=[f"++weighting.normalise={method}"])
    assert board.leaderboard()["composite"].tolist() == [1, 0]
    assert "leaves out 8 seed(s) that not every generator ran" in board.notes[-1]


@pytest.mark.parametrize("others", [[], [level("good", "y", 0.9), level("poor", "y", 0.1)]])
def test_entrants_that_share_no_seed_get_no_normalised_composite(others, tmp_path):
    cells = [level("good", "x", 0.9), level("poor", "x", 0.1, seed=1), *others]
    board = board_of(cells, "mean_rank", tmp_path)
    assert board.leaderboard("x")["composite"].isna().all()
    assert board.leaderboard()["composite"].dropna().tolist() == ([1, 0] if others else [])
    write_views(board)
    assert "leaves out 2 seed(s)" in (tmp_path / "leaderboard.md").read_text()


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_absent_each_ranked_entrant_has_every_dataset_and_nobody_is_lost(seed):
    rng = random.Random(seed)
    cells = [c for c in grid([*"abc", "a(k=1)", "copy"], "xyz") if rng.random() > seed / 20]
    board = board_of(cells)
    for name, own in board.ranking().entrants.items():
        expected = [c for c in cells if c.generator == name and c.dataset in board.scope.datasets]
        assert [result.cell for result in own] == expected
        assert sorted({each.dataset for each in expected}) == board.scope.datasets
    everyone = {each.generator for each in cells}
    assert {*board.ranking().entrants, *board.scope.unranked} == everyone
    assert board_of(cells[::-1]).leaderboard().equals(board.leaderboard())
    assert all(name in render(board, FORMATS[seed % 3]) for name in everyone)


def test_each_openml_id_is_a_dataset():
    main = [f"openml(openml_id={number})" for number in range(3)]
    assert scope_of(grid("abc", main) + grid("de", "xy")) == (set("abc"), main, ["d", "e"])

"""Variants of one dataset are no further evidence."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from studies import board_of, cell, grid, scores_of

from synthboard.common.labels import Label
from synthboard.curation.redaction import Redactor
from synthboard.curation.sharing import without_rows
from synthboard.leaderboard.dataset_variants import families
from synthboard.leaderboard.results import grouped
from synthboard.leaderboard.standings import Standings
from synthboard.statistics.intervals import estimate, mean_of
from synthboard.statistics.paired import paired_test
from synthboard.tables.methods import methods_markdown


def varied(cells, times):
    return [
        replace(c, dataset=Label.of(c.dataset, {"max_rows": n}))
        for c in cells
        for n in range(times)
    ]


@pytest.mark.parametrize("seeds", [1, 3])
@pytest.mark.parametrize("datasets", ["x", "xy", "xyz"])
def test_repeating_the_datasets_changes_no_interval_mark_or_standing(datasets, seeds):
    rng = np.random.default_rng(0)
    cells = [
        cell(name, dataset, seed, scores_of(*[rng.normal(level, 0.01)] * 3))
        for name, level in {"a": 0.8, "b": 0.78, "c": 0.7}.items()
        for dataset in datasets
        for seed in range(seeds)
    ]
    once, often = board_of(cells), board_of(varied(cells, 6))
    bounds = ["composite", "composite_low", "composite_high"]
    assert np.allclose(often.leaderboard()[bounds], once.leaderboard()[bounds], equal_nan=True)
    assert often.ranking().below_best == once.ranking().below_best
    assert Standings(often).frame.equals(Standings(once).frame)
    tests = [Standings(board).rank_test for board in (once, often)]
    assert len({test and test.verdict() for test in tests}) == 1
    assert "are variants of one dataset" in methods_markdown(often)
    assert ("Friedman" in methods_markdown(often)) == (len(datasets) > 1)


def test_on_variants_alone_the_test_is_scipys_on_each_seeds_mean():
    first, second = np.random.default_rng(0).normal([[[1]], [[0]]], size=(2, 3, 5))
    runs = [
        {d: dict(enumerate(own)) for d, own in zip("xyz", each, strict=True)}
        for each in (first, second)
    ]
    one = dict.fromkeys("xyz", "x")
    expected = stats.ttest_rel(first.mean(axis=0), second.mean(axis=0), alternative="greater")
    assert paired_test(*runs, dict.fromkeys("xyz", 0), one)[1] == pytest.approx(expected.pvalue)
    found, interval = estimate(runs[0], one), stats.ttest_1samp(first.mean(axis=0), 0)
    assert (found.low, found.high) == pytest.approx(interval.confidence_interval())


def test_a_seed_that_one_variant_lacks_adds_no_spread():
    runs = {"x": {0: 0.9, 1: 0.9, 2: 0.9}, "y": {0: 0.1, 1: 0.1}}
    found = estimate(runs, {"y": "x"})
    assert (found.mean, found.spread) == pytest.approx((mean_of(runs), 0))


SOURCES = {
    "x": {"path": "/data/x.csv"},
    "x(split=thirds)": {"path": "/elsewhere/x.csv"},
    "x_small": {"path": "/data/x.csv", "max_rows": 10},
    "x(path=/data/a.csv)": {"path": "/data/a.csv"},
    "x(path=/data/b.csv)": {"path": "/data/b.csv"},
    "x(path=/data/b.csv, split=thirds)": {"path": "/data/b.csv"},
    "openml(openml_id=1)": {"openml_id": 1},
    "openml(openml_id=2)": {"openml_id": 2},
    "sheet one": {"path": "/data/book.xlsx", "sheet": "1"},
    "sheet two": {"path": "/data/book.xlsx", "sheet": "2"},
    "given": {},
    "also given": {},
}


@pytest.mark.parametrize("shares", [0, 1, 2])
def test_a_name_or_a_source_makes_a_family_which_sharing_keeps(shares):
    cells = [cell("a", label, config={"dataset": own}) for label, own in SOURCES.items()]
    for _ in range(shares):
        cells = without_rows(cells, Redactor([]), "lab")
        assert "/data" not in repr(cells) and "b.csv" not in repr(cells)
    found = families(cells)
    groups = grouped(range(len(cells)), lambda place: found[cells[place].dataset]).values()
    assert [*groups] == [[0, 1, 2], [3], [4, 5], [6], [7], [8], [9], [10], [11]]


def test_datasets_of_their_own_get_no_note():
    assert not board_of(grid("ab", "xy")).notes

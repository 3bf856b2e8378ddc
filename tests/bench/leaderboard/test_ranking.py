"""Ranks, and the marks of who is best, on one set of cells."""

from dataclasses import replace

import pytest
from studies import board_of, cell, scores_of

from synthboard.metrics.score import Score
from synthboard.store.records import DatasetInfo


def ranking_of(values, higher_is_better=True, **fields):
    """By one metric, from each entrant's value on each seed."""

    def scores(value):
        return scores_of(dcr=Score("privacy", "ok", value, higher_is_better=higher_is_better))

    cells = [
        replace(cell(name, "d", seed, scores(value)), **fields)
        for name, own in values.items()
        for seed, value in enumerate(own)
    ]
    return board_of(cells).ranking("d", "dcr")


def test_means_that_differ_only_by_rounding_share_a_rank_and_a_slight_lead_counts():
    assert 0.1 + 0.2 != 0.3
    ranking = ranking_of({"a": [0.1 + 0.2], "b": [0.3], "c": [0.3 - 1e-9]})
    assert ranking.ranks == {"a": 1, "b": 1, "c": 3}
    assert ranking.best == {"a", "b"}


def test_nobody_is_best_where_all_are_equal():
    assert ranking_of({"a": [0.3], "b": [0.3]}).best == set()


@pytest.mark.parametrize(("higher_is_better", "order"), [(True, "abc"), (False, "cba")])
def test_the_order_follows_the_metrics_direction_and_no_reference_wins(higher_is_better, order):
    values = {"a": [0.7], "b": [0.5], "c": [0.3], "copy": [0.9], "independent": [0.1]}
    ranking = ranking_of(values, higher_is_better)
    assert ranking.ranks == {name: rank for rank, name in enumerate(order, start=1)}
    assert ranking.best == {order[0]}


@pytest.mark.parametrize(
    ("fields", "below_best"),
    [
        # The gaps have mean 0.1 and deviation 0.05, so t = 2 / √(1/5 + held out / trained on).
        # With four degrees of freedom, 5% on two sides needs 2.78.
        ({"data": DatasetInfo("1", 800, 200)}, {"b"}),  # t = 2.98
        ({"data": DatasetInfo("1", 700, 300)}, set()),  # t = 2.52
        ({"data": DatasetInfo("1", 700, 300), "split_key": "one for all seeds"}, {"b"}),  # t = 4.47
    ],
)
def test_a_lead_needs_more_proof_the_more_the_seeds_holdouts_overlap(fields, below_best):
    values = {"a": [0.55, 0.55, 0.6, 0.65, 0.65], "b": [0.5] * 5}
    assert ranking_of(values, **fields).below_best == below_best

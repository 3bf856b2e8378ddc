from itertools import combinations

import numpy as np
import pytest
from drawn import assert_fits, texts_of
from studies import board_of, cell, grid, scores_of

from synthboard.figures.overview import overview_figures
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.names import NamingChoices
from synthboard.leaderboard.standings import Standings

pytestmark = pytest.mark.slow

LONG = "ctgan(batch_size=500, discriminator_steps=5, epochs=50)"


def crowd():
    """Twenty entrants as real ones fall: most at full privacy, and some on one spot."""
    rng = np.random.default_rng(0)
    names = [LONG, *(f"generator_{n}" for n in range(17)), "copy", "independent"]
    utility = [*rng.uniform(0.55, 0.7, 9), 0.9, 0.9, *rng.uniform(0.88, 0.96, 7), 1, 0]
    privacy = [*[1] * 11, *rng.uniform(0.93, 1, 5), 0.6, 0.02, 0, 1]
    return [
        cell(name, dataset, 0, scores_of(0.8, u, p))
        for name, u, p in zip(names, utility, privacy, strict=True)
        for dataset in "xyz"
    ]


@pytest.fixture(scope="module")
def figures():
    board = board_of(crowd())
    named = Board(board.snapshot, board.weighting, NamingChoices({"generator_3": "Ours $x_1$"}))
    return overview_figures(Standings(named))


@pytest.mark.parametrize(
    "name", ["ranking", "privacy_utility", "quality_time", "critical_difference"]
)
def test_twenty_entrants_fit_a_column_and_no_names_overlap(figures, name):
    assert figures[name].get_figwidth() == 3.25
    assert_fits(figures[name])
    shown = texts_of(figures[name])
    assert {"Ours $x_1$", "generator_16"} <= set(shown) and "generator_3" not in shown


def test_no_name_covers_a_point(figures):
    (axes,) = figures["privacy_utility"].axes
    marked = [line for line in axes.lines if line.get_marker() != "None"]
    points = [axes.transData.transform(line.get_xydata()[0]) for line in marked]
    assert len(points) == len(axes.texts) == 19
    assert not any(text.get_window_extent().contains(*p) for text in axes.texts for p in points)


def test_the_axes_are_the_ranked_entrants_and_a_far_reference_is_told(figures):
    figure = figures["privacy_utility"]
    assert figure.axes[0].get_ylim()[0] > 0.5
    assert "stretched" in figure.axes[0].get_xlabel()
    assert "independent (1.00, 0.00)" in " ".join(figure.get_supxlabel().split())


def test_bars_join_exactly_those_within_the_critical_difference():
    standings = Standings(board_of(grid("abcdefg", "stuvwxyz", seeds=1)))
    axes, bars = overview_figures(standings)["critical_difference"].axes
    spans = [line.get_ydata() for line in bars.lines]
    assert len(spans) > 1
    for (rank, place), (other, its_place) in combinations(axes.lines[0].get_xydata(), 2):
        joined = any(first <= place and its_place <= last for first, last in spans)
        assert joined == (other - rank <= standings.rank_test.critical_difference)

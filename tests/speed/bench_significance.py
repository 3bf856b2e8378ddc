"""How often † is false, how often it is found, and the size of Friedman's test."""

import math

import numpy as np
import pytest
from simulated_studies import EQUAL_ENTRANTS, mark_rates, steady
from speed.timing import report

from synthboard.statistics.friedman import rank_test

STUDIES = 2000
# 5%, and the simulation's own error, since some designs are exactly at that level.
AT_MOST = 0.05 + 2.5 * math.sqrt(0.05 * 0.95 / STUDIES)
# True gaps to the best, datasets, seeds, and holdout rows over training rows.
DESIGNS = {
    "2 equal, 1 × 3": ([0] * 2, 1, 3, 0.25),
    "5 equal, 1 × 5": ([0] * 5, 1, 5, 0.25),
    "2 equal, 6 × 3": ([0] * 2, 6, 3, 0.25),
    "5 equal, 3 × 3": ([0] * 5, 3, 3, 0.25),
    "9 equal, 6 × 3": ([0] * 9, 6, 3, 1.0),
    "2 equal, 2 × 1": ([0] * 2, 2, 1, 0.25),
    "2 equal, 6 × 1": ([0] * 2, 6, 1, 1.0),
    "9 equal, 6 × 1": ([0] * 9, 6, 1, 1.0),
    "2 equal and 4 behind, 6 × 3": ([0, 0, 0.01, 0.03, 0.1, 0.3], 6, 3, 1.0),
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("draw", EQUAL_ENTRANTS)
def test_false_marks(draw, design):
    false, _ = mark_rates(draw, *DESIGNS[design], STUDIES)
    report(f"{draw.__name__}, {design}", false_marks=false)
    assert false <= AT_MOST


@pytest.mark.parametrize(("datasets", "seeds"), [(1, 3), (1, 5), (1, 10), (3, 3), (6, 1), (6, 3)])
@pytest.mark.parametrize("draw", EQUAL_ENTRANTS[:4])
def test_power(draw, datasets, seeds):
    """Four entrants trail a fifth by the same gap, at the default split."""
    power = {
        f"gap_{gap}": mark_rates(draw, [0] + [gap] * 4, datasets, seeds, 0.25, 500)[1]
        for gap in (0.02, 0.05, 0.1, 0.2)
    }
    report(f"{draw.__name__}, {datasets} × {seeds}", **power)
    # Three seeds on one dataset leave a t-test two degrees of freedom, which is too few for this.
    assert draw is not steady or datasets * seeds == 3 or power["gap_0.2"] >= 0.95


@pytest.mark.parametrize(("datasets", "entrants"), [(3, 3), (4, 3), (5, 3), (3, 4), (3, 6)])
def test_friedmans_size(datasets, entrants):
    tables = np.random.default_rng(0).random((STUDIES, datasets, entrants))
    size = np.mean([rank_test(means).p_value <= 0.05 for means in tables])
    report(f"Friedman, {datasets} datasets, {entrants} entrants", size=size)
    assert size <= AT_MOST

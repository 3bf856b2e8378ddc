import numpy as np
import pandas as pd
import pytest
from studies import cell, scores_of

from synthboard.report.advice import advice_on, association_fault, undertraining_note
from synthboard.store.records import FitDetails, Generation

REAL = np.array([0.8, -0.6, 0.5, 0.0, 0.1, 0.0])


@pytest.mark.parametrize(
    ("synthetic", "rows", "advice"),
    [
        (REAL + 0.01, 10_000, ""),
        (REAL * 0.05, 10_000, "absent"),
        (REAL + np.tile([0.15, -0.15], 3), 10_000, "noisy"),
        (REAL + np.tile([0.15, -0.15], 3), 50, ""),
    ],
)
def test_advice_on_associations_allows_for_chance(synthetic, rows, advice):
    pairs = pd.DataFrame({"real": REAL, "synthetic": synthetic, "difference": synthetic - REAL})
    found = association_fault(pairs, rows)
    assert advice in found if advice else not found


@pytest.mark.parametrize(("rows", "count"), [(100, 1), (800, 0)])
def test_more_rows_are_advised_only_where_they_would_count(rows, count):
    assert len(advice_on(cell(generation=Generation(rows)), [])) == count


def test_advice_fits_the_generator_and_the_dependence_that_was_measured():
    poor, trained = scores_of(fidelity=0.4), Generation(800, details=FitDetails(loss={"a": [1.0]}))
    assert advice_on(cell(scores=poor), ["Noisy."]) == ["Noisy. Try another generator."]
    assert "Train it longer" in advice_on(cell(scores=poor, generation=trained), ["Noisy."])[0]
    assert advice_on(cell(scores=scores_of(fidelity=0.95)), ["Noisy."]) == []


@pytest.mark.parametrize(
    ("settings", "tuned", "utility", "blamed"),
    [
        ({"epochs": 300, "batch_size": 500}, {}, 0.0, True),
        ({"epochs": 300, "batch_size": 500}, {}, 0.5, False),
        ({"epochs": 300, "batch_size": 500}, {"batch_size": 50}, 0.0, False),
        ({"epochs": 20, "batch_size": 512, "epsilon": 1.0}, {}, 0.0, False),
        ({}, {}, 0.0, False),
    ],
)
def test_too_little_training_is_blamed_only_where_it_fits(settings, tuned, utility, blamed):
    made, config = Generation(800, details=FitDetails(tuned=tuned)), {"generator": settings}
    found = cell(scores=scores_of(utility=utility), config=config, generation=made)
    assert bool(undertraining_note([found])) == blamed

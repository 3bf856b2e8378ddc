"""The neighbour search, and the suites that stand on it, against SDMetrics and one copula fit."""

import warnings
from functools import cache

import pytest
from attacked import for_sdmetrics
from speed.shapes import generated_cell
from speed.suite_costs import KEYS, SENSITIVE, adult_cell, seconds_to_score, standard, suite
from speed.timing import best_seconds, report

from support import adult
from synthboard.metrics.registry import packaged_metrics
from synthboard.tabular.dataset import plain_frame


@cache
def copula_seconds():
    from synthboard.generators.sdv.models import GaussianCopula

    train = adult()
    return best_seconds(lambda: GaussianCopula().fit(plain_frame(train.frame), train.schema, 0), 2)


@cache
def sdmetrics_seconds(id):
    """Timed on a slice, and scaled: each one's cost is in proportion to the rows sliced."""
    from sdmetrics.single_table import CategoricalCAP, NewRowSynthesis
    from sdmetrics.single_table.privacy.dcr_utils import calculate_dcr

    split, sample = adult_cell()
    (real, metadata), (synthetic, _) = for_sdmetrics(split.train.main), for_sdmetrics(sample.main)
    rows, work = {
        "dcr": (100, lambda n: calculate_dcr(synthetic[:n], real, metadata)),
        "new_row_synthesis": (
            300,
            lambda n: NewRowSynthesis.compute(real, synthetic[:n], {"tables": {"t": metadata}}),
        ),
        "categorical_cap": (
            2000,
            lambda n: CategoricalCAP.compute(
                real[:n], synthetic[:n], key_fields=list(KEYS), sensitive_fields=list(SENSITIVE)
            ),
        ),
    }[id]
    with warnings.catch_warnings(action="ignore"):
        # The difference of two slices leaves out what a call costs however few its rows.
        once, twice = (best_seconds(lambda n=n: work(n), 2) for n in (rows, 2 * rows))
    return (twice - once) * len(real) / rows


@pytest.mark.parametrize(
    ("id", "target"), [("dcr", 1000), ("new_row_synthesis", 300), ("categorical_cap", 300)]
)
def test_a_metric_against_sdmetrics(id, target):
    ours, theirs = seconds_to_score(adult_cell(), {id: {}}), sdmetrics_seconds(id)
    report(id, seconds=ours, sdmetrics=theirs, ratio=theirs / ours)
    assert theirs / ours >= target


def test_the_sdmetrics_suite_against_just_their_three_slowest():
    ours = seconds_to_score(adult_cell(), suite("sdmetrics"))
    theirs = sum(map(sdmetrics_seconds, ["dcr", "new_row_synthesis", "categorical_cap"]))
    report("sdmetrics suite", seconds=ours, sdmetrics=theirs, ratio=theirs / ours)
    assert theirs / ours >= 300


def test_standard_costs_less_than_a_copula_fit():
    adult_cell()
    figures = standard()
    report("standard", copula=copula_seconds(), fits=figures["seconds"] / copula_seconds())
    assert figures["seconds"] < copula_seconds()
    assert figures["gigabytes"] < 1.5


def test_full_costs_at_most_six_copula_fits():
    seconds = seconds_to_score(adult_cell(), dict.fromkeys(packaged_metrics()), repeats=1)
    report("full", seconds=seconds, fits=seconds / copula_seconds())
    assert seconds <= 6 * copula_seconds()


def test_standard_on_a_tiny_table():
    seconds = seconds_to_score(generated_cell(344, 4, 4, 3), suite("standard"))
    report("standard on 344 rows", seconds=seconds)
    assert seconds < 0.5


@pytest.mark.parametrize(("numeric", "categorical"), [(7, 8), (15, 0)], ids=["mixed", "numeric"])
def test_standard_on_a_million_rows(numeric, categorical):
    tenth, million = (
        standard(rows=rows, numeric=numeric, categorical=categorical) for rows in (10**5, 10**6)
    )
    assert million["seconds"] < 300
    assert million["gigabytes"] < 4
    assert million["seconds"] <= 12 * tenth["seconds"]


def test_no_kind_of_column_is_a_cliff():
    """Against all numbers, where few rows can be ruled out."""
    numeric = standard(rows=30_000, numeric=15, categorical=0)["seconds"]
    for shape in ({"numeric": 0, "categorical": 15}, {"categories": 3000}):
        assert standard(rows=30_000, **shape)["seconds"] <= 4 * numeric


def test_all_but_the_pair_metrics_grow_no_faster_than_the_columns():
    entries = suite("standard")
    del entries["pair_trends"], entries["association_similarity"], entries["dependence"]
    narrow, wide = (
        seconds_to_score(generated_cell(5000, half, half), entries, 1) for half in (25, 250)
    )
    report("standard without pairs", columns_50=narrow, columns_500=wide, ratio=wide / narrow)
    assert wide <= 12 * narrow

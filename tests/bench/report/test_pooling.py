import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthboard.report.charts import ChartMaker
from synthboard.report.grouping import CategoryColumn, NumberColumn
from synthboard.report.scales import AxisScale
from synthboard.tabular.people.counting import PeopleCounter

SINGLES = ChartMaker(PeopleCounter(), PeopleCounter())
VALUES = st.floats(allow_infinity=False) | st.integers(-5, 30).map(float)


def people_by_group(codes, owners):
    return pd.Series(owners).groupby(codes).nunique().drop(-1, errors="ignore")


@pytest.mark.slow
@settings(max_examples=150)
@given(st.lists(st.tuples(VALUES, st.integers(0, 25)), min_size=1, max_size=120), st.booleans())
def test_no_bin_has_a_handful_of_people(rows, linked):
    values, owners = map(np.array, zip(*rows, strict=True))
    owners = owners if linked else np.arange(len(rows))
    groups = NumberColumn(values, values, AxisScale()).groups(
        PeopleCounter(owners if linked else None), 20
    )
    assert (people_by_group(groups.real, owners) >= 5).all()
    assert groups.real.max() < len(groups.labels) == len(set(groups.labels))


@settings(max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 12)), min_size=5, max_size=80))
def test_no_category_and_no_pool_has_a_handful_of_people(rows):
    codes, owners = map(np.array, zip(*rows, strict=True))
    groups = CategoryColumn(codes, codes, pd.Index(list("abcdef"))).groups(PeopleCounter(owners), 4)
    assert groups.labels == ["(other)"] or (people_by_group(groups.real, owners) >= 5).all()


def test_a_histogram_by_hand():
    real = np.array([*range(100), *[np.nan] * 25])
    chart = SINGLES.distribution(
        NumberColumn(real, np.array([-1e9, 15, 1e9, 1e9]), AxisScale("whole"))
    )
    assert chart["labels"][:2] == ["< 10", "10 to < 20"]
    assert chart["labels"][-2:] == ["≥ 90", "(missing)"]
    assert chart["real"] == [0.08] * 10 + [0.2]
    assert chart["synthetic"] == [0.25, 0.25, *[0] * 7, 0.5, 0]


def test_a_nearly_constant_column_shows_where_the_synthetic_rows_stray():
    real, synthetic = np.array([6.0, *[7.0] * 19]), np.repeat([6.0, 7.0, 9.0], [1, 9, 10])
    chart = SINGLES.distribution(NumberColumn(real, synthetic, AxisScale("whole")))
    assert chart["labels"] == ["< 7", "7", "> 7"]
    assert (chart["real"], chart["synthetic"]) == ([0, 1, 0], [0, 0.5, 0.5])


def test_rare_and_invented_categories_are_pooled():
    real = np.repeat([0, 1, 2, 3], [10, 6, 3, 1])
    names = pd.Index(["common", "less so", "rare", "unique"])
    chart = SINGLES.distribution(CategoryColumn(real, np.array([0, 3, 7, 8]), names))
    assert chart["labels"] == ["common", "(other)"]
    assert (chart["real"], chart["synthetic"]) == ([0.5, 0.5], [0.25, 0.75])


@pytest.mark.parametrize("repeats", [1, 10])
def test_thin_cells_of_a_grid_are_hidden_even_in_a_sample_that_repeats_them(repeats):
    x, y = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [8, 6, 5, 1], axis=1)
    columns = [CategoryColumn(c, np.tile(c, repeats), pd.Index(["a", "b"])) for c in (x, y)]
    chart = ChartMaker(PeopleCounter(), PeopleCounter(min_people=5 * repeats)).pair(
        ("x", "y"), *columns
    )
    assert chart["real"] == chart["synthetic"] == {"shares": [0.4, 0.25, 0.3, 0], "pooled": 0.05}


def test_a_box_stops_short_of_a_few_extreme_people_and_needs_enough_rows():
    values = np.array([*range(17), 1e6, 2e6, 3e6, *range(10)], float)
    codes = np.repeat([0, 1], [20, 10])
    groups = CategoryColumn(codes, codes, pd.Index(["a", "b"]))
    chart = SINGLES.pair(("v", "g"), NumberColumn(values, values, AxisScale()), groups)
    assert [text for _, text in chart["ticks"]] == ["6", "8", "10", "12", "14"]
    assert chart["real"] == [[0, 0.07, 0.5, 0.93, 1], None]


def test_a_sample_that_repeats_a_real_outlier_does_not_show_it():
    codes = np.zeros(40, int)
    numbers = NumberColumn(np.array([*range(39), 1e6]), np.full(40, 1e6), AxisScale())
    chart = SINGLES.pair(("v", "g"), numbers, CategoryColumn(codes, codes, pd.Index(["a"])))
    assert [text for _, text in chart["ticks"]] == ["10", "20", "30"]


@pytest.mark.parametrize(
    ("scale", "low", "high", "texts"),
    [
        (AxisScale(), -0.11, 0.31, ["−0.1", "0", "0.1", "0.2", "0.3"]),
        (AxisScale("whole"), 0, 2, ["1", "2"]),
        (AxisScale("whole", 10**18 + 3), 0, 3, [f"{10**18 + n}" for n in (4, 5, 6)]),
        (AxisScale("time"), 0, 4e7, ["1970-07", "1971-01"]),
        (AxisScale("time"), 0, 3e4, ["1970-01-01 03:00", "1970-01-01 06:00"]),
    ],
)
def test_ticks_are_round(scale, low, high, texts):
    assert [text for _, text in scale.ticks(low, high, 5)] == texts


def test_a_column_of_mostly_zeros_shows_a_generator_that_blurs_them():
    rng = np.random.default_rng(0)
    real = np.where(rng.random(5000) < 0.9, 0, rng.lognormal(9, 1, 5000).round())
    blurred = np.where(real == 0, rng.integers(-20, 80, 5000), real)
    chart = SINGLES.distribution(NumberColumn(real, blurred, AxisScale("whole")))
    assert chart["labels"][:2] == ["< 0", "0"] and chart["labels"][2].startswith("> 0 to < ")
    assert chart["real"][:2] == [0, pytest.approx(0.9, abs=0.01)]
    assert chart["synthetic"][:2] == pytest.approx([0.18, 0.01], abs=0.01)


def test_a_long_tail_does_not_hide_a_shifted_bulk():
    real = np.random.default_rng(0).lognormal(0, 2.5, 5000)
    chart = SINGLES.distribution(NumberColumn(real, np.maximum(real, 5), AxisScale()))
    distance = np.abs(np.subtract(chart["real"], chart["synthetic"])).sum() / 2
    assert max(chart["real"]) < 0.35 and distance > 0.5


@pytest.mark.slow
@settings(max_examples=100)
@given(st.lists(VALUES, min_size=10, max_size=60), st.integers(40, 90), st.integers(1, 12))
def test_no_bin_of_a_skewed_column_has_a_handful_of_people(others, zeros, rows_each):
    values = np.array([*[0.0] * zeros, *others])
    owners = np.arange(len(values)) // rows_each
    groups = NumberColumn(values, values, AxisScale()).groups(PeopleCounter(owners), 20)
    assert (people_by_group(groups.real, owners) >= 5).all()
    assert groups.real.max() < len(groups.labels) == len(set(groups.labels))

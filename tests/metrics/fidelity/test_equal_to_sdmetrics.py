import numpy as np
import pandas as pd
import pytest
from counterparts import COUNTERPARTS, as_sdmetrics_takes_it, our_numbers, sdmetrics_numbers
from measuring import measured, tables_of

from support import adult, mixed_table

pytestmark = pytest.mark.slow


def awkward(seed):
    """Gaps, dates, constants, ties, unseen categories and values out of range."""
    rng = np.random.default_rng(seed)
    real, synthetic = (mixed_table(int(rng.integers(30, 200)), seed + i).frame for i in (0, 100))
    for frame in (real, synthetic):
        rows = len(frame)
        frame["noisy"] = rng.choice([0.3, 0.1 + 0.2, 0.7], rows)
        frame["only"] = "same"
        frame["gappy_day"] = frame["day"].where(rng.random(rows) < 0.8)
        frame["rare"] = np.where(frame["gappy"].isna(), 1e6, rng.normal(size=rows) / 100)
    rows = len(synthetic)
    synthetic["colour"] = synthetic["colour"].astype(object).mask(rng.random(rows) < 0.2, "mauve")
    synthetic["label"] = synthetic["label"].astype(object).mask(rng.random(rows) < 0.1)
    synthetic["x"] = (synthetic["x"] * rng.uniform(0.5, 1.5)).mask(rng.random(rows) < 0.1)
    synthetic["day"] += pd.Timedelta(days=int(rng.integers(-90, 90)))
    synthetic["constant"] = rng.choice([7, 7, 7, 8], rows)
    return tables_of(real, synthetic)


def compare(metric_id, tables, **options):
    real, synthetic = map(as_sdmetrics_takes_it, (tables.train, tables.synthetic))
    theirs = sdmetrics_numbers(metric_id, real, synthetic, tables.schema, **options)
    result = measured(metric_id, tables, **options)
    assert theirs
    assert our_numbers(result) == pytest.approx(theirs, abs=1e-9, rel=0)
    assert result.value == pytest.approx(np.mean(list(theirs.values())), abs=1e-9, rel=0)


@pytest.mark.parametrize("metric_id", COUNTERPARTS)
def test_on_awkward_random_tables(metric_id):
    for seed in range(4):
        compare(metric_id, awkward(seed))


@pytest.mark.parametrize("metric_id", COUNTERPARTS)
def test_on_adult(metric_id):
    real, other = adult().frame[:6000], adult("adult.test").frame[:4000]
    compare(metric_id, tables_of(real.mask(real == "?"), other))


def test_pair_trends_with_the_quality_reports_thresholds():
    compare(
        "sdmetrics_pair_trends", awkward(0), correlation_threshold=0.5, association_threshold=0.3
    )


def test_a_collapsed_column_is_scored_where_sdmetrics_drops_it():
    tables = tables_of({"a": [1, 2, 3], "b": [2, 4, 6]}, {"a": [1, 2, 3], "b": [5, 5, 5]})
    for metric_id in ("pearson_similarity", "spearman_similarity", "sdmetrics_pair_trends"):
        assert not sdmetrics_numbers(metric_id, tables.train, tables.synthetic, tables.schema)
        assert measured(metric_id, tables).score == pytest.approx(0.5)

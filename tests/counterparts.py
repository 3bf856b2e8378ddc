"""SDMetrics' numbers for the column and pair metrics, by column or pair of columns."""

import warnings
from contextlib import suppress
from functools import partial
from itertools import combinations

import numpy as np
from sdmetrics import column_pairs, single_column
from sdmetrics.errors import ConstantInputError, IncomputableMetricError
from sdmetrics.reports.single_table._properties import ColumnPairTrends, ColumnShapes

from synthboard.tabular.dataset import plain_frame


def as_sdmetrics_takes_it(frame):
    frame = plain_frame(frame)
    casts = {name: float for name in frame if frame[name].dtype == "Int64"}
    return frame.astype(casts | dict.fromkeys(frame.select_dtypes("datetime"), "datetime64[ns]"))


def _each(compute, kinds, width, real, synthetic, schema, **options):
    results = {}
    for names in combinations(schema.of_kind(*kinds), width):
        taken = names[0] if width == 1 else list(names)
        # Where SDMetrics gives no number there is nothing to equal.
        refusals = (ConstantInputError, IncomputableMetricError, ZeroDivisionError, ValueError)
        with suppress(*refusals):
            results[frozenset(names)] = compute(real[taken], synthetic[taken], **options)
    return results


def _property(kind, real, synthetic, schema, correlation_threshold=0, association_threshold=0):
    scorer = kind()
    scorer.real_correlation_threshold = correlation_threshold
    scorer.real_association_threshold = association_threshold
    metadata = {"columns": {name: {"sdtype": sdtype} for name, sdtype in schema.columns.items()}}
    scorer.get_score(real, synthetic, metadata)
    names = scorer.details.filter(like="Column").to_numpy()
    return dict(zip(map(frozenset, names), scorer.details["Score"], strict=True))


def _counterparts():
    numeric, categorical = ("numerical", "datetime"), ("categorical",)
    statistic, correlation = single_column.StatisticSimilarity, column_pairs.CorrelationSimilarity
    listed = {
        "ks_complement": (single_column.KSComplement, numeric, 1, {}),
        "tv_complement": (single_column.TVComplement, categorical, 1, {}),
        "category_coverage": (single_column.CategoryCoverage, categorical, 1, {}),
        "range_coverage": (single_column.RangeCoverage, numeric, 1, {}),
        "boundary_adherence": (single_column.BoundaryAdherence, numeric, 1, {}),
        "category_adherence": (single_column.CategoryAdherence, categorical, 1, {}),
        "mean_similarity": (statistic, numeric, 1, {"statistic": "mean"}),
        "median_similarity": (statistic, numeric, 1, {"statistic": "median"}),
        "std_similarity": (statistic, numeric, 1, {"statistic": "std"}),
        "missing_value_similarity": (
            single_column.MissingValueSimilarity,
            numeric + categorical,
            1,
            {},
        ),
        "pearson_similarity": (correlation, numeric, 2, {"coefficient": "Pearson"}),
        "spearman_similarity": (correlation, numeric, 2, {"coefficient": "Spearman"}),
        "contingency_similarity": (column_pairs.ContingencySimilarity, categorical, 2, {}),
    }
    return {
        name: partial(_each, kind.compute, kinds, width, **options)
        for name, (kind, kinds, width, options) in listed.items()
    } | {
        "column_shapes": partial(_property, ColumnShapes),
        "sdmetrics_pair_trends": partial(_property, ColumnPairTrends),
    }


COUNTERPARTS = _counterparts()


def sdmetrics_numbers(metric_id, real, synthetic, schema, **options):
    """Keyed by the set of column names, and without the NaNs."""
    with warnings.catch_warnings(action="ignore"):
        numbers = COUNTERPARTS[metric_id](real, synthetic, schema, **options)
    return {names: number for names, number in numbers.items() if not np.isnan(float(number))}


def our_numbers(measurement):
    names = measurement.details.filter(like="column").to_numpy()
    return dict(zip(map(frozenset, names), measurement.details["value"], strict=True))

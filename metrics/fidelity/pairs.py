"""Metrics of whether pairs and triples of columns vary together as the real ones do."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools import bins
from synthboard.metrics.tools.bins import CodedColumn
from synthboard.metrics.tools.columns import matrix_names, without_nan
from synthboard.metrics.tools.joint import crosstab, joint_similarity
from synthboard.metrics.tools.matrices import cramers_v, pearson_matrix, spearman_matrix
from synthboard.metrics.tools.similarity import (
    BINS,
    correlation_similarity,
    correlations,
    joint_similarities,
    pairs_with_a_categorical,
    trend_matrix,
)
from synthboard.metrics.tools.summary import pair_mean
from synthboard.tabular.encoding import Floats

TWO_NUMERIC = "two numeric columns that are not constant"
TWO_COLUMNS = "two columns that can be compared"


@metric(pillar="fidelity", roles=())
def pearson_similarity(tables: Tables) -> Measurement:
    """Measures how well each pair of numeric columns keeps its Pearson correlation."""
    return _correlation_similarity(tables, pearson_matrix)


@metric(pillar="fidelity", roles=())
def spearman_similarity(tables: Tables) -> Measurement:
    """Measures how well each pair of numeric columns keeps its Spearman correlation."""
    return _correlation_similarity(tables, spearman_matrix)


@metric(pillar="fidelity", roles=(), higher_is_better=False, has_score=False)
def pearson_difference(tables: Tables) -> Measurement:
    """Measures the Frobenius norm of the difference between the two correlation matrices."""
    pairs = pearson_similarity(tables).details
    assert pairs is not None
    pairs = pairs.drop(columns=["value", "score"])
    pairs["difference"] = pairs["synthetic"] - pairs["real"]
    # Each pair appears on both sides of the diagonal.
    return Measurement(np.sqrt(2 * (pairs["difference"] ** 2).sum()), details=pairs)


@metric(pillar="fidelity", roles=())
def contingency_similarity(tables: Tables) -> Measurement:
    """Measures how well each pair of categorical columns keeps its joint distribution."""
    encoded = tables.encoded
    real = bins.coded_categories(encoded.train, encoded.encoding.sizes)
    synthetic = bins.coded_categories(encoded.synthetic, encoded.encoding.sizes)
    scores = joint_similarities(real, synthetic, np.ones((len(real), len(real)), bool))
    return pair_mean(encoded.encoding.categorical, scores, True, "two categorical columns")


@metric(pillar="fidelity", roles=())
def pair_trends(tables: Tables) -> Measurement:
    """Measures how well each pair of columns keeps its correlation or its joint distribution."""
    encoded = tables.encoded
    scores = trend_matrix(encoded.train, encoded.synthetic, encoded.encoding.sizes)
    return pair_mean(matrix_names(tables), scores, ~np.isnan(scores), TWO_COLUMNS)


@metric(pillar="fidelity", roles=())
def sdmetrics_pair_trends(
    tables: Tables, correlation_threshold: float = 0.0, association_threshold: float = 0.0
) -> Measurement:
    """Measures the Column Pair Trends score as SDMetrics' quality report defines it."""
    if not (0 <= correlation_threshold <= 1 and 0 <= association_threshold <= 1):
        raise ShareableError("The thresholds of sdmetrics_pair_trends must be from 0 to 1.")
    encoded = tables.encoded
    real, synthetic = (
        [
            *map(_cut_on_own_range, table.numbers),
            *bins.coded_categories(table, encoded.encoding.sizes),
        ]
        for table in (encoded.train, encoded.synthetic)
    )
    numeric = len(encoded.encoding.numeric)
    counted = pairs_with_a_categorical(numeric, len(real))
    if association_threshold:
        for a, b in np.argwhere(np.triu(counted, 1)):
            counted[a, b] = cramers_v(crosstab(real[a], real[b]))[0] > association_threshold
    scores = joint_similarities(real, synthetic, counted)
    real_r, synthetic_r = correlations(encoded.train, encoded.synthetic, pearson_matrix)
    if correlation_threshold:
        real_r[np.abs(real_r) <= correlation_threshold] = np.nan
    scores[:numeric, :numeric] = correlation_similarity(real_r, synthetic_r)
    needs = "a pair of columns that meets the thresholds"
    return pair_mean(matrix_names(tables), scores, ~np.isnan(scores), needs)


@metric(pillar="fidelity", roles=())
def three_way_marginals(tables: Tables, triples: int = 200) -> Measurement:
    """Measures how well triples of binned columns keep their joint distribution."""
    if triples < 1:
        raise ShareableError("three_way_marginals needs `triples` of at least 1.")
    encoded, names = tables.encoded, matrix_names(tables)
    if len(names) < 3:
        raise NotApplicable("needs three columns")
    edges_of = partial(bins.quantile_edges, bins=BINS)
    sizes = encoded.encoding.sizes
    real, synthetic = bins.binned(encoded.train, encoded.synthetic, sizes, edges_of)
    chosen = _triples(len(names), triples, tables.rng)
    scores = [
        joint_similarity([real[i] for i in each], [synthetic[i] for i in each]) for each in chosen
    ]
    labels = [[names[i] for i in each] for each in chosen]
    details = pd.DataFrame(labels, columns=["column_a", "column_b", "column_c"])
    mean = float(np.mean(scores))
    return Measurement(mean, mean, details.assign(value=scores, score=scores))


def _correlation_similarity(tables: Tables, matrix_of: Callable[[Floats], Floats]) -> Measurement:
    real, synthetic = correlations(tables.encoded.train, tables.encoded.synthetic, matrix_of)
    scores, applies = correlation_similarity(real, synthetic), ~np.isnan(real)
    return pair_mean(
        tables.schema.numeric, scores, applies, TWO_NUMERIC, real=real, synthetic=synthetic
    )


def _cut_on_own_range(values: Floats) -> CodedColumn:
    """Bins as SDMetrics' report does: the maximum shares one more bin with missing values."""
    known = without_nan(values)
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    margin = 0.5 if low == high else 0
    cells = bins.cut(values, 2 * np.linspace((low - margin) / 2, (high + margin) / 2, BINS + 1))
    return CodedColumn(np.minimum(cells.codes, BINS + 1), BINS + 2)


def _triples(columns: int, limit: int, rng: np.random.Generator) -> list[tuple[int, ...]]:
    if comb(columns, 3) <= limit:
        return list(combinations(range(columns), 3))
    chosen: set[tuple[int, ...]] = set()
    while len(chosen) < limit:
        chosen.add(tuple(sorted(rng.choice(columns, 3, replace=False).tolist())))
    return sorted(chosen)

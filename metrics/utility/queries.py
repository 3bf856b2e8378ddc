"""A metric of whether counting queries get the same answers from the synthetic rows."""

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.rows import sample
from synthboard.metrics.utility.importance import agreement
from synthboard.tabular.encoding import Encoded, Floats

MAX_COLUMNS = 3
ANCHOR_ROWS = 5000

# A column, and the least and greatest value that match; NaN matches the missing.
Condition = tuple[int, float, float]


@metric(pillar="utility", roles=(), higher_is_better=False)
def query_error(tables: Tables, queries: int = 1000) -> Measurement:
    """Measures the mean error in the share of rows that match a random counting query."""
    if queries < 1:
        raise ShareableError("query_error needs `queries` of at least 1.")
    anchors = sample(tables, "train", ANCHOR_ROWS)
    drawn = [_random_query(anchors, tables.rng) for _ in range(queries)]
    real, synthetic = (
        _matching_shares(tables.encoded.train, drawn),
        _matching_shares(tables.encoded.synthetic, drawn),
    )
    widths, gaps = np.array([len(query) for query in drawn]), np.abs(real - synthetic)
    rows = []
    for width in np.unique(widths):
        these = widths == width
        score = agreement(real[these], synthetic[these])
        rows.append((width, these.sum(), gaps[these].mean(), score))
    details = pd.DataFrame(rows, columns=["columns", "queries", "value", "score"])
    return Measurement(gaps.mean(), agreement(real, synthetic), details)


def _random_query(anchors: Encoded, rng: np.random.Generator) -> list[Condition]:
    """Asks for one real row's categories, and for numbers between that row's and another's."""
    numeric, count = len(anchors.numbers), len(anchors.numbers) + len(anchors.codes)
    row, other = rng.integers(len(anchors), size=2)
    conditions = []
    for column in rng.choice(count, rng.integers(min(count, MAX_COLUMNS)) + 1, replace=False):
        if column < numeric:
            value, bound = anchors.numbers[column, row], anchors.numbers[column, other]
            bound = value if np.isnan(bound) else bound
        else:
            value = bound = anchors.codes[column - numeric, row]
        conditions.append((column, np.minimum(value, bound), np.maximum(value, bound)))
    return conditions


def _matching_shares(table: Encoded, queries: list[list[Condition]]) -> Floats:
    columns = [*table.numbers, *table.codes]
    counts = []
    for query in queries:
        matching = np.ones(len(table), bool)
        for column, least, greatest in query:
            values = columns[column]
            in_range = (values >= least) & (values <= greatest)
            matching &= np.isnan(values) if np.isnan(least) else in_range
        counts.append(np.count_nonzero(matching))
    return np.array(counts) / len(table)

"""Whether counting queries get the same answers from the synthetic rows."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.rows import sample
from synthboard.metrics.utility.importance import agreement
from synthboard.tabular.encoding import Encoded

MOST_COLUMNS = 3
ANCHOR_ROWS = 5000

# A column, and the least and greatest value that match; NaN matches the missing.
Condition = tuple[int, float, float]


@metric(pillar="utility", roles=(), higher_is_better=False)
def query_error(tables: Tables, queries: int = 1000) -> Measurement:
    if queries < 1:
        raise ShareableError("query_error needs `queries` of at least 1.")
    anchors = sample(tables, "train", ANCHOR_ROWS)
    asked = [_query(anchors, tables.rng) for _ in range(queries)]
    real, synthetic = _shares(tables.encoded.train, asked), _shares(tables.encoded.synthetic, asked)
    widths, gaps = np.array([len(query) for query in asked]), np.abs(real - synthetic)
    rows = []
    for width in np.unique(widths):
        these = widths == width
        score = agreement(real[these], synthetic[these])
        rows.append((width, these.sum(), gaps[these].mean(), score))
    details = pd.DataFrame(rows, columns=["columns", "queries", "value", "score"])
    return Measurement(gaps.mean(), agreement(real, synthetic), details)


def _query(anchors: Encoded, rng: np.random.Generator) -> list[Condition]:
    """Asks for one real row's categories, and for numbers between that row's and another's."""
    numeric, count = len(anchors.numbers), len(anchors.numbers) + len(anchors.codes)
    row, other = rng.integers(len(anchors), size=2)
    conditions = []
    for column in rng.choice(count, rng.integers(min(count, MOST_COLUMNS)) + 1, replace=False):
        if column < numeric:
            value, bound = anchors.numbers[column, row], anchors.numbers[column, other]
            bound = value if np.isnan(bound) else bound
        else:
            value = bound = anchors.codes[column - numeric, row]
        conditions.append((column, np.minimum(value, bound), np.maximum(value, bound)))
    return conditions


def _shares(table: Encoded, queries: list[list[Condition]]) -> NDArray[np.float64]:
    columns = [*table.numbers, *table.codes]
    counts = []
    for query in queries:
        matching = np.ones(len(table), bool)
        for column, least, greatest in query:
            values = columns[column]
            matching &= (
                np.isnan(values) if np.isnan(least) else (values >= least) & (values <= greatest)
            )
        counts.append(np.count_nonzero(matching))
    return np.array(counts) / len(table)

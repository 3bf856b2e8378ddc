"""Distances between each column's real and synthetic histograms."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools import columns
from synthboard.metrics.tools.bins import binned, quantile_edges
from synthboard.metrics.tools.columns import Counts
from synthboard.metrics.tools.joint import joint_counts
from synthboard.metrics.tools.summary import by_column

BINS = 20


@metric(pillar="fidelity", roles=(), higher_is_better=False)
def jensen_shannon(tables: Tables) -> Measurement:
    values = _distances(tables, jensen_shannon_distance)
    return by_column(values, "a column", {name: 1 - v for name, v in values.items()}, banded=True)


@metric(pillar="fidelity", roles=(), higher_is_better=False)
def hellinger(tables: Tables) -> Measurement:
    values = _distances(tables, _hellinger)
    return by_column(values, "a column", {name: 1 - value for name, value in values.items()})


@metric(pillar="fidelity", roles=(), higher_is_better=False)
def kl_divergence(tables: Tables) -> Measurement:
    values = _distances(tables, _kl)
    return by_column(values, "a column", {name: np.exp(-value) for name, value in values.items()})


@metric(pillar="fidelity", roles=())
def chi_squared(tables: Tables) -> Measurement:
    values = {
        name: _homogeneity(*_occupied(column.real, column.synthetic))
        for name, column in columns.frequencies(tables).items()
    }
    return by_column(values, "a categorical column", banded=True)


def jensen_shannon_distance(real: Counts, synthetic: Counts) -> float:
    """In base 2, so from 0 to 1. scipy's gives NaN where rounding takes the sum below 0."""
    p, q = real / real.sum(), synthetic / synthetic.sum()
    middle = (p + q) / 2
    divergence = (scipy.special.rel_entr(p, middle) + scipy.special.rel_entr(q, middle)).sum() / (
        2 * np.log(2)
    )
    return float(np.sqrt(np.clip(divergence, 0, 1)))


def _hellinger(real: Counts, synthetic: Counts) -> float:
    gaps = np.sqrt(real / real.sum()) - np.sqrt(synthetic / synthetic.sum())
    return min(float(np.sqrt((gaps**2).sum() / 2)), 1.0)


def _kl(real: Counts, synthetic: Counts) -> float:
    p, q = real + 0.5, synthetic + 0.5
    return max(float(scipy.special.rel_entr(q / q.sum(), p / p.sum()).sum()), 0.0)


def _homogeneity(real: Counts, synthetic: Counts) -> float:
    """The p-value of Pearson's test, with no continuity correction."""
    observed = np.array([real, synthetic], float)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    statistic = ((observed - expected) ** 2 / expected).sum()
    return float(scipy.special.chdtrc(len(real) - 1, statistic)) if len(real) > 1 else 1.0


def _distances(tables: Tables, distance: Callable[[Counts, Counts], float]) -> dict[str, float]:
    def histograms() -> list[tuple[Counts, Counts]]:
        encoded, edges_of = tables.encoded, partial(quantile_edges, bins=BINS)
        cells = binned(encoded.train, encoded.synthetic, encoded.encoding.sizes, edges_of)
        return [_occupied(*joint_counts([a], [b])) for a, b in zip(*cells, strict=True)]

    counts = zip(columns.matrix_names(tables), tables.shared("histograms", histograms), strict=True)
    return columns.in_table_order(tables, {name: distance(*pair) for name, pair in counts})


def _occupied(real: Counts, synthetic: Counts) -> tuple[Counts, Counts]:
    used = real + synthetic > 0
    return real[used], synthetic[used]

"""Metrics of the distance between each column's real and synthetic histograms."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools import columns
from synthboard.metrics.tools.bins import binned, quantile_edges
from synthboard.metrics.tools.columns import Counts
from synthboard.metrics.tools.joint import joint_counts
from synthboard.metrics.tools.summary import column_mean

BINS = 20


@metric(pillar="fidelity", roles=(), higher_is_better=False)
def jensen_shannon(tables: Tables) -> Measurement:
    """Measures the Jensen–Shannon distance between each column's real and synthetic values."""
    values = _distances(tables, jensen_shannon_distance)
    return column_mean(values, "a column", {name: 1 - v for name, v in values.items()}, banded=True)


@metric(pillar="fidelity", roles=(), higher_is_better=False)
def hellinger(tables: Tables) -> Measurement:
    """Measures the Hellinger distance between each column's real and synthetic values."""
    values = _distances(tables, _hellinger)
    return column_mean(values, "a column", {name: 1 - value for name, value in values.items()})


@metric(pillar="fidelity", roles=(), higher_is_better=False)
def kl_divergence(tables: Tables) -> Measurement:
    """Measures the Kullback–Leibler divergence of each synthetic column from the real one."""
    values = _distances(tables, _kl)
    return column_mean(values, "a column", {name: np.exp(-value) for name, value in values.items()})


@metric(pillar="fidelity", roles=())
def chi_squared(tables: Tables) -> Measurement:
    """Measures the p-value of a χ² test that a column's categories keep their real shares."""
    values = {
        name: _homogeneity_p_value(*_without_empty_bins(*counts))
        for name, counts in columns.frequencies(tables).items()
    }
    return column_mean(values, "a categorical column", banded=True)


def jensen_shannon_distance(real: Counts, synthetic: Counts) -> float:
    """Returns it in base 2, so from 0 to 1. scipy's is NaN if rounding gives a sum below 0."""
    p, q = real / real.sum(), synthetic / synthetic.sum()
    middle = (p + q) / 2
    in_nats = (scipy.special.rel_entr(p, middle) + scipy.special.rel_entr(q, middle)).sum()
    return float(np.sqrt(np.clip(in_nats / (2 * np.log(2)), 0, 1)))


def _hellinger(real: Counts, synthetic: Counts) -> float:
    gaps = np.sqrt(real / real.sum()) - np.sqrt(synthetic / synthetic.sum())
    return min(float(np.sqrt((gaps**2).sum() / 2)), 1.0)


def _kl(real: Counts, synthetic: Counts) -> float:
    p, q = real + 0.5, synthetic + 0.5
    return max(float(scipy.special.rel_entr(q / q.sum(), p / p.sum()).sum()), 0.0)


def _homogeneity_p_value(real: Counts, synthetic: Counts) -> float:
    return float(scipy.stats.chi2_contingency([real, synthetic], correction=False).pvalue)


@once_per_cell
def _histograms(tables: Tables) -> list[tuple[Counts, Counts]]:
    encoded, edges_of = tables.encoded, partial(quantile_edges, bins=BINS)
    cells = binned(encoded.train, encoded.synthetic, encoded.encoding.sizes, edges_of)
    return [_without_empty_bins(*joint_counts([a], [b])) for a, b in zip(*cells, strict=True)]


def _distances(tables: Tables, distance: Callable[[Counts, Counts], float]) -> dict[str, float]:
    counts = zip(columns.matrix_names(tables), _histograms(tables), strict=True)
    return columns.in_table_order(tables, {name: distance(*pair) for name, pair in counts})


def _without_empty_bins(real: Counts, synthetic: Counts) -> tuple[Counts, Counts]:
    used = real + synthetic > 0
    return real[used], synthetic[used]

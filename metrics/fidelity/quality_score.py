"""The Synthetic Quality Score of Gretel's report, and its three parts, each from 0 to 100."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.fidelity.components import principal_components
from synthboard.metrics.fidelity.divergences import jensen_shannon_distance
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools.columns import in_table_order, rescale, without_nan
from synthboard.metrics.tools.matrices import association_matrix, theils_u
from synthboard.metrics.tools.rows import sample
from synthboard.metrics.tools.summary import band
from synthboard.tabular.encoding import Encoded, Floats

MAX_ROWS = 5000
GRADES = ("Very Poor", "Poor", "Moderate", "Good", "Excellent")
# The least grade that each use needs.
USES = {
    "machine learning": "Good",
    "statistical analysis": "Good",
    "augmentation": "Good",
    "pre-production testing": "Moderate",
    "demos": "Poor",
}
WEIGHTS = {
    "field_correlation_stability": 1.0,
    "field_distribution_stability": 0.86,
    "deep_structure_stability": 0.84,
}


@dataclass(frozen=True, eq=False)
class _FieldSamples:
    """Equally many real and synthetic rows, without columns that have too many categories."""

    names: list[str]
    # The real rows before they are cut to the number of synthetic ones.
    all_real: Encoded
    real: Encoded
    synthetic: Encoded
    sizes: list[int]


@metric(pillar="fidelity", roles=())
def field_distribution_stability(tables: Tables) -> Measurement:
    """Measures how well single columns keep their distributions, from 0 to 100."""
    fields = _field_samples(tables)
    real, synthetic = fields.real, fields.synthetic
    distances = list(map(_doane_distance, real.numbers, synthetic.numbers))
    for first, second, size in zip(real.codes, synthetic.codes, fields.sizes, strict=True):
        counts = np.bincount(first, minlength=size), np.bincount(second, minlength=size)
        distances.append(jensen_shannon_distance(*counts))
    by_name = in_table_order(tables, dict(zip(fields.names, distances, strict=True)))
    values = np.array([distribution_points(distance) for distance in by_name.values()])
    details = {"column": list(by_name), "distance": list(by_name.values()), "value": values}
    details |= {"score": values / 100, "band": [band(value / 100) for value in values]}
    return _graded(distribution_points(float(np.mean(distances))), pd.DataFrame(details))


@metric(pillar="fidelity", roles=())
@once_per_cell
def field_correlation_stability(tables: Tables) -> Measurement:
    """Measures how well pairs of columns keep their associations, from 0 to 100."""
    fields = _field_samples(tables)
    if len(fields.names) < 2:
        raise NotApplicable("needs two columns that are numeric or have few categories")
    real, synthetic = (
        np.nan_to_num(association_matrix(table, fields.sizes, theils_u))
        for table in (fields.real, fields.synthetic)
    )
    a, b = np.nonzero(~np.eye(len(real), dtype=bool))
    names, difference = np.array(fields.names, object), (synthetic - real)[a, b]
    details = {"column_a": names[a], "column_b": names[b], "real": real[a, b]}
    details |= {"synthetic": synthetic[a, b], "difference": difference}
    # The diagonal is 1 in both tables, yet counts in the mean.
    gap = np.abs(difference).sum() / real.size
    return _graded(correlation_points(gap), pd.DataFrame(details))


@metric(pillar="fidelity", roles=())
def deep_structure_stability(tables: Tables) -> Measurement:
    """Measures how well two principal components keep their distributions, from 0 to 100."""
    fields = _field_samples(tables)
    real, synthetic = principal_components(fields.all_real, fields.synthetic, fields.sizes)
    if len(real) < 2:
        raise NotApplicable("needs real rows that span two principal components")
    distances = list(map(_doane_distance, real[:, : len(fields.real)], synthetic))
    details = pd.DataFrame({"component": [1, 2], "distance": distances})
    return _graded(100 * np.exp(-1.6 * np.mean(distances)), details)


@metric(pillar="fidelity", roles=())
def sqs(tables: Tables) -> Measurement:
    """Measures the Synthetic Quality Score, a weighted mean of the three stability scores."""
    parts = {"field_distribution_stability": field_distribution_stability(tables).value}
    for part in (field_correlation_stability, deep_structure_stability):
        with suppress(NotApplicable):
            parts[part.function.__name__] = part(tables).value
    rows = [(name, value, WEIGHTS[name], grade(value)) for name, value in parts.items()]
    details = pd.DataFrame(rows, columns=["part", "value", "weight", "grade"])
    return _graded(combined_points(parts), details)


def distribution_points(x: float) -> float:
    if x < 0.02:
        return 100.0
    return 0.0 if x > 0.99 else 74.4 * x**2 - 166.46 * x + 103.05


def correlation_points(x: float) -> float:
    if x < 0.01:
        return 100.0
    return 0.0 if x > 0.46 else 375.62 * x**2 - 356.43 * x + 100.56


def combined_points(parts: dict[str, float]) -> float:
    mean = np.average(list(parts.values()), weights=[WEIGHTS[name] for name in parts])
    return min(float(mean), 100.0)


def grade(points: float) -> str:
    return GRADES[min(int(points // 20), len(GRADES) - 1)]


def suitable_uses(points: float) -> list[str]:
    reached = GRADES.index(grade(points))
    return [use for use, least in USES.items() if GRADES.index(least) <= reached]


def _graded(points: float, details: pd.DataFrame) -> Measurement:
    return Measurement(points, points / 100, details, note=grade(points))


def _field_samples(tables: Tables) -> _FieldSamples:
    encoding = tables.encoded.encoding
    # The columns are chosen on a sample whose size doesn't depend on the synthetic rows.
    real_sample = sample(tables, "train", MAX_ROWS)
    max_categories = len(real_sample) * (0.3 if len(real_sample) <= 50 else 0.1)
    kept = [
        position
        for position, codes in enumerate(real_sample.codes)
        if np.count_nonzero(np.bincount(codes)[: len(encoding.categories[position])])
        <= max_categories
    ]
    names = encoding.numeric + [encoding.categorical[position] for position in kept]
    if not names:
        raise NotApplicable("needs a column that is numeric or has few categories")
    rows = min(len(real_sample), len(tables.synthetic))
    samples = real_sample, sample(tables, "train", rows), sample(tables, "synthetic", rows)
    all_real, real, synthetic = (Encoded(table.numbers, table.codes[kept]) for table in samples)
    return _FieldSamples(
        names, all_real, real, synthetic, [encoding.sizes[position] for position in kept]
    )


def _doane_distance(real: Floats, synthetic: Floats) -> float:
    """Returns the Jensen–Shannon distance over Doane's bins for both tables, and missing values."""
    pooled = without_nan(np.concatenate([real, synthetic]))
    if not len(pooled):
        return 0.0
    low, high = pooled.min(), pooled.max()
    edges = np.histogram_bin_edges(rescale(pooled, low, high), "doane")
    first, second = (
        np.append(np.histogram(rescale(without_nan(v), low, high), edges)[0], np.isnan(v).sum())
        for v in (real, synthetic)
    )
    return jensen_shannon_distance(first, second)

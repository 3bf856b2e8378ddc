"""Projects rows onto the real table's principal components."""

from collections.abc import Sequence

import numpy as np

from synthboard.metrics.tools.columns import without_nan
from synthboard.metrics.tools.features import Standardiser
from synthboard.tabular.encoding import Encoded, Floats

# A component with less of the variance than this is rounding error.
NEGLIGIBLE = 1e-10


def principal_components(
    real: Encoded, synthetic: Encoded, sizes: Sequence[int]
) -> tuple[Floats, Floats]:
    """Returns both tables as (components, rows), with two components at most.

    A category stands for its count in the real rows, and a missing number for their median.
    """
    pairs = [
        _fill_with_median(*values) for values in zip(real.numbers, synthetic.numbers, strict=True)
    ]
    for first, second, size in zip(real.codes, synthetic.codes, sizes, strict=True):
        counts = np.bincount(first, minlength=size).astype(float)
        pairs.append((counts[first], counts[second]))
    fitted, other = np.empty((len(pairs), len(real))), np.empty((len(pairs), len(synthetic)))
    for position, (first_values, second_values) in enumerate(pairs):
        scale = Standardiser.of(first_values)
        fitted[position], other[position] = scale(first_values), scale(second_values)
    variances, vectors = np.linalg.eigh(fitted @ fitted.T)
    axes = vectors.T[variances > NEGLIGIBLE * variances.sum()][::-1][:2]
    for axis in axes:
        # An eigenvector's sign is arbitrary, and a plot shouldn't flip between runs.
        axis *= np.sign(axis[np.abs(axis).argmax()])
    return axes @ fitted, axes @ other


def _fill_with_median(real: Floats, synthetic: Floats) -> tuple[Floats, Floats]:
    known = without_nan(real)
    median = np.median(known) if len(known) else 0.0
    return np.where(np.isnan(real), median, real), np.where(np.isnan(synthetic), median, synthetic)

"""Whether columns go together as the real ones do, whatever each column's own distribution.

Each column becomes a few standardised contrasts. The correlations between two columns' contrasts
are the pattern of their dependence, with its signs, and are 0 if the two are independent.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from synthboard.common.seeds import stream
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.features import commonest
from synthboard.metrics.tools.matrices import ranks
from synthboard.metrics.tools.rows import fingerprints, shuffled
from synthboard.metrics.tools.yardstick import yardstick
from synthboard.tabular.encoding import Codes, Encoded, Floats

MOST_CATEGORIES = 20
# A contrast that sets only this many rows apart counts half, so that no one row makes a link.
FEW_ROWS = 10
MOST_COLUMNS = 300
MOST_ROWS = 50_000
MOST_VALUES = 20_000_000
# In standard errors of a correlation: how far other real rows may fall short by chance, and how
# clearly the real rows must agree for there to be anything to score.
ALLOWANCE, LEAST_AGREEMENT = 2.0, 4.0
NUMERIC_CONTRASTS = 3


@dataclass(frozen=True, eq=False)
class Dependence:
    # From 0 for shuffled columns to 1 for other real rows.
    kept: float
    pairs: pd.DataFrame


def dependence_kept(tables: Tables) -> Dependence | None:
    """None where the real rows show no clear dependence between their columns."""
    return tables.shared("dependence", lambda: _compare(tables))


def _compare(tables: Tables) -> Dependence | None:
    rows, contrasts = yardstick(tables), _Contrasts(tables)
    reference, real, synthetic = map(
        contrasts.pattern, (rows.reference, rows.real, tables.encoded.synthetic)
    )
    error = 1 / np.sqrt(min(rows.real_size, contrasts.most_rows))
    full = np.array([real.gain(reference), real.along(reference)])
    if full.min() <= LEAST_AGREEMENT * error:
        return None
    earned = np.array([synthetic.gain(reference), synthetic.along(reference)])
    kept = float(np.clip((earned / (full - ALLOWANCE * error)).min(), 0, 1))
    links = {
        "real": reference.links,
        "synthetic": synthetic.links,
        "gap": synthetic.links - reference.links,
        "real_gap": real.links - reference.links,
    }
    return Dependence(kept, contrasts.by_pair(matrix_names(tables), links))


@dataclass(frozen=True, eq=False)
class _Pattern:
    # Between contrasts, above the diagonal; 0 within a column.
    links: Floats
    # The sum of their squares that shuffling each column would leave, on average.
    noise: float

    def gain(self, reference: "_Pattern") -> float:
        """How much closer it is to `reference` than the same rows would be, shuffled."""
        if_shuffled = np.sqrt(np.sum(reference.links**2) + self.noise)
        return float(if_shuffled - np.linalg.norm(self.links - reference.links))

    def along(self, reference: "_Pattern") -> float:
        """Its length in the direction of `reference`. Merely having little noise gives none."""
        return float(np.sum(self.links * reference.links) / (np.linalg.norm(reference.links) or 1))


class _Contrasts:
    """The training rows choose the columns and categories; each table is standardised alone."""

    def __init__(self, tables: Tables) -> None:
        train, self._seed = tables.encoded.train, tables.seed
        self._numeric = len(train.numbers)
        count = self._numeric + len(train.codes)
        self._columns = np.sort(stream(self._seed, "dependence").permutation(count)[:MOST_COLUMNS])
        self._damping = FEW_ROWS / len(train)
        self._groups = [
            commonest(np.bincount(codes, minlength=size), MOST_CATEGORIES)
            for codes, size in zip(train.codes, tables.encoded.encoding.sizes, strict=True)
        ]
        widths = [NUMERIC_CONTRASTS] * self._numeric + [each.max() + 1 for each in self._groups]
        self._widths = np.array(widths)[self._columns]
        self._starts = np.cumsum(self._widths) - self._widths
        self._owner = np.repeat(np.arange(len(self._columns)), self._widths)
        # As in Tschuprow's T, so that a pair of many categories counts no more than any other.
        freedom = np.bincount(self._owner, self._products(train).diagonal())
        self._weights = np.maximum(freedom, 1)[self._owner] ** -0.25

    def pattern(self, table: Encoded) -> _Pattern:
        products = self._products(table) * np.outer(self._weights, self._weights)
        between = self._owner[:, None] < self._owner
        variances = products.diagonal()
        noise = variances @ between @ variances / max(min(len(table), self.most_rows) - 1, 1)
        return _Pattern(products * between, float(noise))

    def by_pair(self, names: list[str], links: dict[str, Floats]) -> pd.DataFrame:
        first, second = np.triu_indices(len(self._columns), 1)
        labels = np.array(names, object)[self._columns]
        details = {"column_a": labels[first], "column_b": labels[second]}
        for name, matrix in links.items():
            sums = np.add.reduceat(np.add.reduceat(matrix**2, self._starts), self._starts, axis=1)
            details[name] = np.sqrt(sums[first, second])
        return pd.DataFrame(details)

    @property
    def most_rows(self) -> int:
        return min(MOST_ROWS, MOST_VALUES // len(self._owner))

    def _products(self, table: Encoded) -> Floats:
        if len(table) > self.most_rows:
            table = table.take(shuffled(fingerprints(table), self._seed)[: self.most_rows])
        values = np.zeros((len(self._owner), len(table)))
        for column, block in zip(self._columns, np.split(values, self._starts[1:]), strict=True):
            if column < self._numeric:
                block[:] = _of_numbers(table.numbers[column], self._damping)
            else:
                position = column - self._numeric
                groups = self._groups[position][table.codes[position]]
                block[:] = _of_groups(groups, len(block), self._damping)
        return np.asarray(values @ values.T / len(table))


def _of_numbers(values: Floats, damping: float) -> Floats:
    """Low against high, the ends against the middle, and missing against present."""
    known = ~np.isnan(values)
    slope, bend = np.zeros((2, len(values)))
    if known.any():
        # Without ties, this has variance 1.
        rank = (ranks(values[known]) / known.sum() - 0.5) * np.sqrt(12)
        curve = rank**2 - np.mean(rank**2)
        slope[known], bend[known] = rank, curve - rank * (curve @ rank) / (rank @ rank or 1)
    centred = np.array([slope, bend, known - known.mean()])
    return np.asarray(centred / np.sqrt(centred.var(axis=1, keepdims=True) + damping))


def _of_groups(groups: Codes, count: int, damping: float) -> Floats:
    """Scaled so that their products are the Pearson residuals of a contingency table."""
    members = groups == np.arange(count)[:, None]
    shares = members.mean(axis=1, keepdims=True)
    return np.asarray((members - shares) / np.sqrt(shares + damping))

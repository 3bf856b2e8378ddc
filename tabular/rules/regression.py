"""Finds a few columns whose weighted sum gives another in nearly every row."""

from collections.abc import Collection, Iterator

import numpy as np

from synthboard.tabular.encoding import Flags, Floats
from synthboard.tabular.rules.coding import Values
from synthboard.tabular.rules.search import LEAST_EVIDENCE

MOST_TERMS = 5
# More are chosen than are kept, since a column that is merely correlated may be chosen first.
MOST_CHOSEN = 10
REFITS = 4
# A value that this share of the rows have, such as a zero, would fit any formula of zeros.
COMMON_SHARE = 0.3
# A fit is given up if its median error is above this share of the column's own spread.
HOPELESS = 0.15
# A fit is worth rounding if its median error is below this share.
PROMISING = 0.05
# A refit leaves out the rows whose error is more than this many times the median.
OUTLYING = 4
# A term stays if leaving it out raises the squared error by this factor.
NEEDED = 1.5
# The share of a column's variance that floating point can't tell from none.
NOTHING = 1e-13


class Regressions:
    def __init__(self, columns: Values) -> None:
        self._columns = columns
        self._names = list(columns)
        rows = len(next(iter(columns.values()), ()))
        # The last row is the constant. A missing value counts as its column's median.
        self._table, self._scales = np.ones((len(columns) + 1, rows)), np.ones(len(columns))
        for position, values in enumerate(columns.values()):
            present = values[~np.isnan(values)]
            centred = np.nan_to_num(values - (np.median(present) if len(present) else 0))
            if centred.any():
                self._scales[position] = np.median(np.abs(centred[centred != 0]))
            self._table[position] = centred / self._scales[position]
        # Scaling a row keeps every linear relation, and stops an extreme row from ruling the fit.
        self._table /= np.abs(self._table).max(axis=0)
        self._gram = _gram_of(self._table)

    def telling_rows(self, name: str) -> Flags:
        """The rows in which the column has a value, other than one that most rows share."""
        values = self._columns[name]
        rows = ~np.isnan(values)
        distinct, counts = np.unique(values[rows], return_counts=True)
        if len(distinct) > 3 and counts.max() > COMMON_SHARE * rows.sum():
            rows &= values != distinct[counts.argmax()]
        return np.asarray(rows)

    def fits(self, name: str, banned: Collection[str]) -> Iterator[dict[str, float]]:
        """Yields the weights of close fits, each made without the worst rows of the one before."""
        result, usable = self._names.index(name), self.telling_rows(name)
        if usable.sum() < LEAST_EVIDENCE:
            return
        allowed = np.array([other not in banned for other in self._names] + [False])
        spread, rows = np.median(np.abs(self._table[result, usable])), usable
        for _ in range(REFITS):
            gram = self._gram if rows.all() else _gram_of(self._table.compress(rows, axis=1))
            chosen = _choose(gram, result, allowed)
            weights = _solve(gram, result, chosen)[0]
            errors = np.abs(self._table[result] - weights @ self._table[[*chosen, -1]])
            typical = np.median(errors[usable])
            if typical > HOPELESS * spread:
                return
            if typical <= PROMISING * spread:
                yield from self._needed_terms(gram, result, chosen)
            refitted = usable & (errors <= OUTLYING * typical + NOTHING**0.5)
            if refitted.sum() >= 0.995 * rows.sum():
                return
            rows = refitted

    def _needed_terms(
        self, gram: Floats, result: int, chosen: list[int]
    ) -> Iterator[dict[str, float]]:
        terms = sorted(chosen)
        while terms:
            shorter = [[term for term in terms if term != left_out] for left_out in terms]
            least, best = min((_solve(gram, result, each)[1], each) for each in shorter)
            if least > NEEDED * _solve(gram, result, terms)[1]:
                break
            terms = best
        if 0 < len(terms) <= MOST_TERMS:
            weights = _solve(gram, result, terms)[0][:-1] * self._scales[result]
            weights /= self._scales[terms]
            yield {self._names[term]: float(w) for term, w in zip(terms, weights, strict=True)}


def _gram_of(table: Floats) -> Floats:
    return table @ table.T


def _choose(gram: Floats, result: int, allowed: Flags) -> list[int]:
    """Forward selection: adds the column that explains most of what is left, again and again."""
    # The rows of a Cholesky factor, and what they leave of each variance and of each covariance.
    factor = np.empty((0, len(gram)))
    variances, covariances = gram.diagonal().copy(), gram[result].copy()
    chosen: list[int] = []
    pivot = len(gram) - 1
    while True:
        row = (gram[pivot] - factor[:, pivot] @ factor) / np.sqrt(variances[pivot])
        factor = np.vstack([factor, row])
        variances -= row**2
        covariances -= row[result] * row
        is_new = variances > NOTHING * gram.diagonal()
        candidates = np.flatnonzero(allowed & is_new)
        if not is_new[result] or not len(candidates) or len(chosen) == MOST_CHOSEN:
            return chosen
        pivot = int(candidates[(covariances[candidates] ** 2 / variances[candidates]).argmax()])
        chosen.append(pivot)


def _solve(gram: Floats, result: int, terms: list[int]) -> tuple[Floats, float]:
    """Returns the least-squares weights, with the constant's last, and the squared error."""
    columns = [*terms, len(gram) - 1]
    weights = np.linalg.lstsq(gram[np.ix_(columns, columns)], gram[columns, result], 1e-16)[0]
    error = gram[result, result] - weights @ gram[columns, result]
    return np.asarray(weights, float), float(max(error, NOTHING * gram[result, result]))

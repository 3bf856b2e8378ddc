"""The linear or logistic regression of a target that an analyst would fit first."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from synthboard.metrics.definition import NotApplicable
from synthboard.metrics.tools.features import Standardiser
from synthboard.metrics.tools.task import TargetTask
from synthboard.tabular.encoding import Encoded, Encoding, Floats

MAX_TERMS = 30
# The usual rule: ten rows to a term, or ten of the rarer outcome.
ROWS_PER_TERM = 10
# Rarer categories join the commonest, which is the baseline.
MAX_CATEGORIES, MIN_CATEGORY_ROWS = 20, 30
# A term with less of its variance left by the earlier ones repeats them.
COLLINEAR = 1e-8
# A standard error above this, in log odds per standard deviation, means separated classes.
SEPARATION_ERROR = 20.0


@dataclass(frozen=True, eq=False)
class _Term:
    column: str
    name: str
    # Standardised, where it is a number; `unit` is then its standard deviation.
    values: Callable[[Encoded], Floats]
    unit: float = 1.0


class Regression:
    """The training rows choose the terms. Without `predictors`, the strongest terms are kept."""

    def __init__(
        self, train: Encoded, encoding: Encoding, target: str, predictors: list[str] | None
    ) -> None:
        names = encoding.numeric + encoding.categorical
        # Of several classes, the commonest stands against the rest.
        self._task = TargetTask(train, encoding, names.index(target), max_classes=1)
        table, outcome = self._task.examples(train)
        if len(outcome) < 2 or not np.ptp(outcome):
            raise NotApplicable(f"the target '{target}' does not vary")
        columns = predictors or [name for name in names if name != target]
        terms = [term for name in columns for term in _terms(table, encoding, name)]
        if predictors is None:
            terms = self._most_related(terms, table, outcome)
        self._terms = [terms[i] for i in _independent_terms(_term_values(terms, table))]
        self.terms = [term.name for term in self._terms]
        self.columns = [term.column for term in self._terms]
        unit = 1.0 if self._task.classes else self._task.scale.unit
        self.units = np.array([unit / term.unit for term in self._terms])
        self.kind = f"{'logistic' if self._task.classes else 'linear'} regression of '{target}'"

    def estimates(self, rows: Encoded) -> tuple[Floats, Floats]:
        """Returns each term's coefficient and standard error, or NaN if the rows give none."""
        from statsmodels.genmod import families, generalized_linear_model

        table, outcome = self._task.examples(rows)
        found = np.full((2, len(self._terms)), np.nan)
        matrix = _term_values(self._terms, table)
        kept = _independent_terms(matrix)
        if kept and len(outcome) > len(kept) + 1 and np.ptp(outcome):
            design = np.vstack([np.ones(len(outcome)), matrix[kept]]).T
            family = families.Binomial() if self._task.classes else families.Gaussian()
            # Separation is told by the size of the errors.
            with warnings.catch_warnings(action="ignore"):
                fitted = generalized_linear_model.GLM(outcome, design, family).fit(maxiter=30)
                found[:, kept] = fitted.params[1:], fitted.bse[1:]
            limit = SEPARATION_ERROR if self._task.classes else np.inf
            found[:, ~((found[1] > COLLINEAR) & (found[1] < limit))] = np.nan
        return found[0], found[1]

    def _most_related(self, terms: list[_Term], table: Encoded, outcome: Floats) -> list[_Term]:
        rows = min(outcome.sum(), (1 - outcome).sum()) if self._task.classes else len(outcome)
        centred = outcome - outcome.mean()
        strengths = [
            abs(values @ centred) / (values.std() or np.inf)
            for values in (term.values(table) for term in terms)
        ]
        count = int(np.clip(rows // ROWS_PER_TERM, 1, MAX_TERMS))
        return [
            terms[i] for i in np.sort(np.argsort(np.negative(strengths), kind="stable")[:count])
        ]


def _terms(train: Encoded, encoding: Encoding, name: str) -> Iterator[_Term]:
    if name in encoding.numeric:
        position = encoding.numeric.index(name)
        scale = Standardiser.of(train.numbers[position])
        if scale.unit:
            yield _Term(name, name, lambda t: np.nan_to_num(scale(t.numbers[position])), scale.unit)
        if np.isnan(train.numbers[position]).any():
            yield _Term(
                name, f"{name} is missing", lambda t: np.isnan(t.numbers[position]).astype(float)
            )
        return
    position = encoding.categorical.index(name)
    labels, counts = encoding.categories[position], np.bincount(train.codes[position])

    def indicator(code: int) -> _Term:
        label = labels[code] if code < len(labels) else "missing"
        return _Term(
            name, f"{name} is {label}", lambda t: (t.codes[position] == code).astype(float)
        )

    others = np.argsort(-counts, kind="stable")[1:MAX_CATEGORIES]
    yield from map(indicator, others[counts[others] >= MIN_CATEGORY_ROWS])


def _term_values(terms: list[_Term], table: Encoded) -> Floats:
    return np.array([term.values(table) for term in terms]).reshape(len(terms), len(table))


def _independent_terms(matrix: Floats) -> list[int]:
    """Lists the rows of `matrix` that neither a constant nor the earlier ones explain."""
    if not matrix.size:
        return []
    centred = matrix - matrix.mean(axis=1, keepdims=True)
    products, kept = centred @ centred.T, []
    least = COLLINEAR * np.einsum("ij,ij->i", matrix, matrix)
    for term in range(len(matrix)):
        if products[term, term] > least[term]:
            kept.append(term)
            products = products - np.outer(products[term], products[term]) / products[term, term]
    return kept

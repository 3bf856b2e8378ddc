"""A column that is computed from others, such as a total, a product or a rate."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from synthboard.tabular.decimals import UNROUNDED, round_to
from synthboard.tabular.encoding import Flags, Floats
from synthboard.tabular.rules.coding import Values
from synthboard.tabular.rules.expression import evaluate, names_in, quoted, without_names
from synthboard.tabular.rules.regression import Regressions
from synthboard.tabular.rules.rule import Rule
from synthboard.tabular.rules.search import SAMPLE_ROWS, Search

DIRTY_SHARE = 0.02
# The relative error that is put down to floating point, or to a constant's last digit.
NOISE = 3e-7
MOST_DIGITS = 7
# A result may be off by this many rounding errors and still be put down to rounding.
ROUNDING_ERRORS = 4
# The most that a result may be off, as a share of its column's interquartile range. The looser
# limit is for a formula that is off by rounding alone, and has at most one fitted number.
STRICT_TOLERANCE, LOOSE_TOLERANCE = 0.02, 0.1
MOST_POWER = 3


@dataclass(frozen=True, kw_only=True)
class Formula(Rule):
    column: str
    expression: str
    # The decimals of the column and of each term.
    decimals: dict[str, int]
    # How many rounding errors a real row may be off by. At 0, only the result was rounded.
    slack: float = 0.0

    @property
    def terms(self) -> list[str]:
        return names_in(self.expression)

    @property
    def columns(self) -> list[str]:
        return [self.column, *self.terms]

    @property
    def derived(self) -> str:
        return self.column

    @property
    def text(self) -> str:
        return f"{quoted(self.column)} = {self.expression}"

    def contradicted(self, values: Values) -> Flags:
        return np.asarray(self.errors(values) > self.tolerances(values))

    def compute(self, values: Values) -> None:
        drawn, result = values[self.column], evaluate(self.expression, values)
        rows = ~np.isnan(result) & (~np.isnan(drawn) | (self.column in self.required))
        drawn[rows] = round_to(result[rows], self.decimals[self.column])

    def errors(self, values: Values) -> Floats:
        """How far each row is off, beyond float noise; NaN where that can't be told."""
        own = values[self.column]
        return np.abs(own - evaluate(self.expression, values)) - NOISE * np.abs(own)

    def tolerances(self, values: Values) -> Floats | float:
        if not self.slack:
            return self._half_step(self.column)
        return self.slack * self.rounding_errors(values)

    def rounding_errors(self, values: Values) -> Floats:
        """How far rounding every column could move each row. Whole terms are taken as exact."""
        result = evaluate(self.expression, values)
        total = np.full(len(result), self._half_step(self.column))
        terms = {name: values[name] for name in self.terms}
        for name, term in terms.items():
            if self.decimals[name]:
                moved = term + self._half_step(name) + NOISE * np.abs(term)
                total += np.abs(evaluate(self.expression, terms | {name: moved}) - result)
        return total

    def _half_step(self, name: str) -> float:
        return 0.5001 * 10.0 ** -min(self.decimals[name], UNROUNDED - 2)


def with_fitted_slack(formula: Formula, values: Values, counted: Flags) -> Formula:
    """Returns the formula with the least slack under which nearly all counted rows obey it."""
    errors = formula.errors(values)
    counted = counted & ~np.isnan(errors)
    if formula.contradicted(values)[counted].sum() <= DIRTY_SHARE / 4 * counted.sum():
        return formula
    ratios = np.nan_to_num(errors / formula.rounding_errors(values))[counted]
    needed = float(np.quantile(ratios, 1 - DIRTY_SHARE))
    if needed <= 1:
        return replace(formula, slack=1.0)
    return replace(formula, slack=1.5 * needed)


def find_formulas(search: Search) -> None:
    """Accepts the best formula first, then looks again for any that would close a circle."""
    if len(search.numbers) < 2:
        return
    finder = _Finder(search)
    candidates = {name: finder.best(name) for name in finder.results}
    while found := [formula for formula in candidates.values() if formula]:
        best = min(found, key=finder.preference)
        search.accept(best)
        del candidates[best.column]
        for name, formula in candidates.items():
            if formula and finder.computed_from(name).intersection(formula.terms):
                candidates[name] = finder.best(name)


class _Finder:
    """Fits a sum to the columns and to their logarithms, and rounds what it fitted."""

    def __init__(self, search: Search) -> None:
        self._search = search
        # Capped rows would mislead the fits, so they are left out unless they are many.
        capped = search.capped(search.numbers)[:SAMPLE_ROWS]
        left_out = capped if capped.mean() < 1 / 3 else False
        numbers = {name: np.where(left_out, np.nan, search.sample[name]) for name in search.numbers}
        logarithms = {name: np.log(np.where(v > 0, v, np.nan)) for name, v in numbers.items()}
        self._sums, self._products = Regressions(numbers), Regressions(logarithms)
        # Refits mostly round to the same expressions.
        self._close_enough = cache(self._if_close_enough)
        self.results = [n for n in numbers if search.levels(n) > 2 and not search.is_derived(n)]

    def best(self, name: str) -> Formula | None:
        banned = self.computed_from(name)
        sums = (self._as_sum(name, fit) for fit in self._sums.fits(name, banned))
        products = (self._as_product(name, fit) for fit in self._products.fits(name, banned))
        return min(filter(None, [*sums, *products]), key=self.preference, default=None)

    def preference(self, formula: Formula) -> tuple[float, ...]:
        """Exact formulas first, then totals, then short constants, then the rightmost column."""
        signs_and_numbers = without_names(formula.expression)
        inverses = len(re.findall(r"[-/] (?!\d)", signs_and_numbers))
        digits = sum(map(str.isdigit, signs_and_numbers))
        return formula.slack, inverses, digits, -self._search.names.index(formula.column)

    def computed_from(self, name: str) -> set[str]:
        """Returns the column, and those that the accepted rules derive from it."""
        names, size = {name}, 0
        while size < len(names):
            size = len(names)
            rules = [rule for rule in self._search.rules if names.intersection(rule.columns)]
            names |= {rule.derived for rule in rules if rule.derived}
        return names

    def _as_sum(self, name: str, weights: dict[str, float]) -> Formula | None:
        return self._simplest(name, self._sum_expressions(name, weights))

    def _sum_expressions(self, name: str, weights: dict[str, float]) -> Iterator[tuple[str, int]]:
        """Yields ever finer roundings of the sum, each with its count of fitted numbers."""
        sample = self._search.sample
        for digits in range(1, MOST_DIGITS + 1):
            rounded = {term: _significant(weight, digits) for term, weight in weights.items()}
            fitted = sum(abs(weight) != 1 for weight in rounded.values())
            expression = _sum_text(rounded)
            yield expression, fitted
            constant = _median(sample[name] - evaluate(expression, sample))
            if constant := round(constant, self._search.decimals(name)):
                yield _sum_text(rounded, constant), fitted + 1

    def _as_product(self, name: str, weights: dict[str, float]) -> Formula | None:
        # Half powers find a mean of two close terms, as in a length over the mean of two widths.
        powers = {term: round(2 * weight) / 2 for term, weight in weights.items()}
        if not all(0 < abs(power) <= MOST_POWER for power in powers.values()):
            return None
        sample = self._search.sample
        unscaled = evaluate(_product_text(powers), sample)
        factor = _median(sample[name] / np.where(unscaled == 0, np.nan, unscaled))
        if factor <= 0:
            return None
        expressions = []
        for digits in range(1, MOST_DIGITS + 1):
            expressions.append((_product_text(powers, times=_significant(factor, digits)), 1))
            expressions.append((_product_text(powers, over=_significant(1 / factor, digits)), 1))
        return self._simplest(name, iter(expressions))

    def _simplest(self, name: str, expressions: Iterator[tuple[str, int]]) -> Formula | None:
        """Returns the first of the expressions with the least slack, if it is beyond chance."""
        search, best = self._search, None
        for expression, fitted in expressions:
            formula = self._close_enough(name, expression, fitted)
            if formula and (best is None or formula.slack < best.slack / 2):
                best = formula
            if best and not best.slack:
                break
        if best and search.is_beyond_chance(best, name, 1.25 * DIRTY_SHARE):
            return best
        return None

    def _if_close_enough(self, name: str, expression: str, fitted: int) -> Formula | None:
        search, sample = self._search, self._search.sample
        decimals = {column: search.decimals(column) for column in (name, *names_in(expression))}
        formula = Formula(column=name, expression=expression, decimals=decimals)
        rows = self._sums.telling_rows(name)
        if not _is_mostly_exact(formula, sample, rows):
            # A few finer values, as of very small amounts, may have hidden the usual rounding.
            usual = {column: search.decimals(column, 1 - DIRTY_SHARE) for column in decimals}
            formula = replace(formula, decimals=usual)
            if usual == decimals or not _is_mostly_exact(formula, sample, rows):
                return None
        formula = with_fitted_slack(formula, sample, ~search.capped(decimals)[:SAMPLE_ROWS])
        if not formula.slack and not fitted:
            return formula
        is_plain = formula.slack <= ROUNDING_ERRORS and fitted <= 1
        spread = np.subtract(*np.quantile(sample[name][rows], [0.75, 0.25]))
        tolerance = _median(np.broadcast_to(formula.tolerances(sample), rows.shape)[rows])
        limit = (LOOSE_TOLERANCE if is_plain else STRICT_TOLERANCE) * spread
        return formula if tolerance <= limit else None


def _is_mostly_exact(formula: Formula, values: Values, rows: Flags) -> bool:
    """If most rows are off by more than rounding, the columns are merely close."""
    return _median((formula.errors(values) / formula.rounding_errors(values))[rows], np.inf) <= 1


def _median(values: Floats, default: float = 0.0) -> float:
    present = values[~np.isnan(values)]
    return float(np.median(present)) if len(present) else default


def _significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def _number_text(number: float) -> str:
    return np.format_float_positional(number, trim="-")


def _sum_text(weights: dict[str, float], constant: float = 0) -> str:
    parts = [
        (w, quoted(name) if abs(w) == 1 else f"{_number_text(abs(w))} * {quoted(name)}")
        for name, w in weights.items()
    ]
    if constant:
        parts.append((constant, _number_text(abs(constant))))
    added = " + ".join(text for sign, text in parts if sign > 0) or "0"
    return " - ".join([added, *(text for sign, text in parts if sign < 0)])


def _product_text(powers: dict[str, float], times: float = 1, over: float = 1) -> str:
    above = [] if times == 1 else [_number_text(times)]
    below: list[str] = []
    for name, power in powers.items():
        text = quoted(name) if abs(power) == 1 else f"{quoted(name)}**{_number_text(abs(power))}"
        (above if power > 0 else below).append(text)
    if over != 1:
        below.append(_number_text(over))
    return " / ".join([" * ".join(above) or "1", *below])

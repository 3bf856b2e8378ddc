"""Rules that hold in every real row, and that could not hold by chance."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.metrics.tools.columns import without_nan
from synthboard.metrics.utility.rules.rule import Flags, Rule
from synthboard.tabular.encoding import Encoded, Encoding, Floats

# Shuffled columns must break a rule in this many rows, so it holds by chance once in 3 million.
LEAST_EVIDENCE = 15
# Most pairs of columns show that they obey no rule within a few rows.
FIRST_ROWS = 64
MOST_OF_A_KIND = 500
# How far a sum may be off by rounding, in standard deviations of its narrowest term.
ROUNDING = 0.05


@dataclass(frozen=True, eq=False)
class Search:
    # Rules are proposed from `sample`, and must then hold in all of `real`.
    sample: Encoded
    real: Encoded
    encoding: Encoding
    is_date: Flags

    def rules(self) -> list[Rule]:
        kinds = (self._fixings(), self._orders(), self._sums())
        holding = ((rule for rule in kind if not rule.broken(self.real).any()) for kind in kinds)
        return [rule for kind in holding for rule in islice(kind, MOST_OF_A_KIND)]

    def _fixings(self) -> Iterator[Rule]:
        codes = np.array([_levels(values)[0] for values in _columns(self.sample)])
        for cause, own in enumerate(codes):
            first = np.unique(own, return_index=True)[1][own]
            repeats = np.flatnonzero(first != np.arange(len(own)))
            if len(repeats) < LEAST_EVIDENCE:
                continue
            few = repeats[:FIRST_ROWS]
            for effect in np.flatnonzero((codes[:, few] == codes[:, first[few]]).all(axis=1)):
                other = codes[effect]
                if effect != cause and (other == other[first]).all():
                    shares = np.bincount(other)[other[repeats]] / len(other)
                    if np.sum(1 - shares) >= LEAST_EVIDENCE:
                        yield self._fixing(cause, int(effect))

    def _fixing(self, cause: int, effect: int) -> Rule:
        (causes, cause_levels), (effects, effect_levels) = (
            _levels(_columns(self.real)[column]) for column in (cause, effect)
        )
        wanted = effects[np.unique(causes, return_index=True)[1]]
        # Where every real value recurs, the real rows have shown them all.
        complete = np.bincount(causes).min() > 1

        def broken(table: Encoded) -> Flags:
            columns = _columns(table)
            given = cause_levels.get_indexer(columns[cause])
            wrong = effect_levels.get_indexer(columns[effect]) != wanted[given]
            return np.asarray(np.where(given < 0, complete, wrong))

        names = self.encoding.numeric + self.encoding.categorical
        return Rule(f"{names[cause]} fixes {names[effect]}", broken)

    def _orders(self) -> Iterator[Rule]:
        numbers = self.sample.numbers
        ordered = [np.sort(without_nan(values)) for values in numbers]
        origins, few = np.array(self.encoding.origins, float), numbers[:, :FIRST_ROWS]
        for low, values in enumerate(numbers):
            alike = (self.is_date == self.is_date[low]) & (origins == origins[low])
            possible = alike & (self.encoding.low < self.encoding.high[low])
            for high in np.flatnonzero(possible & ~(few[low] > few).any(axis=1)):
                if high != low and not (values > numbers[high]).any():
                    both = np.count_nonzero(~np.isnan(values + numbers[high]))
                    if_shuffled = ordered[high].searchsorted(ordered[low]).sum()
                    pairs = max(len(ordered[low]) * len(ordered[high]), 1)
                    if both * (if_shuffled / pairs) >= LEAST_EVIDENCE:
                        yield self._order(low, int(high))

    def _order(self, low: int, high: int) -> Rule:
        never_missing = self._never_missing([low, high])

        def broken(table: Encoded) -> Flags:
            gaps = np.isnan(table.numbers[never_missing]).any(axis=0)
            return np.asarray((table.numbers[low] > table.numbers[high]) | gaps)

        return Rule(f"{self.encoding.numeric[low]} ≤ {self.encoding.numeric[high]}", broken)

    def _sums(self) -> Iterator[Rule]:
        """Regresses each column on the earlier ones, and keeps exact fits with weights of ±1."""
        columns, values = self._complete()
        spreads = values.std(axis=1)
        varies = (spreads > 0) & np.isfinite(spreads)
        columns, values, spreads = columns[varies], values[varies], spreads[varies]
        standard = (values - values.mean(axis=1, keepdims=True)) / spreads[:, None]
        correlations = standard @ standard.T / max(standard.shape[1], 1)
        free: list[int] = []
        inverse = np.empty((0, 0))
        for column in range(len(columns)):
            slopes = inverse @ correlations[free, column]
            unexplained = 1 - slopes @ correlations[free, column]
            if unexplained > ROUNDING**2:
                step = np.append(slopes, -1)
                inverse = np.pad(inverse, (0, 1)) + np.outer(step, step) / unexplained
                free.append(column)
                continue
            # Rounding alone gives a far narrower column a slope that would pass for a weight.
            errors = np.sqrt(max(unexplained, 1e-14) * inverse.diagonal() / values.shape[1])
            signs = (slopes * spreads[column] / spreads[free]).round() * (abs(slopes) > 5 * errors)
            if signs.any() and np.abs(signs).max() == 1:
                terms = np.array([*np.array(free)[signs != 0], column])
                yield from self._sum(
                    columns[terms], np.append(signs[signs != 0], -1), spreads[terms].min()
                )

    def _sum(self, terms: NDArray[np.intp], signs: Floats, spread: float) -> Iterator[Rule]:
        totals = without_nan(signs @ self.real.numbers[terms])
        slack = 1e-12 * np.nanmax(np.abs(self.real.numbers[terms]))
        least, most = totals.min() - slack, totals.max() + slack
        if most - least > 2 * ROUNDING * spread:
            return
        never_missing = self._never_missing(list(terms))

        def broken(table: Encoded) -> Flags:
            total = signs @ table.numbers[terms]
            gaps = np.isnan(table.numbers[never_missing]).any(axis=0)
            return np.asarray((total < least) | (total > most) | gaps)

        names = np.array(self.encoding.numeric, object)[terms]
        sides = sorted((list(names[signs == sign]) for sign in (1, -1)), key=len, reverse=True)
        if not least <= 0 <= most or not sides[1]:
            sides[1].append("a constant")
        yield Rule(" = ".join(" + ".join(side) for side in sides), broken)

    def _complete(self) -> tuple[NDArray[np.intp], Floats]:
        """Numerical columns, those of fewest gaps first, while enough rows have them all."""
        known = ~np.isnan(self.sample.numbers)
        rows, columns = np.ones(len(self.sample), bool), list[int]()
        for column in np.argsort(-known.sum(axis=1), kind="stable"):
            enough = np.count_nonzero(rows & known[column]) > len(columns) + LEAST_EVIDENCE
            if enough and not self.is_date[column]:
                rows &= known[column]
                columns.append(column)
        return np.array(columns, np.intp), self.sample.numbers[columns][:, rows]

    def _never_missing(self, columns: list[int]) -> list[int]:
        """A gap would otherwise be a way round a rule."""
        return [column for column in columns if not np.isnan(self.real.numbers[column]).any()]


def _columns(table: Encoded) -> list[NDArray[np.generic]]:
    return [*table.numbers, *table.codes]


def _levels(values: NDArray[np.generic]) -> tuple[NDArray[np.intp], pd.Index]:
    """Missing is a value like any other."""
    codes, levels = pd.factorize(values, use_na_sentinel=False)
    return codes, pd.Index(levels)

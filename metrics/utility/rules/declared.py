"""A dataset's `constraints`, read as SDV reads them."""

from collections.abc import Callable, Mapping
from inspect import signature
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.metrics.searches import row_ids
from synthboard.metrics.tools.options import require_known
from synthboard.metrics.utility.rules.rule import Flags, Rule
from synthboard.tabular.encoding import Encoded, Encoding, Floats

# These tell SDV how to apply a constraint, and change nothing about which rows obey it.
FOR_SDV = ("type", "table_name", "learning_strategy")


class Declared:
    def __init__(self, real: Encoded, encoding: Encoding) -> None:
        self._real, self._encoding = real, encoding
        self._kinds: dict[str, Callable[..., Rule]] = {
            "FixedCombinations": self._combinations,
            "FixedIncrements": self._increments,
            "Inequality": self._inequality,
            "OneHotEncoding": self._one_hot,
            "Range": self._range,
        }

    def rule(self, spec: Mapping[str, Any]) -> Rule:
        kind = str(spec.get("type"))
        require_known("constraint", [kind], self._kinds)
        arguments = {key: value for key, value in spec.items() if key not in FOR_SDV}
        try:
            signature(self._kinds[kind]).bind(**arguments)
        except TypeError as error:
            raise ShareableError(f"The {kind} constraint: {error}.") from None
        return self._kinds[kind](**arguments)

    def _combinations(self, column_names: list[str]) -> Rule:
        encoding = self._encoding
        require_known("constraint column", column_names, encoding.numeric + encoding.categorical)
        numeric = np.isin(encoding.numeric, column_names)
        categorical = np.isin(encoding.categorical, column_names)

        def broken(table: Encoded) -> Flags:
            parts = (Encoded(t.numbers[numeric], t.codes[categorical]) for t in (self._real, table))
            real, given = row_ids(*parts)
            return ~np.isin(given, real)

        return Rule(f"{', '.join(column_names)} combine as in a real row", broken)

    def _increments(self, column_name: str, increment_value: float) -> Rule:
        values = self._numbers(column_name)
        if not isinstance(increment_value, int | float) or increment_value <= 0:
            raise ShareableError("FixedIncrements needs an `increment_value` above 0.")

        def broken(table: Encoded) -> Flags:
            steps = values(table) / increment_value
            return np.asarray(np.abs(steps - steps.round()) > 1e-9)

        return Rule(f"{column_name} is a multiple of {increment_value}", broken)

    def _inequality(
        self, low_column_name: str, high_column_name: str, strict_boundaries: bool = False
    ) -> Rule:
        return self._ascending([low_column_name, high_column_name], strict_boundaries)

    def _range(
        self,
        low_column_name: str,
        middle_column_name: str,
        high_column_name: str,
        strict_boundaries: bool = True,
    ) -> Rule:
        names = [low_column_name, middle_column_name, high_column_name]
        return self._ascending(names, strict_boundaries)

    def _ascending(self, names: list[str], strict: bool) -> Rule:
        pairs = list(combinations(map(self._numbers, names), 2))
        out_of_order = np.greater_equal if strict else np.greater
        return Rule(
            (" < " if strict else " ≤ ").join(names),
            lambda table: np.any([out_of_order(low(table), high(table)) for low, high in pairs], 0),
        )

    def _one_hot(self, column_names: list[str]) -> Rule:
        columns = [self._numbers(name) for name in column_names]

        def broken(table: Encoded) -> Flags:
            values = np.array([column(table) for column in columns])
            return np.asarray(~np.isin(values, [0, 1]).all(axis=0) | (values.sum(axis=0) != 1))

        return Rule(f"one of {', '.join(column_names)} is 1 and the rest are 0", broken)

    def _numbers(self, name: str) -> Callable[[Encoded], Floats]:
        """A column's values. Whole numbers of few values may be categories, and count too."""
        encoding = self._encoding
        require_known("constraint column", [name], encoding.numeric + encoding.categorical)
        if name in encoding.numeric:
            position = encoding.numeric.index(name)
            return lambda table: table.numbers[position] + float(encoding.origins[position])
        position = encoding.categorical.index(name)
        categories = encoding.categories[position]
        known = np.asarray(pd.to_numeric(categories, errors="coerce"), float)
        if np.isnan(known).any():
            raise ShareableError(f"A constraint compares '{name}', which does not hold numbers.")
        values = np.append(known, np.full(encoding.sizes[position] - len(known), np.nan))
        return lambda table: values[table.codes[position]]

"""The rules that a dataset declares: its formulas, and its `constraints` as SDV reads them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError
from inspect import signature
from typing import Any

import numpy as np

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.decimals import UNROUNDED
from synthboard.tabular.encoding import Flags
from synthboard.tabular.rules.coding import Coding, Values
from synthboard.tabular.rules.expression import names_in, quoted, split_formula
from synthboard.tabular.rules.kinds.formulas import (
    ROUNDING_ERRORS,
    Formula,
    with_fitted_slack,
)
from synthboard.tabular.rules.kinds.lookups import lookup_of
from synthboard.tabular.rules.kinds.one_hot import OneHot
from synthboard.tabular.rules.kinds.orders import Order
from synthboard.tabular.rules.rule import Repair, Rule, in_computing_order
from synthboard.tabular.rules.search import Search
from synthboard.tabular.schema import Schema

# These tell SDV how to apply a constraint, and change nothing about which rows obey it.
FOR_SDV = ("type", "table_name", "learning_strategy")


@dataclass(frozen=True, kw_only=True)
class Multiple(Rule):
    column: str
    step: float

    @property
    def columns(self) -> list[str]:
        return [self.column]

    @property
    def text(self) -> str:
        return f"{quoted(self.column)} is a multiple of {self.step}"

    def contradicted(self, values: Values) -> Flags:
        steps = values[self.column] / self.step
        return np.asarray(np.abs(steps - steps.round()) > 1e-9)

    def adjust(self, values: Values, repair: Repair) -> None:
        own = values[self.column]
        own[:] = ((own / self.step).round() * self.step).round(UNROUNDED)


class Declarations:
    """Reads what a schema declares. A mistake in it raises an `InputError`."""

    def __init__(self, search: Search, coding: Coding) -> None:
        self._search, self._coding = search, coding

    def rules(self, schema: Schema) -> list[Rule]:
        try:
            formulas = in_computing_order(list(map(self._formula, schema.rules.get("add", []))))
        except CycleError as error:
            circle = ", ".join(f"'{name}'" for name in error.args[1][1:])
            raise InputError(f"dataset.rules computes {circle} from itself.") from None
        rules = [*map(self._constraint, schema.constraints), *formulas]
        return [replace(rule, declared=True) for rule in rules]

    def _formula(self, text: str) -> Formula:
        column, expression = split_formula(text)
        names = self._numbers([column, *names_in(expression)])
        decimals = {name: self._search.decimals(name) for name in names}
        formula = Formula(column=column, expression=expression, decimals=decimals)
        values = self._search.values
        slack = with_fitted_slack(formula, values, np.ones(self._search.size, bool)).slack
        required = [name for name in names if not np.isnan(values[name]).any()]
        # Real rows that are far off must not loosen what the user declared.
        return replace(formula, slack=min(slack, ROUNDING_ERRORS), required=required)

    def _constraint(self, spec: Mapping[str, Any]) -> Rule:
        readers: dict[str, Callable[..., Rule]] = {
            "FixedCombinations": self._combinations,
            "FixedIncrements": self._increments,
            "Inequality": self._inequality,
            "OneHotEncoding": self._one_hot,
            "Range": self._range,
        }
        kind = str(spec.get("type"))
        if kind not in readers:
            raise unknown_name("constraint", kind, readers)
        arguments = {key: value for key, value in spec.items() if key not in FOR_SDV}
        try:
            signature(readers[kind]).bind(**arguments)
        except TypeError as error:
            raise InputError(f"The {kind} constraint: {error}.") from None
        return readers[kind](**arguments)

    def _combinations(self, column_names: list[str]) -> Rule:
        return lookup_of(self._search, self._known(column_names), [])

    def _increments(self, column_name: str, increment_value: float) -> Rule:
        if not isinstance(increment_value, int | float) or increment_value <= 0:
            raise InputError("FixedIncrements needs an `increment_value` above 0.")
        return Multiple(column=self._numbers([column_name])[0], step=increment_value)

    def _inequality(
        self, low_column_name: str, high_column_name: str, strict_boundaries: bool = False
    ) -> Rule:
        return self._order([low_column_name, high_column_name], strict_boundaries)

    def _range(
        self,
        low_column_name: str,
        middle_column_name: str,
        high_column_name: str,
        strict_boundaries: bool = True,
    ) -> Rule:
        names = [low_column_name, middle_column_name, high_column_name]
        return self._order(names, strict_boundaries)

    def _order(self, names: list[str], strict: bool) -> Rule:
        self._numbers([n for n in self._known(names) if self._coding.kinds[n] != "datetime"])
        decimals = [self._search.decimals(name) for name in names]
        return Order(ascending=names, decimals=decimals, strict=strict)

    def _one_hot(self, column_names: list[str]) -> Rule:
        return OneHot(group=self._numbers(column_names))

    def _known(self, names: list[str]) -> list[str]:
        for name in names:
            if name not in self._coding.kinds:
                raise unknown_name("column in a rule or constraint:", name, self._coding.kinds)
        return list(names)

    def _numbers(self, names: list[str]) -> list[str]:
        for name in self._known(names):
            if not self._coding.is_number(name):
                raise InputError(f"A declared rule uses '{name}', which does not hold numbers.")
        return list(names)

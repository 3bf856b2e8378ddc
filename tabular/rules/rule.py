"""What every kind of rule can do: describe itself, check rows, and repair them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

import numpy as np

from synthboard.tabular.encoding import Flags, Floats, Ints
from synthboard.tabular.rules.coding import Values
from synthboard.tabular.rules.expression import quoted


@dataclass(frozen=True)
class Repair:
    """What a rule needs to know while it repairs sampled rows."""

    rng: np.random.Generator
    rules: Sequence["Rule"]
    # The target and the derived columns. A rule changes its other columns if it can.
    settled: Collection[str]


@dataclass(frozen=True, kw_only=True)
class Rule(ABC):
    """Its fields hold only what JSON can, so that found rules can be cached."""

    declared: bool = False
    # Its columns that no real row leaves empty. A gap would otherwise be a way round the rule.
    required: list[str] = field(default_factory=list)

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The columns that it reads. A derived one comes first."""

    @property
    @abstractmethod
    def text(self) -> str:
        """The rule in words. It names columns, and quotes no row's value."""

    @abstractmethod
    def contradicted(self, values: Values) -> Flags:
        """Which rows hold values that go against the rule."""

    @property
    def derived(self) -> str | None:
        """The column that `compute` sets, if there is one."""
        return None

    def broken(self, values: Values) -> Flags:
        broken = self.contradicted(values)
        for name in self.required:
            broken = broken | np.isnan(values[name])
        return broken

    def explains(self, names: Collection[str]) -> bool:
        """Whether another rule on these columns would only repeat this one."""
        is_within = len(names) > 1 and set(names) <= set(self.columns)
        return is_within and (self.derived is None or self.derived in names)

    def adjust(self, values: Values, repair: Repair) -> None:  # noqa: B027
        """Changes the rows that break the rule, in place and as little as it can."""

    def compute(self, values: Values) -> None:  # noqa: B027
        """Sets the derived column from the others, after every rule has adjusted those."""


def in_computing_order(rules: Sequence[Rule]) -> list[Rule]:
    """Returns the rules that derive a column, each after those that derive its inputs.

    Raises `graphlib.CycleError` if a column is derived from itself.
    """
    graph = {rule.derived: rule.columns[1:] for rule in rules if rule.derived}
    order = list(TopologicalSorter(graph).static_order())
    return [rule for name in order for rule in rules if rule.derived == name]


def in_words(names: Iterable[str]) -> str:
    """Returns a list such as "a, b and c"."""
    *others, last = map(quoted, names)
    return f"{', '.join(others)} and {last}" if others else last


def draw_columns(weights: Floats, rng: np.random.Generator) -> Ints:
    """Draws a position in each row, in proportion to the weights. A row of zeros gives 0."""
    return np.asarray((weights / rng.exponential(size=weights.shape)).argmax(axis=1))

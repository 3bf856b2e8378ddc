"""A group of columns of which exactly one is 1 in each row."""

from dataclasses import dataclass

import numpy as np

from synthboard.tabular.encoding import Flags
from synthboard.tabular.rules.coding import Values
from synthboard.tabular.rules.rule import Repair, Rule, draw_columns, in_words
from synthboard.tabular.rules.search import DIRTY_SHARE, Search


@dataclass(frozen=True, kw_only=True)
class OneHot(Rule):
    group: list[str]

    @property
    def columns(self) -> list[str]:
        return self.group

    @property
    def text(self) -> str:
        return f"exactly one of {in_words(self.group)} is 1"

    def contradicted(self, values: Values) -> Flags:
        table = np.array([values[name] for name in self.group])
        return np.asarray(((table != 0) & (table != 1)).any(axis=0) | (table.sum(axis=0) != 1))

    def adjust(self, values: Values, repair: Repair) -> None:
        """Keeps one of a row's 1s. A row with none gets one, as often as each column has it."""
        broken = self.contradicted(values)
        table = np.nan_to_num([values[name] for name in self.group]).clip(0, 1).T
        weights = table[broken]
        weights[~weights.any(axis=1)] = table.mean(axis=0)
        kept = draw_columns(weights, repair.rng)
        for position, name in enumerate(self.group):
            values[name][broken] = kept == position


def find_one_hot_groups(search: Search) -> None:
    """Grows a group from each column, by adding the commonest column that overlaps none in it."""
    names = [name for name in search.numbers if np.isin(search.values[name], (0, 1)).all()]
    names.sort(key=lambda name: -search.values[name].sum())
    table = np.array([search.values[name] for name in names], np.float32).reshape(-1, search.size)
    together = table @ table.T
    counts = together.diagonal()
    apart = together <= 2 * DIRTY_SHARE * np.minimum.outer(counts, counts)
    is_free = np.ones(len(names), bool)
    for first in range(len(names)):
        members, candidates = [first], is_free & apart[first] & is_free[first]
        while candidates.any():
            members.append(int(candidates.argmax()))
            candidates &= apart[members[-1]]
        group = sorted((names[member] for member in members), key=search.names.index)
        if len(group) > 1 and search.is_beyond_chance(OneHot(group=group), names[first]):
            search.accept(OneHot(group=group))
            is_free[members] = False

"""Where a column that no generator sees repeats its values, and where it has gaps."""

import numpy as np
import pandas as pd

from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.encoding import Floats, Ints
from synthboard.tabular.people.counting import MIN_PEOPLE, OTHER
from synthboard.tabular.people.person_column import MAX_CHANGES

# Another column explains the gaps if it leaves no more than this share of their variance.
MOST_UNEXPLAINED = 0.9


def are_twins(first: pd.Series, second: pd.Series) -> bool:
    """Whether each fixes the other, as a manager's name and number do."""
    return _fixes(first, second) and _fixes(second, first)


class Repeats:
    """Groups the synthetic rows of one table as the real rows share their ids."""

    def __init__(self, real: TypedTable, made: pd.DataFrame, rng: np.random.Generator) -> None:
        self._real, self._made, self._rng = real, made, rng
        self._earlier: list[tuple[pd.Series, Ints]] = []

    def groups(self, ids: pd.Series) -> Ints:
        """A number for each synthetic row, from 0 in the order of the rows."""
        if ids.nunique() == ids.count():
            return np.arange(len(self._made))
        # A patient's name and phone go with the patient's number.
        for other, groups in self._earlier:
            if are_twins(other, ids):
                return groups
        groups = np.asarray(pd.factorize(self._new_groups(ids))[0])
        self._earlier.append((ids, groups))
        return groups

    def _new_groups(self, ids: pd.Series) -> Ints:
        frame, schema = self._real.frame, self._real.schema
        fixed = [name for name in schema.modelled().columns if _fixes(ids, frame[name])]
        labelled = [name for name in fixed if name in schema.categorical]
        for name in labelled:
            if _fixes(frame[name].mask(frame[name] == OTHER), ids):
                return _codes(self._made[name])
        fixed.sort(key=lambda name: (name not in labelled, frame[name].nunique()))
        # Rows that agree in what is constant within a real id come next to each other.
        keys = [_codes(self._made[name]) for name in fixed]
        order = np.lexsort([self._rng.random(len(self._made)), *keys[::-1]])
        sizes = np.sort(ids.value_counts().to_numpy())
        # The most rows that one id has are an extreme like any other.
        sizes = sizes.clip(1, sizes[-MIN_PEOPLE:][0])
        # A group ends where a column changes, for as many columns as leave room for such groups.
        is_new = np.zeros(len(order), bool)
        for key in keys:
            changes = is_new | (np.diff(key[order], prepend=-1) != 0)
            if changes.sum() > len(order) / sizes.mean():
                break
            is_new = changes
        groups, left = np.empty(len(order), np.intp), 0
        for place, (row, size) in enumerate(
            zip(order, self._rng.choice(sizes, len(order)), strict=True)
        ):
            if is_new[place] or not left:
                group, left = place, size
            groups[row], left = group, left - 1
        return groups


def gap_chances(gaps: pd.Series, real: TypedTable, made: pd.DataFrame) -> Floats:
    """For each synthetic row, by the one column that tells most about the real gaps."""
    chances, least = np.full(len(made), gaps.mean()), MOST_UNEXPLAINED * gaps.var(ddof=0)
    for name in real.schema.modelled().columns if least else ():
        both = pd.concat([real.frame[name].astype(object), made[name].astype(object)])
        codes = _codes(both if name in real.schema.categorical else both.isna(), sort=False)
        known, asked = np.split(codes, [len(gaps)])
        rates = gaps.groupby(known).mean().reindex(range(codes.max() + 1)).fillna(gaps.mean())
        # Each rate that is fitted explains a little by luck.
        freedom = max(len(gaps) - len(np.unique(known)), 1)
        unexplained = ((gaps - rates.to_numpy()[known]) ** 2).sum() / freedom
        if unexplained < least:
            chances, least = rates.to_numpy()[asked], unexplained
    return chances


def _fixes(first: pd.Series, second: pd.Series) -> bool:
    """Whether rows that agree in the first column agree in the second, but for a few slips."""
    one, two = pd.factorize(first)[0], pd.factorize(second)[0]
    known = (one >= 0) & (two >= 0)
    values = len(pd.unique(one[known]))
    pairs = len(pd.unique(one[known].astype(np.int64) * (two.max(initial=0) + 1) + two[known]))
    return bool(pairs - values < MAX_CHANGES * min(known.sum() - values, MIN_PEOPLE * values))


def _codes(column: pd.Series, sort: bool = True) -> Ints:
    """From 1, and 0 for a gap."""
    return np.asarray(pd.factorize(column, sort=sort)[0] + 1)

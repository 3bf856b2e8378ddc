"""Imitates where a column that no generator sees repeats its values, and where it has gaps."""

import numpy as np
import pandas as pd

from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.encoding import Floats, Ints
from synthboard.tabular.people.counting import MIN_PEOPLE, OTHER
from synthboard.tabular.people.person_column import MAX_CHANGES

# Another column explains the gaps if it leaves no more than this share of their variance.
MAX_UNEXPLAINED_SHARE = 0.9


def determine_each_other(first: pd.Series, second: pd.Series) -> bool:
    """Whether the columns match one to one, as a manager's name and number do."""
    return _determines(first, second) and _determines(second, first)


class RepeatPattern:
    """Groups the synthetic rows of one table as the real rows share their ids."""

    def __init__(self, real: TypedTable, synthetic: pd.DataFrame, rng: np.random.Generator) -> None:
        self._real, self._synthetic, self._rng = real, synthetic, rng
        self._earlier: list[tuple[pd.Series, Ints]] = []

    def groups(self, ids: pd.Series) -> Ints:
        """Numbers the synthetic rows from 0. Rows with the same number are to share an id."""
        if ids.nunique() == ids.count():
            return np.arange(len(self._synthetic))
        # A patient's name and phone go with the patient's number.
        for other, groups in self._earlier:
            if determine_each_other(other, ids):
                return groups
        groups = np.asarray(pd.factorize(self._new_groups(ids))[0])
        self._earlier.append((ids, groups))
        return groups

    def _new_groups(self, ids: pd.Series) -> Ints:
        frame, schema = self._real.frame, self._real.schema
        constant = [name for name in schema.modelled().columns if _determines(ids, frame[name])]
        categorical = [name for name in constant if name in schema.categorical]
        for name in categorical:
            if _determines(frame[name].mask(frame[name] == OTHER), ids):
                return _codes(self._synthetic[name])
        constant.sort(key=lambda name: (name not in categorical, frame[name].nunique()))
        # Rows that agree in what is constant within a real id come next to each other.
        keys = [_codes(self._synthetic[name]) for name in constant]
        order = np.lexsort([self._rng.random(len(self._synthetic)), *keys[::-1]])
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
        groups, room_left = np.empty(len(order), np.intp), 0
        drawn_sizes = self._rng.choice(sizes, len(order))
        for position, row in enumerate(order):
            if is_new[position] or not room_left:
                group, room_left = position, drawn_sizes[position]
            groups[row], room_left = group, room_left - 1
        return groups


def gap_chances(gaps: pd.Series, real: TypedTable, synthetic: pd.DataFrame) -> Floats:
    """Returns each synthetic row's chance of a gap, by the column that best predicts gaps."""
    chances = np.full(len(synthetic), gaps.mean())
    least_variance = MAX_UNEXPLAINED_SHARE * gaps.var(ddof=0)
    if not least_variance:
        return chances
    for name in real.schema.modelled().columns:
        both = pd.concat([real.frame[name].astype(object), synthetic[name].astype(object)])
        codes = _codes(both if name in real.schema.categorical else both.isna(), sort=False)
        real_codes, synthetic_codes = np.split(codes, [len(gaps)])
        rates = gaps.groupby(real_codes).mean().reindex(range(codes.max() + 1)).fillna(gaps.mean())
        # Each rate that is fitted explains a little by luck.
        freedom = max(len(gaps) - len(np.unique(real_codes)), 1)
        unexplained = ((gaps - rates.to_numpy()[real_codes]) ** 2).sum() / freedom
        if unexplained < least_variance:
            chances, least_variance = rates.to_numpy()[synthetic_codes], unexplained
    return chances


def _determines(first: pd.Series, second: pd.Series) -> bool:
    """Whether rows that agree in the first column agree in the second, but for a few slips."""
    one, two = pd.factorize(first)[0], pd.factorize(second)[0]
    known = (one >= 0) & (two >= 0)
    values = len(pd.unique(one[known]))
    pairs = len(pd.unique(one[known].astype(np.int64) * (two.max(initial=0) + 1) + two[known]))
    return bool(pairs - values < MAX_CHANGES * min(known.sum() - values, MIN_PEOPLE * values))


def _codes(column: pd.Series, sort: bool = True) -> Ints:
    """Numbers the column's values from 1, and gives a gap 0."""
    return np.asarray(pd.factorize(column, sort=sort)[0] + 1)

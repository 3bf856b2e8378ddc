"""Gives samples what no generator sees: stand-ins for masked labels, new ids and made-up names."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from synthboard.release.inventing import Inventor
from synthboard.release.patterns import Repeats, gap_chances
from synthboard.release.places import title
from synthboard.release.rarity import relabelled
from synthboard.release.screening import MASK, MASKS, Screened
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.people.personal_data import Content
from synthboard.tabular.reading.notation import MISSING_MARKERS
from synthboard.tabular.schema import MODELLED_KINDS

EMPTY, STAND_INS, WITHHELD = "Left empty", "Stand-in labels", "Some labels withheld"
INVENTED: dict[Content, str] = {
    "ids": "New ids",
    "names": "Made-up names",
    "emails": "Made-up e-mails",
}


@dataclass(frozen=True)
class Filled:
    dataset: Dataset
    # What was done → the columns.
    done: dict[str, list[str]]


def filled(
    samples: Dataset, real: Dataset, screened: Screened, rng: np.random.Generator, blind: bool
) -> Filled:
    """`real` has the rows as the check had them. With `blind`, only formats shape the result."""
    filler, tables = _Filler(real, screened, rng, blind), {}
    for name in real.tables:
        # The samples' lookups have only the columns that a generator sees.
        made = (samples if name in real.owned() else real).tables[name].frame
        tables[name] = filler.table(name, made)
    return Filled(real.with_tables(tables), dict(filler.done))


class _Filler:
    def __init__(
        self, real: Dataset, screened: Screened, rng: np.random.Generator, blind: bool
    ) -> None:
        self._real, self._screened, self._rng, self._blind = real, screened, rng, blind
        self._inventor = Inventor(screened, rng, blind)
        # For each table so far, its keys in the samples and in the release.
        self._keys: dict[str, tuple[pd.Index, pd.Series]] = {}
        self.done: dict[str, list[str]] = defaultdict(list)

    def table(self, name: str, made: pd.DataFrame) -> TypedTable:
        table, links = self._real.tables[name], self._real.relationships
        parents = {link.foreign_key: link.parent for link in links if link.child == name}
        frame, repeats = pd.DataFrame(index=made.index), Repeats(table, made, self._rng)
        for column, kind in table.schema.columns.items():
            what = ""
            if column in parents:
                old, new = self._keys[parents[column]]
                frame[column] = new.array.take(old.get_indexer(made[column]), allow_fill=True)
            elif (name, column) in self._screened.masked and kind == "categorical":
                what, frame[column] = self._with_stand_ins(name, made[column])
            elif kind in MODELLED_KINDS or _is_kept_lookup(self._screened, name, column):
                frame[column] = made[column]
            else:
                what, frame[column] = self._invented(name, column, made, repeats)
            if what:
                self.done[what].append(title(self._real, name, column))
        if key := table.primary_key:
            first = ~made[key].duplicated()
            # In a type that can hold a gap.
            new_keys = frame[key][first].astype("Int64" if frame[key].dtype.kind == "i" else object)
            self._keys[name] = pd.Index(made[key][first]), new_keys
        return replace(table, frame=frame)

    def _with_stand_ins(self, name: str, column: pd.Series) -> tuple[str, pd.Series]:
        """Counted among the labels in the samples, so that they tell nothing of any others."""
        place, column = (name, str(column.name)), column.cat.remove_unused_categories()
        labels, content = column.cat.categories, self._screened.masked[place]
        masks = self._rng.permutation([label for label in labels if re.fullmatch(MASKS, label)])
        new: list[object]
        if content in ("ids", "emails"):
            new = list(self._inventor.values(place, content, len(masks)))
        elif content:
            new = list(self._inventor.lettered(place, len(masks)))
        else:
            new = [MASK.format(number + 1) for number in range(len(masks))]
        if len(masks) < len(labels):
            new = list(map(str, new))
        changes: dict[object, object] = dict(zip(masks.tolist(), new, strict=True))
        return STAND_INS if content else WITHHELD, relabelled(column, changes)

    def _invented(
        self, name: str, column: str, made: pd.DataFrame, repeats: Repeats
    ) -> tuple[str, pd.Series]:
        table, content = self._real.tables[name], self._screened.aside.get((name, column), "text")
        real, is_key = table.frame[column], column == table.primary_key
        gaps = real.isna() | real.isin(MISSING_MARKERS.to_pylist())
        if is_key and content != "emails" and (content == "text" or self._blind):
            content = "ids"
        if content == "text" or gaps.all() or (content == "names" and self._blind):
            return EMPTY, pd.Series([None] * len(made), dtype=object)
        is_plain = self._blind or is_key
        groups = np.arange(len(made)) if is_plain else repeats.groups(real.mask(gaps))
        count = int(groups.max(initial=-1)) + 1
        values = self._inventor.values((name, column), content, count)
        if content == "ids" and not self._blind and real.dropna().is_monotonic_increasing:
            values = values.sort_values()
        values = values.take(groups).reset_index(drop=True)
        if not is_plain:
            is_gap = self._rng.random(count)[groups] < gap_chances(gaps, table, made)
            values = values.where(~is_gap, None)
        return INVENTED[content], values


def _is_kept_lookup(screened: Screened, name: str, column: str) -> bool:
    return (name, column) in screened.kept and name not in screened.original.owned()

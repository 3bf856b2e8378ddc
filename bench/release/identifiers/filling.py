"""Adds to the samples what no generator sees: stand-in labels, new ids and made-up names."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.release.columns import ChangedDataset, column_title
from synthboard.release.identifiers.fake_values import FakeValues
from synthboard.release.identifiers.repeats_and_gaps import RepeatPattern, gap_chances
from synthboard.release.identifiers.screening import MASK_FORMAT, MASK_PATTERN, Screening
from synthboard.release.rare_values import rename_categories
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.people.personal_data import Content
from synthboard.tabular.reading.notation import MISSING_MARKERS
from synthboard.tabular.schema import MODELLED_KINDS

EMPTY, STAND_INS, WITHHELD = "Left empty", "Stand-in labels", "Some labels withheld"
FAKE_VALUE_CHANGES: dict[Content, str] = {
    "ids": "New ids",
    "names": "Made-up names",
    "emails": "Made-up e-mails",
}


def fill_identifiers(
    samples: Dataset,
    real: Dataset,
    screened: Screening,
    rng: np.random.Generator,
    is_private: bool,
) -> ChangedDataset:
    """`real` is what the fit was given. If `is_private`, only its formats affect the result."""
    filler, tables = _ColumnFiller(real, screened, rng, is_private), {}
    for name in real.tables:
        # The samples' lookups have only the columns that a generator sees.
        synthetic = (samples if name in real.owned() else real).tables[name].frame
        tables[name] = filler.fill_table(name, synthetic)
    return ChangedDataset(real.with_tables(tables), dict(filler.changes))


class _ColumnFiller:
    def __init__(
        self, real: Dataset, screened: Screening, rng: np.random.Generator, is_private: bool
    ) -> None:
        self._real, self._screened, self._rng, self._is_private = real, screened, rng, is_private
        self._fake = FakeValues(screened, rng, is_private)
        # For each table that is filled so far, its primary keys in the samples and in the release.
        self._keys: dict[str, tuple[pd.Index, pd.Series]] = {}
        self.changes: dict[str, list[str]] = defaultdict(list)

    def fill_table(self, name: str, synthetic: pd.DataFrame) -> TypedTable:
        table, links = self._real.tables[name], self._real.relationships
        parents = {link.foreign_key: link.parent for link in links if link.child == name}
        frame = pd.DataFrame(index=synthetic.index)
        repeats = RepeatPattern(table, synthetic, self._rng)
        for column, kind in table.schema.columns.items():
            change = ""
            if column in parents:
                old, new = self._keys[parents[column]]
                frame[column] = new.array.take(old.get_indexer(synthetic[column]), allow_fill=True)
            elif (name, column) in self._screened.masked and kind == "categorical":
                change, frame[column] = self._with_stand_ins(name, synthetic[column])
            elif kind in MODELLED_KINDS or _is_kept_lookup(self._screened, name, column):
                frame[column] = synthetic[column]
            else:
                change, frame[column] = self._fake_column(name, column, synthetic, repeats)
            if change:
                self.changes[change].append(column_title(self._real, name, column))
        if key := table.primary_key:
            first = ~synthetic[key].duplicated()
            # The type must be able to hold a gap, for a link that is missing.
            new_keys = frame[key][first].astype("Int64" if frame[key].dtype.kind == "i" else object)
            self._keys[name] = pd.Index(synthetic[key][first]), new_keys
        return replace(table, frame=frame)

    def _with_stand_ins(self, name: str, column: pd.Series) -> tuple[str, pd.Series]:
        """Numbers only the masks that occur in the samples, so as to tell nothing of any others."""
        key, column = (name, str(column.name)), column.cat.remove_unused_categories()
        labels, content = column.cat.categories, self._screened.masked[key]
        masks = self._rng.permutation(list(filter(MASK_PATTERN.fullmatch, labels)))
        new: list[object]
        if content in ("ids", "emails"):
            new = list(self._fake.distinct_values(key, content, len(masks)))
        elif content:
            new = list(self._fake.lettered_labels(key, len(masks)))
        else:
            new = [MASK_FORMAT.format(number + 1) for number in range(len(masks))]
        if len(masks) < len(labels):
            new = list(map(str, new))
        stand_ins: dict[object, object] = dict(zip(masks.tolist(), new, strict=True))
        return STAND_INS if content else WITHHELD, rename_categories(column, stand_ins)

    def _fake_column(
        self, name: str, column: str, synthetic: pd.DataFrame, repeats: RepeatPattern
    ) -> tuple[str, pd.Series]:
        table = self._real.tables[name]
        content = self._screened.unmodelled.get((name, column), "text")
        real, is_key = table.frame[column], column == table.primary_key
        gaps = real.isna() | real.isin(MISSING_MARKERS.to_pylist())
        if is_key and content != "emails" and (content == "text" or self._is_private):
            content = "ids"
        if content == "text" or gaps.all() or (content == "names" and self._is_private):
            return EMPTY, pd.Series([None] * len(synthetic), dtype=object)
        is_unpatterned = self._is_private or is_key
        groups = np.arange(len(synthetic)) if is_unpatterned else repeats.groups(real.mask(gaps))
        count = int(groups.max(initial=-1)) + 1
        values = self._fake.distinct_values((name, column), content, count)
        if content == "ids" and not self._is_private and real.dropna().is_monotonic_increasing:
            values = values.sort_values()
        values = values.take(groups).reset_index(drop=True)
        if not is_unpatterned:
            is_gap = self._rng.random(count)[groups] < gap_chances(gaps, table, synthetic)
            values = values.where(~is_gap, None)
        return FAKE_VALUE_CHANGES[content], values


def _is_kept_lookup(screened: Screening, name: str, column: str) -> bool:
    return (name, column) in screened.kept and name not in screened.original.owned()

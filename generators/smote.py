"""Samples rows between a training row and one of its neighbours (Chawla et al. 2002)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from synthboard.generators.columns.levels import LevelColumn, Levels, RowGroups, as_columns
from synthboard.generators.columns.precision import interpolate
from synthboard.generators.setting_checks import require_at_least
from synthboard.tabular.encoding import encode
from synthboard.tabular.schema import Schema


@dataclass
class Smote:
    """SMOTE-NC as a generator: the classes of the target keep their shares."""

    neighbours: int = 5

    version: ClassVar[int] = 1
    imports: ClassVar[tuple[str, ...]] = ("synthboard.tabular.neighbours.search",)

    def __post_init__(self) -> None:
        require_at_least(self, neighbours=1)

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        from synthboard.tabular.neighbours.search import nearest

        self._columns = as_columns(data, schema)
        typed = data.astype(dict.fromkeys(schema.categorical, "category"))
        encoding, (encoded,) = encode([typed], schema)
        labels = (c.levels for c in self._columns if c.name == schema.target and not c.numeric)
        classes = RowGroups(next(labels, np.zeros(len(data), np.intp)))
        if classes.sizes.max() == 1:
            classes = RowGroups(np.zeros(len(data), np.intp))
        # A row that is alone in its class could only be copied, so no sample starts from it.
        shared = classes.sizes >= min(2, len(data))
        self._origins = np.sort(classes.members[shared.repeat(classes.sizes)])
        self._near = np.arange(len(data))[:, None].repeat(self.neighbours, axis=1)
        for rows in np.split(classes.members, classes.starts[1:]):
            if len(rows) > 1:
                part = encoded.take(rows)
                found = nearest(part, part, encoding, min(self.neighbours + 1, len(rows))).rows
                # The closest is the row itself, or its equal. A small class repeats the others.
                others = 1 + np.arange(self.neighbours) % (found.shape[1] - 1)
                self._near[rows] = rows[found[:, others]]

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        origins = self._origins[rng.integers(len(self._origins), size=rows)]
        near = rng.permuted(self._near[origins], axis=1)
        share = rng.random(rows)
        values = {}
        for column in self._columns:
            if column.numeric:
                start, end = column.levels[origins], column.levels[near[:, 0]]
                values[column.name] = interpolate(column, start, end, share)
            else:
                values[column.name] = _commonest(column, near)
        return pd.DataFrame(values)


def _commonest(column: LevelColumn, near: Levels) -> pd.Series:
    """Returns the neighbours' most frequent category. Their random order settles ties."""
    levels = column.levels[near.T]
    votes = np.array([(levels == candidate).sum(axis=0) for candidate in levels])
    return column.decode(levels[votes.argmax(axis=0), np.arange(len(near))])

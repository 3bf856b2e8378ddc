"""Joins the child rows of a relationship to their parents."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.tabular.dataset import Dataset, Relationship
from synthboard.tabular.encoding import Encoded, Floats, Ints, encode


@dataclass(frozen=True, eq=False)
class JoinedTables:
    # For each dataset, the child rows that have a parent, and the positions of those parents.
    tables: list[Encoded]
    parents: list[Ints]
    names: list[str]
    sizes: list[int]
    # True where the row is a parent's column and the column is a child's.
    pairs: NDArray[np.bool_]


def keys_of(dataset: Dataset, link: Relationship) -> tuple[pd.Series, pd.Series]:
    parent = dataset.tables[link.parent]
    return parent.frame[parent.primary_key], dataset.tables[link.child].frame[link.foreign_key]


def child_counts(dataset: Dataset, link: Relationship) -> Floats:
    primary, foreign = keys_of(dataset, link)
    return np.asarray(foreign.value_counts().reindex(primary, fill_value=0), np.float64)


def join(link: Relationship, *datasets: Dataset) -> JoinedTables:
    """Joins each dataset, encoded like the first. Of parents with one key, the first counts."""
    (parent, parent_tables), (child, child_tables) = (
        encode([d.tables[name].frame for d in datasets], datasets[0].tables[name].schema)
        for name in (link.parent, link.child)
    )
    tables, parents = [], []
    for dataset, parent_rows, child_rows in zip(datasets, parent_tables, child_tables, strict=True):
        primary, foreign = keys_of(dataset, link)
        keys = primary.reset_index(drop=True).dropna().drop_duplicates()
        positions = pd.Index(keys).get_indexer(foreign)
        parents.append(keys.index.to_numpy()[positions[positions >= 0]])
        parts = parent_rows.take(parents[-1]), child_rows.take(np.flatnonzero(positions >= 0))
        numbers = np.concatenate([part.numbers for part in parts])
        tables.append(Encoded(numbers, np.concatenate([part.codes for part in parts])))
    groups = [parent.numeric, child.numeric, parent.categorical, child.categorical]
    of_parent = np.repeat([True, False, True, False], [len(group) for group in groups])
    names = [name for group in groups for name in group]
    return JoinedTables(
        tables, parents, names, parent.sizes + child.sizes, np.outer(of_parent, ~of_parent)
    )

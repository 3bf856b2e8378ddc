"""Follows keys from a root table's rows, the entities, to the rows that belong to them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.tabular.dataset import Dataset, Relationship

Rows = NDArray[np.intp]


def parent_rows(dataset: Dataset, link: Relationship) -> Rows:
    """For each child row, its parent's position; −1 where it has none."""
    parent = dataset.tables[link.parent]
    keys = pd.Index(parent.frame[parent.primary_key])
    return np.asarray(keys.get_indexer(dataset.tables[link.child].frame[link.foreign_key]))


def owners_by_link(dataset: Dataset, name: str, known: dict[str, Rows]) -> dict[str, Rows]:
    """Per foreign key of a table, the entity that it leads each row to; −1 for none."""
    return {
        link.foreign_key: np.append(known[link.parent], -1)[parent_rows(dataset, link)]
        for link in dataset.relationships
        if link.child == name and link.parent in known
    }


def owners(dataset: Dataset) -> dict[str, Rows]:
    """For the root and each table below it, the root position that each row belongs to."""
    known = {dataset.root: np.arange(len(dataset))}
    for name in dataset.owned()[1:]:
        known[name] = np.max(list(owners_by_link(dataset, name, known).values()), axis=0)
    return known


def take_entities(dataset: Dataset, rows: NDArray[Any]) -> Dataset:
    """These root rows in this order, their descendants in the same order, and the lookups."""
    place = np.full(len(dataset) + 1, -1)
    place[rows] = np.arange(len(rows))
    tables = {dataset.root: dataset.main.take(rows)}
    for name, owner in owners(dataset).items():
        if name != dataset.root:
            kept = np.flatnonzero(place[owner] >= 0)
            ordered = kept[np.argsort(place[owner[kept]], kind="stable")]
            tables[name] = dataset.tables[name].take(ordered)
    return dataset.with_tables(tables)

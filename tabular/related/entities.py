"""Finds each row's entity: a row of the root table, or in a grouped table a person."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.tabular.dataset import Dataset, Relationship, TypedTable
from synthboard.tabular.encoding import Ints


def people_of(table: TypedTable) -> Ints:
    """Returns each row's person, numbered as they appear. A row without one is its own person."""
    if table.schema.group_by is None:
        return np.arange(len(table))
    codes = pd.factorize(table.frame[table.schema.group_by])[0]
    return np.asarray(pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0])


def entity_count(dataset: Dataset) -> int:
    return int(people_of(dataset.main).max(initial=-1)) + 1


def parent_rows(dataset: Dataset, link: Relationship) -> Ints:
    """Returns the position of each child row's parent, or −1 where it has none."""
    parent = dataset.tables[link.parent]
    keys = pd.Index(parent.frame[parent.primary_key])
    return np.asarray(keys.get_indexer(dataset.tables[link.child].frame[link.foreign_key]))


def owners_by_link(dataset: Dataset, name: str, known: dict[str, Ints]) -> dict[str, Ints]:
    """Returns, for each foreign key of a table, the entity that it leads each row to, or −1."""
    return {
        link.foreign_key: np.append(known[link.parent], -1)[parent_rows(dataset, link)]
        for link in dataset.relationships
        if link.child == name and link.parent in known
    }


def owners(dataset: Dataset) -> dict[str, Ints]:
    """Returns, for the root and each table below it, the entity that each row belongs to."""
    known = {dataset.root: people_of(dataset.main)}
    for name in dataset.owned()[1:]:
        known[name] = np.max(list(owners_by_link(dataset, name, known).values()), axis=0)
    return known


def take_entities(dataset: Dataset, entities: NDArray[Any]) -> Dataset:
    """Returns the rows of these entities in this order, and the lookup tables."""
    position = np.full(len(dataset) + 1, -1)
    position[entities] = np.arange(len(entities))
    tables = {}
    for name, owner in owners(dataset).items():
        if name == dataset.root and dataset.main.schema.group_by is None:
            rows = entities
        else:
            kept = np.flatnonzero(position[owner] >= 0)
            rows = kept[np.argsort(position[owner[kept]], kind="stable")]
        tables[name] = dataset.tables[name].take(rows)
    return dataset.with_tables(tables)

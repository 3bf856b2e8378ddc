"""Removes the values that fewer than five people have, before any generator sees the rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from synthboard.common.errors import InputError
from synthboard.generators.columns.extremes import clip_extremes
from synthboard.release.columns import ChangedDataset, column_title, has_role, without_columns
from synthboard.tabular.dataset import Dataset, Relationship, TypedTable
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.encoding import Ints
from synthboard.tabular.kinds.detection import MAX_WHOLE_CATEGORIES, mostly_distinct
from synthboard.tabular.people.counting import MIN_PEOPLE, OTHER, PeopleCounter
from synthboard.tabular.people.person_column import COMMON_SHARE
from synthboard.tabular.related.entities import owners, parent_rows, people_of

POOLED = f"Rare categories became {OTHER}"
MERGED = "Rare categories joined common ones"
BLANKED = "Rare codes became gaps"
PULLED_IN = "Extremes were pulled in"
RELINKED = "Rare links to lookups were drawn anew"


def without_rare_values(
    dataset: Dataset, rng: np.random.Generator, identifiers: Sequence[str] = ()
) -> ChangedDataset:
    """Returns the dataset with only categories and extremes that five people or more have.

    `identifiers` are the root table's columns of ids, names and e-mail addresses.
    """
    result, persons = ChangedDataset(dataset), _person_numbers(dataset.main, identifiers)
    for name, owner in owners(dataset).items():
        table, people = dataset.tables[name], PeopleCounter(np.append(persons, -1)[owner])
        frame, empty = table.frame.copy(deep=False), []
        lookups = {
            link.foreign_key: link
            for link in dataset.relationships
            if link.child == name and link.parent not in dataset.owned()
        }
        for column in [*table.schema.modelled().columns, *lookups]:
            if column in lookups:
                change, values = RELINKED, _redraw_rare_links(dataset, lookups[column], people, rng)
            elif column in table.schema.categorical:
                change, values = _without_rare_categories(table, column, people, rng)
            else:
                change, values = PULLED_IN, clip_extremes(frame[column], people)
            if column not in lookups and values.isna().all():
                _refuse_if_it_has_a_role(table, column, column_title(dataset, name, column))
                empty.append(column)
            elif not values.equals(frame[column]):
                frame[column] = values
                result.changes.setdefault(change, []).append(column_title(dataset, name, column))
        table = without_columns(replace(table, frame=frame), empty, "text")
        result.dataset = result.dataset.with_tables({name: table})
    return result


def _person_numbers(root: TypedTable, identifiers: Sequence[str]) -> Ints:
    """Numbers the entities so that those which may be the same person share a number.

    A table is not grouped for a few repeats, yet one patient's twenty visits must count once. So
    rows are joined by any id, and by being equal, wherever most rows differ in that.
    """
    entities = people_of(root)
    if root.schema.group_by is not None:
        return np.arange(entities.max(initial=-1) + 1)
    identities = [root.frame[name] for name in identifiers]
    if root.schema.modelled().columns:
        identities.append(pd.Series(row_hashes(root.modelled().frame)))
    links = sparse.coo_array((len(root), len(root)))
    for identity in identities:
        codes, values = pd.factorize(identity)
        if mostly_distinct(len(values), identity.count()):
            # A value that so many rows have stands for nobody, as 0 or `anonymous` does.
            rows_with_value = np.bincount(codes + 1)[codes + 1]
            rows = np.flatnonzero((codes >= 0) & (rows_with_value <= COMMON_SHARE * len(root)))
            firsts = pd.Series(rows).groupby(codes[rows]).transform("first")
            links += sparse.coo_array((np.ones(len(rows)), (rows, firsts)), links.shape)
    return np.asarray(sparse.csgraph.connected_components(links, directed=False)[1], np.intp)


def _refuse_if_it_has_a_role(table: TypedTable, column: str, title: str) -> None:
    if has_role(table, column):
        raise InputError(
            f"Too few people have a value in '{title}' for any to be released, yet it is the "
            "target or has another role. Change that."
        )


def _without_rare_categories(
    table: TypedTable, name: str, people: PeopleCounter, rng: np.random.Generator
) -> tuple[str, pd.Series]:
    """Returns a description of the change, and the changed column."""
    column = table.frame[name]
    labels, codes = column.cat.categories, column.cat.codes.to_numpy()
    is_rare = people.count(codes, len(labels)) < MIN_PEOPLE
    if not is_rare.any():
        return "", column
    common, is_text = labels[~is_rare], labels.inferred_type == "string"
    order = table.schema.orders.get(name)
    if order is None and not is_text and len(labels) <= MAX_WHOLE_CATEGORIES:
        order = list(labels)
    in_pool = np.append(is_rare, False)[codes] | (column == OTHER).to_numpy()
    new: list[object]
    if len(common) and order is not None:
        change, new = MERGED, _nearest_in_order(labels[is_rare], common, pd.Index(order))
    elif is_text and people.among(in_pool) >= MIN_PEOPLE:
        change, new = POOLED, [OTHER] * int(is_rare.sum())
    elif is_text and len(common):
        # So small a pool would itself point to its people.
        counts = np.bincount(codes[codes >= 0], minlength=len(labels))[~is_rare]
        change, new = MERGED, list(rng.choice(common, is_rare.sum(), p=counts / counts.sum()))
    else:
        change, new = BLANKED, [None] * int(is_rare.sum())
    return change, rename_categories(column, dict(zip(labels[is_rare], new, strict=True)))


def rename_categories(column: pd.Series, changes: dict[object, object]) -> pd.Series:
    """Returns the column with these labels replaced. Labels may merge, and None makes a gap."""
    labels = [changes.get(label, label) for label in column.cat.categories]
    new = pd.Index([label for label in labels if label is not None]).unique().sort_values()
    codes = np.append(new.get_indexer(pd.Index(labels, dtype=object)), -1)
    return pd.Series(pd.Categorical.from_codes(codes[column.cat.codes], new), name=column.name)


def _nearest_in_order(rare: pd.Index, common: pd.Index, order: pd.Index) -> list[object]:
    distances = np.abs(order.get_indexer(rare)[:, None] - order.get_indexer(common))
    return list(common[distances.argmin(axis=1)])


def _redraw_rare_links(
    dataset: Dataset, link: Relationship, people: PeopleCounter, rng: np.random.Generator
) -> pd.Series:
    """Redraws the links to rarely used rows of a lookup table, evenly among all such rows."""
    column, lookup = dataset.tables[link.child].frame[link.foreign_key], dataset.tables[link.parent]
    rows = parent_rows(dataset, link)
    is_rare = people.count(rows, len(lookup)) < MIN_PEOPLE
    moved: NDArray[np.bool_] = np.append(is_rare, False)[rows]
    if not moved.any():
        return column
    choices = np.flatnonzero(is_rare)
    if people.among(moved) < MIN_PEOPLE and not is_rare.all():
        choices = rows[(rows >= 0) & ~moved]
    result = column.copy()
    result[moved] = lookup.frame[lookup.primary_key].to_numpy()[rng.choice(choices, moved.sum())]
    return result

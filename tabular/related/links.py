"""Checks the keys of related tables: no cycles, no duplicates, no orphans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.dataset import Dataset, Relationship, TypedTable
from synthboard.tabular.encoding import Ints
from synthboard.tabular.kinds.columns import column_of
from synthboard.tabular.reading.cells import as_text, cells_of, excerpt
from synthboard.tabular.related.entities import owners_by_link, parent_rows


def reachable(start: set[str], edges: Sequence[tuple[str, str]]) -> set[str]:
    found = start | {to for origin, to in edges if origin in start}
    return found if found == start else reachable(found, edges)


def check_acyclic(links: Sequence[Relationship], frames: Mapping[str, pd.DataFrame]) -> None:
    try:
        _parents_first(list(frames), links)
    except CycleError as error:
        cycle = [link for link in links if {link.parent, link.child} <= set(error.args[1])]
        steps = ", ".join(
            f"{link.child}.{link.foreign_key} → {link.parent} ({len(frames[link.child]):,} rows)"
            for link in cycle
        )
        raise InputError(
            f"The foreign keys form a cycle: {steps}. Leave one of them out of "
            f"dataset.tables.{cycle[0].child}.foreign_keys, and declare its column an id."
        ) from error


def link_tables(
    tables: Mapping[str, TypedTable], links: Sequence[Relationship], root: str, drop_orphans: bool
) -> tuple[Dataset, list[str]]:
    """Builds the dataset, in which every key resolves and each row has one entity at most."""
    # The order of a config's entries is no reason to fit again.
    links = sorted(links, key=lambda link: (link.child, link.foreign_key))
    ordered = {name: tables[name] for name in _parents_first(sorted(tables), links)}
    dataset = _with_comparable_keys(Dataset(ordered, tuple(links), root))
    known: dict[str, Ints] = {}
    notes = []
    for name in dataset.tables:
        _check_primary_key(name, dataset.tables[name])
        if orphans := _orphans(dataset, name):
            if not drop_orphans:
                raise InputError(
                    f"{'. '.join(orphans)}. Correct the keys, or leave those rows out with "
                    "dataset.drop_orphans=true."
                )
            notes += [f"Left out, with any rows below them: {problem}." for problem in orphans]
            kept = np.flatnonzero(~np.any(list(orphans.values()), axis=0))
            dataset = dataset.with_tables({name: dataset.tables[name].take(kept)})
        if name in dataset.owned():
            known[name] = (
                np.arange(len(dataset)) if name == root else _owner_of(dataset, name, known)
            )
    return dataset, notes


def _parents_first(names: list[str], links: Sequence[Relationship]) -> list[str]:
    parents = {name: [link.parent for link in links if link.child == name] for name in names}
    return list(TopologicalSorter(parents).static_order())


def _with_comparable_keys(dataset: Dataset) -> Dataset:
    """Where one end of a link is text, makes both text, so that 7 finds "7"."""
    for link in dataset.relationships:
        ends = [
            (link.child, link.foreign_key),
            (link.parent, dataset.tables[link.parent].primary_key),
        ]
        numeric = [(n, key) for n, key in ends if dataset.tables[n].frame[key].dtype != object]
        if len(numeric) == 1:
            name, key = numeric[0]
            frame = dataset.tables[name].frame.copy(deep=False)
            frame[key] = column_of(as_text(cells_of(str(key), frame[key])))
            table = replace(dataset.tables[name], frame=frame)
            return _with_comparable_keys(dataset.with_tables({name: table}))
    return dataset


def _check_primary_key(name: str, table: TypedTable) -> None:
    if table.primary_key is None:
        return
    keys = table.frame[table.primary_key]
    remedy = f"Correct them, or choose another column as dataset.tables.{name}.primary_key."
    if empty := int(keys.isna().sum()):
        raise InputError(f"{name}.{keys.name} is empty in {empty:,} rows. {remedy}")
    if len(repeats := keys[keys.duplicated()]):
        raise InputError(
            f"{name}.{keys.name} has {len(repeats):,} duplicate keys, such as "
            f"{excerpt(repeats.iloc[0])}. {remedy}"
        )


def _orphans(dataset: Dataset, name: str) -> dict[str, Ints]:
    """Returns each problem in words, with a mask of the rows that have it."""
    frame = dataset.tables[name].frame
    links = [link for link in dataset.relationships if link.child == name]
    problems = {}
    for link in links:
        keys = frame[link.foreign_key]
        if (lost := (parent_rows(dataset, link) < 0) & keys.notna().to_numpy()).any():
            problem = (
                f"{name}.{link.foreign_key} has {lost.sum():,} keys that '{link.parent}' lacks, "
                f"such as {excerpt(keys[lost].iloc[0])}"
            )
            problems[problem] = lost
    # A key to a lookup may be empty, but a row with no key upwards is on neither side of a split.
    parent_keys = [link.foreign_key for link in links if link.parent in dataset.owned()]
    if parent_keys and (unowned := frame[parent_keys].isna().all(axis=1).to_numpy()).any():
        problems[f"{name}.{parent_keys[0]} is empty in {unowned.sum():,} rows"] = unowned
    return problems


def _owner_of(dataset: Dataset, name: str, known: dict[str, Ints]) -> Ints:
    by_link = owners_by_link(dataset, name, known)
    candidates = np.array(list(by_link.values()))
    owner: Ints = candidates.max(axis=0)
    if conflicts := int(((candidates >= 0) & (candidates != owner)).any(axis=0).sum()):
        raise InputError(
            f"{conflicts:,} rows of '{name}' belong to two rows of '{dataset.root}' through "
            f"{' and '.join(by_link)}, so no split can keep them apart. Leave one of those out of "
            f"dataset.tables.{name}.foreign_keys, or choose another dataset.root."
        )
    return owner

"""Keeps whatever the judge finds personal from reaching the generator."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.release.patterns import are_twins
from synthboard.release.places import Place, has_role, in_full, title, without_columns
from synthboard.release.rarity import relabelled
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.people.counting import MIN_PEOPLE, PeopleCounter
from synthboard.tabular.people.personal_data import Content, Judgement, PersonalDataJudge
from synthboard.tabular.related.entities import owners
from synthboard.tabular.schema import MODELLED_KINDS

# What a generator sees in place of a label. The release's own stand-ins are made afterwards.
MASK, MASKS = "(withheld {})", r"\(withheld \d+\)"


@dataclass
class Screened:
    # As it was read, and with its personal columns masked or set aside.
    original: Dataset
    dataset: Dataset
    kept: set[Place]
    # What each column that no generator sees holds.
    aside: dict[Place, Content] = field(default_factory=dict)
    # What each column with masked labels holds; None where only some labels are in doubt.
    masked: dict[Place, Content | None] = field(default_factory=dict)

    @property
    def identifiers(self) -> list[str]:
        """The root table's columns that may tell its people apart."""
        places = (place for place, content in self.aside.items() if content != "text")
        return [column for name, column in places if name == self.dataset.root]

    @property
    def notes(self) -> list[str]:
        was_modelled = [
            (name, column)
            for name, column in self.aside
            if self.original.tables[name].schema.columns[column] in MODELLED_KINDS
        ]
        guesses = {
            "Set aside, as they seem to name or describe people": was_modelled,
            "Modelled under stand-ins, as their labels may name people": [
                place for place, content in self.masked.items() if content
            ],
            "Some labels are withheld, as they may name people": [
                place for place, content in self.masked.items() if not content
            ],
        }
        notes = [
            f"{what}: {in_full([title(self.original, *place) for place in places])}."
            for what, places in guesses.items()
            if places
        ]
        if notes:
            notes[-1] += " If a column names nobody, add --keep COLUMN."
        return notes


def screen(
    dataset: Dataset, keep: Sequence[str], published: bool, rng: np.random.Generator
) -> Screened:
    result, judge = (
        Screened(dataset, dataset, _kept(dataset, keep)),
        PersonalDataJudge(dataset, published),
    )
    people = {name: PeopleCounter(owner) for name, owner in owners(dataset).items()}
    for name, table in dataset.tables.items():
        # A lookup is written as it is, so nothing of it may stay if its rows are real people.
        is_staff = name not in people and not published and judge.lists_people(name)
        for column in (c for c in table.schema.columns if (name, c) not in result.kept):
            found = judge.column(name, column)
            if table.schema.columns[column] not in MODELLED_KINDS:
                result.aside[name, column] = found.content or "text"
            elif is_staff or (found.content and not _stays(result, name, column, people.get(name))):
                table = _set_aside(table, column, title(dataset, name, column))
                result.aside[name, column] = found.content or "text"
            elif found.content or found.withheld:
                table = _masked(table, column, found, rng)
                result.masked[name, column] = found.content
        result.dataset = result.dataset.with_tables({name: table})
    return result


def _stays(screened: Screened, name: str, column: str, people: PeopleCounter | None) -> bool:
    """Whether a personal column is worth modelling: most of its rows have a common label.

    A manager's number adds nothing to the manager's name, and is filled in to match it.
    """
    if people is None:
        return False
    table = screened.original.tables[name]
    codes, labels = pd.factorize(table.frame[column])
    is_common = people.count(codes, len(labels)) >= MIN_PEOPLE
    earlier = (table.frame[other] for own, other in screened.masked if own == name)
    is_twin = any(are_twins(other, table.frame[column]) for other in earlier)
    repeats = is_common[codes[codes >= 0]].mean() >= 0.5
    return bool(repeats and (has_role(table, column) or not is_twin))


def _set_aside(table: TypedTable, column: str, shown: str) -> TypedTable:
    if has_role(table, column):
        raise InputError(
            f"'{shown}' seems to hold names or ids, which a release replaces, yet it is the target "
            f"or has another role. Change that or, if it names nobody, add --keep {shown}."
        )
    return without_columns(table, [column], "id")


def _masked(table: TypedTable, name: str, found: Judgement, rng: np.random.Generator) -> TypedTable:
    """The masks are numbered at random, so that they don't show the labels' alphabetical order."""
    column = table.frame[name].astype("category")
    labels = column.cat.categories
    hidden = labels[labels.isin(found.withheld)] if found.withheld else labels
    numbers = rng.permutation(len(hidden)) + 1
    changes: dict[object, object] = {label: str(label) for label in labels}
    changes |= dict(zip(hidden, map(MASK.format, numbers), strict=True))
    schema = table.schema
    orders = {
        own: [changes[label] for label in order if label in changes] if own == name else order
        for own, order in schema.orders.items()
    }
    schema = replace(schema, columns=schema.columns | {name: "categorical"}, orders=orders)
    frame = table.frame.copy(deep=False)
    frame[name] = relabelled(column, changes)
    forms = {own: form for own, form in table.formats.items() if own != name}
    return replace(table, frame=frame, schema=schema, formats=forms)


def _kept(dataset: Dataset, keep: Sequence[str]) -> set[Place]:
    places = {
        title(dataset, name, column): (name, column)
        for name, table in dataset.tables.items()
        for column in table.schema.columns
    }
    for shown in keep:
        if shown not in places:
            raise unknown_name("column to --keep:", shown, places)
        name, column = places[shown]
        kind = dataset.tables[name].schema.columns[column]
        if name in dataset.owned() and kind not in MODELLED_KINDS:
            raise InputError(
                f"--keep {shown}: it has kind {kind}, so no generator sees it. To keep its values, "
                "also declare it categorical under dataset.columns."
            )
    return {places[shown] for shown in keep}

"""Sets aside or masks the columns that seem personal, so that no generator sees their values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.release.columns import (
    ColumnKey,
    column_title,
    has_role,
    quoted_names,
    without_columns,
)
from synthboard.release.identifiers.repeats_and_gaps import determine_each_other
from synthboard.release.rare_values import rename_categories
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.people.counting import MIN_PEOPLE, PeopleCounter
from synthboard.tabular.people.personal_data import Content, Judgement, PersonalDataJudge
from synthboard.tabular.related.entities import owners
from synthboard.tabular.schema import MODELLED_KINDS

# What a generator sees in place of a label. The release's own stand-ins are made afterwards.
MASK_FORMAT, MASK_PATTERN = "(withheld {})", re.compile(r"\(withheld \d+\)")


@dataclass
class Screening:
    original: Dataset
    # The original, with its personal columns masked or set aside.
    dataset: Dataset
    # The columns that --keep names.
    kept: set[ColumnKey]
    # The columns that no generator sees, and what each of them holds.
    unmodelled: dict[ColumnKey, Content] = field(default_factory=dict)
    # The columns with masked labels, and what each holds; None if only some labels are in doubt.
    masked: dict[ColumnKey, Content | None] = field(default_factory=dict)

    @property
    def identifiers(self) -> list[str]:
        """The root table's columns that may tell its people apart."""
        keys = (key for key, content in self.unmodelled.items() if content != "text")
        return [column for name, column in keys if name == self.dataset.root]

    @property
    def notes(self) -> list[str]:
        was_modelled = [
            (name, column)
            for name, column in self.unmodelled
            if self.original.tables[name].schema.columns[column] in MODELLED_KINDS
        ]
        guesses = {
            "Set aside, as they seem to name or describe people": was_modelled,
            "Modelled under stand-ins, as their labels may name people": [
                key for key, content in self.masked.items() if content
            ],
            "Some labels are withheld, as they may name people": [
                key for key, content in self.masked.items() if not content
            ],
        }
        notes = [
            f"{guess}: {quoted_names([column_title(self.original, *key) for key in keys])}."
            for guess, keys in guesses.items()
            if keys
        ]
        if notes:
            notes[-1] += " If a column names nobody, add --keep COLUMN."
        return notes


def screen_columns(
    dataset: Dataset, keep: Sequence[str], published: bool, rng: np.random.Generator
) -> Screening:
    result = Screening(dataset, dataset, _kept_columns(dataset, keep))
    judge = PersonalDataJudge(dataset, published)
    for name, table in dataset.tables.items():
        # A lookup is written as it is, so nothing of it may stay if its rows are real people.
        lists_people = name not in dataset.owned() and not published and judge.lists_people(name)
        for column in table.schema.columns:
            if (name, column) in result.kept:
                continue
            judgement = judge.column(name, column)
            if table.schema.columns[column] not in MODELLED_KINDS:
                result.unmodelled[name, column] = judgement.content or "text"
            elif lists_people or (judgement.content and not _can_be_masked(result, name, column)):
                table = _set_aside(table, column, column_title(dataset, name, column))
                result.unmodelled[name, column] = judgement.content or "text"
            elif judgement.content or judgement.withheld:
                table = _mask_labels(table, column, judgement, rng)
                result.masked[name, column] = judgement.content
        result.dataset = result.dataset.with_tables({name: table})
    return result


def _can_be_masked(screened: Screening, name: str, column: str) -> bool:
    """Whether a personal column is worth modelling: most of its rows have a common label.

    A manager's number adds nothing to the manager's name, and is filled in to match it.
    """
    if name not in screened.original.owned():
        return False
    table, people = screened.original.tables[name], PeopleCounter(owners(screened.original)[name])
    codes, labels = pd.factorize(table.frame[column])
    is_common = people.count(codes, len(labels)) >= MIN_PEOPLE
    earlier = (table.frame[other] for owner, other in screened.masked if owner == name)
    is_redundant = any(determine_each_other(other, table.frame[column]) for other in earlier)
    mostly_common = is_common[codes[codes >= 0]].mean() >= 0.5
    return bool(mostly_common and (has_role(table, column) or not is_redundant))


def _set_aside(table: TypedTable, column: str, title: str) -> TypedTable:
    if has_role(table, column):
        raise InputError(
            f"'{title}' seems to hold names or ids, which a release replaces, yet it is the target "
            f"or has another role. Change that or, if it names nobody, add --keep {title}."
        )
    return without_columns(table, [column], "id")


def _mask_labels(
    table: TypedTable, name: str, judgement: Judgement, rng: np.random.Generator
) -> TypedTable:
    """The masks are numbered at random, so that they don't show the labels' alphabetical order."""
    column = table.frame[name].astype("category")
    labels = column.cat.categories
    hidden = labels[labels.isin(judgement.withheld)] if judgement.withheld else labels
    numbers = rng.permutation(len(hidden)) + 1
    changes: dict[object, object] = {label: str(label) for label in labels}
    changes |= dict(zip(hidden, map(MASK_FORMAT.format, numbers), strict=True))
    schema = table.schema
    orders = dict(schema.orders)
    if name in orders:
        orders[name] = [changes[label] for label in orders[name] if label in changes]
    schema = replace(schema, columns=schema.columns | {name: "categorical"}, orders=orders)
    frame = table.frame.copy(deep=False)
    frame[name] = rename_categories(column, changes)
    forms = {other: form for other, form in table.formats.items() if other != name}
    return replace(table, frame=frame, schema=schema, formats=forms)


def _kept_columns(dataset: Dataset, keep: Sequence[str]) -> set[ColumnKey]:
    keys = {
        column_title(dataset, name, column): (name, column)
        for name, table in dataset.tables.items()
        for column in table.schema.columns
    }
    for title in keep:
        if title not in keys:
            raise unknown_name("column to --keep:", title, keys)
        name, column = keys[title]
        kind = dataset.tables[name].schema.columns[column]
        if name in dataset.owned() and kind not in MODELLED_KINDS:
            raise InputError(
                f"--keep {title}: it has kind {kind}, so no generator sees it. To keep its values, "
                "also declare it categorical under dataset.columns."
            )
    return {keys[title] for title in keep}

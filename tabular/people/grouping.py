"""Makes people the entities of one table, as `dataset.group_by` asks."""

from dataclasses import replace

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.kinds.configured import columns_with_roles
from synthboard.tabular.kinds.names import listed
from synthboard.tabular.people.person_column import find_person_column
from synthboard.tabular.people.personal_text import personal_columns, set_aside
from synthboard.tabular.related.entities import people_of
from synthboard.tabular.schema import MODELLED_KINDS

TURN_OFF = "If its values are not people, set dataset.group_by=false."


def grouped(table: TypedTable, config: DatasetConfig) -> tuple[TypedTable, list[str]]:
    """Returns the table with its person column, whether named or detected, and notes."""
    name, notes = config.group_column, list[str]()
    if config.group_by is True:
        name, notes = _detect_column(table, config)
    if name is None:
        return table, notes
    if name in columns_with_roles(config):
        raise InputError(
            f"dataset.group_by makes '{name}' an id, so it can't also be the target or have "
            "another role. Choose another column for one of the two."
        )
    table = set_aside(table, [name], "id")
    table = replace(table, schema=replace(table.schema, group_by=name))
    if personal := personal_columns(table, people_of(table), config):
        table = set_aside(table, personal, "text")
        notes.append(
            f"Set aside as free text, since most values belong to one person: {listed(personal)}."
        )
    return table, notes


def shared_people_problem(train: TypedTable, holdout: TypedTable) -> str | None:
    """Returns a message if a holdout that a user supplies is not made of other people."""
    if (name := train.schema.group_by) is None:
        return None
    if name not in holdout.frame.columns:
        return (
            f"The training rows are grouped into people by '{name}', and the holdout lacks that "
            f"column. Add it, so that the attacks can count people. {TURN_OFF}"
        )
    people = pd.Series(holdout.frame[name].dropna().unique())
    if not (shared := int(people.astype(str).isin(train.frame[name].astype(str).unique()).sum())):
        return None
    return (
        f"{shared:,} of the holdout's {len(people):,} people, by '{name}', have training rows too. "
        "That would hide leaks. The holdout must be people whom the generator never saw; "
        f"`synthboard split` makes such a pair. {TURN_OFF}"
    )


def _detect_column(table: TypedTable, config: DatasetConfig) -> tuple[str | None, list[str]]:
    if (found := find_person_column(table, columns_with_roles(config))) is None:
        return None, []
    name = found.name
    why = f", within each of which {listed(found.constant)} never change" if found.constant else ""
    summary = f"'{name}' has {table.frame[name].nunique():,} values that repeat{why}."
    declared = config.columns.get(name) in MODELLED_KINDS
    if found.is_people and not declared:
        return name, [
            f"{summary} They were taken for people: the split keeps each one's rows together, and "
            f"the column is set aside as an id. {TURN_OFF}"
        ]
    if declared and not found.is_people:
        return None, []
    decision = f"It is declared {config.columns[name]}" if declared else "It was taken for a lookup"
    return None, [f"{summary} {decision}. If its values are people, set dataset.group_by to it."]

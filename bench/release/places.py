"""Naming a dataset's columns, and setting them aside."""

from dataclasses import replace

from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.people.personal_text import set_aside
from synthboard.tabular.schema import Kind, constrained_columns

# A table's name and a column's.
Place = tuple[str, str]


def title(dataset: Dataset, table: str, column: str) -> str:
    return f"{table}.{column}" if dataset.is_related else column


def in_full(columns: list[str]) -> str:
    """However many: a guess that is not shown can't be overruled."""
    return ", ".join(f"'{column}'" for column in columns)


def has_role(table: TypedTable, column: str) -> bool:
    """Whether generators rely on the column being modelled."""
    schema = table.schema
    constrained = [name for spec in schema.constraints for name in constrained_columns(spec)]
    return column in (schema.target, *schema.public, *constrained)


def without_columns(table: TypedTable, names: list[str], kind: Kind) -> TypedTable:
    """With these columns no longer modelled. They lose the roles that only metrics read."""
    schema = replace(
        table.schema,
        keys=tuple(name for name in table.schema.keys if name not in names),
        sensitive=tuple(name for name in table.schema.sensitive if name not in names),
        key_pairs=tuple(pair for pair in table.schema.key_pairs if set(pair).isdisjoint(names)),
    )
    return set_aside(replace(table, schema=schema), names, kind)

"""Names the columns of a dataset, records changes to them, and hides them from the generator."""

from dataclasses import dataclass, field, replace

from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.people.personal_text import set_aside
from synthboard.tabular.rules.expression import names_in
from synthboard.tabular.schema import Kind, constrained_columns

# The name of a table, and the name of one of its columns.
ColumnKey = tuple[str, str]


@dataclass
class ChangedDataset:
    dataset: Dataset
    # For each kind of change, as the sheet words it, the titles of the columns that it affected.
    changes: dict[str, list[str]] = field(default_factory=dict)


def column_title(dataset: Dataset, table: str, column: str) -> str:
    return f"{table}.{column}" if dataset.is_related else column


def quoted_names(columns: list[str]) -> str:
    """Lists every name, however many, since a user can't overrule a guess that is not shown."""
    return ", ".join(f"'{column}'" for column in columns)


def has_role(table: TypedTable, column: str) -> bool:
    """Whether the column is the target, has public values or is in a declared rule."""
    schema = table.schema
    constrained = [name for spec in schema.constraints for name in constrained_columns(spec)]
    constrained += [name for text in schema.rules.get("add", []) for name in names_in(text)]
    return column in (schema.target, *schema.public, *constrained)


def without_columns(table: TypedTable, names: list[str], kind: Kind) -> TypedTable:
    """Returns the table with these columns no longer modelled, nor used by any metric."""
    schema = replace(
        table.schema,
        keys=tuple(name for name in table.schema.keys if name not in names),
        sensitive=tuple(name for name in table.schema.sensitive if name not in names),
        key_pairs=tuple(pair for pair in table.schema.key_pairs if set(pair).isdisjoint(names)),
    )
    return set_aside(replace(table, schema=schema), names, kind)

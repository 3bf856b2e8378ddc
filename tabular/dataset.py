"""Typed tables, alone or linked by keys.

A typed frame has a fresh RangeIndex, text column names and these dtypes:

| kind        | dtype                                                                         |
|-------------|-------------------------------------------------------------------------------|
| numerical   | int64; Int64 for whole numbers with gaps; else float64                        |
| datetime    | datetime64[us], naive or UTC                                                  |
| categorical | category, holding just the values present, sorted; all str, int, float or bool |
| id, text    | as read                                                                       |

Times of day, durations and months are numerical. The table's `formats` say what they count.
"""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.schema import Schema

ONLY_TABLE = "table"


@dataclass(frozen=True, eq=False)
class TypedTable:
    frame: pd.DataFrame
    schema: Schema
    primary_key: str | None = None
    # The format of each column for which reading decided something.
    formats: dict[str, ColumnFormat] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    def modelled(self) -> "TypedTable":
        """Returns the table without its id and text columns."""
        return self.select_columns(self.schema.modelled().columns)

    def select_columns(self, names: Collection[str]) -> "TypedTable":
        schema = self.schema.select_columns(names)
        key = self.primary_key if self.primary_key in schema.columns else None
        return TypedTable(self.frame[list(schema.columns)], schema, key, self.formats)

    def declared_kind(self, name: str) -> str:
        """Returns the column's kind as a user would declare it, such as `time`."""
        return self.formats.get(name, ColumnFormat()).counted or self.schema.columns[name]

    def description(self) -> dict[str, Any]:
        """Returns everything but the rows, in types that JSON can hold."""
        formats = {name: asdict(each) for name, each in self.formats.items()}
        return {"schema": self.schema.to_dict(), "primary_key": self.primary_key, "forms": formats}

    @classmethod
    def from_description(cls, frame: pd.DataFrame, saved: Mapping[str, Any]) -> Self:
        formats = {name: ColumnFormat(**each) for name, each in saved.get("forms", {}).items()}
        return cls(frame, Schema.from_dict(saved["schema"]), saved["primary_key"], formats)

    def take(self, rows: NDArray[Any]) -> Self:
        """Returns the rows at these positions, without the categories that only other rows have."""
        frame = self.frame.iloc[rows].reset_index(drop=True)
        for name in frame.select_dtypes("category"):
            frame[name] = _without_unused(frame[name].array)
        return replace(self, frame=frame)


@dataclass(frozen=True)
class Relationship:
    """`child[foreign_key]` refers to the parent's primary key. Both columns have kind `id`."""

    parent: str
    child: str
    foreign_key: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """Named tables, parents before children. One table is the usual case."""

    tables: dict[str, TypedTable]
    relationships: tuple[Relationship, ...] = ()
    # The table whose rows are the entities that a split keeps apart.
    root: str = ONLY_TABLE

    @classmethod
    def of(cls, table: TypedTable) -> Self:
        return cls({ONLY_TABLE: table})

    def __len__(self) -> int:
        return len(self.main)

    @property
    def main(self) -> TypedTable:
        return self.tables[self.root]

    @property
    def is_related(self) -> bool:
        return len(self.tables) > 1

    def owned(self) -> list[str]:
        """Lists the root and its descendants. The other tables are lookups, which are not split."""
        names = [self.root]
        for name in self.tables:
            if any(link.child == name and link.parent in names for link in self.relationships):
                names.append(name)
        return names

    def key_columns(self, name: str) -> list[str]:
        """Lists the columns that link this table to others."""
        table = self.tables[name]
        keys = {link.foreign_key for link in self.relationships if link.child == name}
        return [column for column in table.schema.columns if column in {*keys, table.primary_key}]

    def with_tables(self, tables: Mapping[str, TypedTable]) -> Self:
        return replace(self, tables={**self.tables, **tables})

    def for_generator(self) -> Self:
        """Keeps the modelled and key columns, and drops the roles that only metrics read."""
        tables = {}
        for name, table in self.tables.items():
            seen = table.select_columns([*table.schema.modelled().columns, *self.key_columns(name)])
            # An order may list categories that only held-out rows have.
            orders = {
                column: [value for value in order if value in seen.frame[column].cat.categories]
                for column, order in seen.schema.orders.items()
            }
            tables[name] = replace(seen, schema=replace(seen.schema.for_generator(), orders=orders))
        return self.with_tables(tables)


@dataclass(frozen=True, eq=False)
class Split:
    train: Dataset
    holdout: Dataset | None = None
    # Real rows that neither of the others has.
    fresh: Dataset | None = None


@dataclass(frozen=True, eq=False)
class DatasetSource:
    """A dataset as loaded from its config."""

    dataset: Dataset
    # The publisher's own test rows, which only the published split uses.
    published_holdout: Dataset | None = None
    # Notes for the user on what was inferred or set aside.
    notes: list[str] = field(default_factory=list)
    # How many of the first rows the published split leaves out.
    published_skip_rows: int = 0


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns a copy with categories as ordinary values, as generators receive a table."""
    result = frame.copy()
    for name in frame.select_dtypes("category"):
        column = frame[name]
        result[name] = column.astype(object if column.hasnans else column.cat.categories.dtype)
    return result


def _without_unused(values: pd.Categorical) -> pd.Categorical:
    # Counts, where `remove_unused_categories` sorts: several times faster on long tables.
    used = np.bincount(values.codes.astype(np.intp) + 1, minlength=len(values.categories) + 1)[1:]
    return values if used.all() else values.set_categories(values.categories[used > 0])

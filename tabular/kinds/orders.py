"""Finds the order of a column's categories, from the config or from pandas' ordered dtype."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.reading.cells import excerpt
from synthboard.tabular.reading.notation import Notation


def with_orders(
    table: TypedTable, raw: pd.DataFrame, declared: Mapping[str, Sequence[Any]], notation: Notation
) -> TypedTable:
    """Records the orders in the schema. An order that is declared empty is the sorted one."""
    orders = {}
    for name in table.schema.categorical:
        present = table.frame[name].cat.categories.tolist()
        is_ordered = getattr(raw[name].dtype, "ordered", False)
        if name not in declared and not is_ordered:
            continue
        default = raw[name].cat.categories if is_ordered else present
        given = pd.Series(declared.get(name) or default, name=name)
        alone = replace(table, schema=type(table.schema)({name: "categorical"}))
        typed = conform(given.to_frame(), alone, notation).frame[name]
        orders[name] = typed.dropna().drop_duplicates().tolist()
        if unlisted := set(present) - set(orders[name]):
            raise InputError(
                f"Column '{name}' has the value {excerpt(min(unlisted))}, which its order lacks. "
                "List every value under dataset.orders, or under `range_values` in the metadata."
            )
    return replace(table, schema=replace(table.schema, orders=orders))

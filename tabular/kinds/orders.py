"""The order of a column's categories, from the config or from pandas' ordered dtype."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.reading.cells import shown
from synthboard.tabular.reading.notation import Spelling


def with_orders(
    table: TypedTable, raw: pd.DataFrame, declared: Mapping[str, Sequence[Any]], spelling: Spelling
) -> TypedTable:
    """An empty declared order is the sorted one."""
    orders = {}
    for name in table.schema.categorical:
        present = table.frame[name].cat.categories.tolist()
        own = raw[name].cat.categories if getattr(raw[name].dtype, "ordered", False) else None
        if name not in declared and own is None:
            continue
        given = pd.Series(declared.get(name) or (present if own is None else own), name=name)
        alone = replace(table, schema=type(table.schema)({name: "categorical"}))
        typed = conform(given.to_frame(), alone, spelling).frame[name]
        orders[name] = typed.dropna().drop_duplicates().tolist()
        for value in sorted(set(present) - set(orders[name])):
            raise InputError(
                f"Column '{name}' has the value {shown(value)}, which its order lacks. List every "
                "value under dataset.orders, or under `range_values` in the metadata."
            )
    return replace(table, schema=replace(table.schema, orders=orders))

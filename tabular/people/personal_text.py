"""Finds free text that passes for categories, since each person or entity repeats their own."""

from dataclasses import replace

import pandas as pd

from synthboard.tabular.config import TableConfig
from synthboard.tabular.dataset import Dataset, TypedTable, plain_frame
from synthboard.tabular.encoding import Ints
from synthboard.tabular.kinds.configured import columns_with_roles
from synthboard.tabular.kinds.detection import mostly_distinct
from synthboard.tabular.kinds.names import listed
from synthboard.tabular.related.entities import owners
from synthboard.tabular.schema import Kind


def without_personal_text(
    dataset: Dataset, configs: dict[str, TableConfig]
) -> tuple[Dataset, list[str]]:
    """Sets aside text, such as an address on a customer's invoices, that one entity repeats."""
    notes = []
    for name, owner in list(owners(dataset).items())[1:]:
        if personal := personal_columns(dataset.tables[name], owner, configs[name]):
            dataset = dataset.with_tables({name: set_aside(dataset.tables[name], personal, "text")})
            notes.append(
                f"{name}: Set aside as free text, since most values belong to one row of "
                f"'{dataset.root}': {listed(personal)}."
            )
    return dataset, notes


def personal_columns(table: TypedTable, owner: Ints, config: TableConfig) -> list[str]:
    declared = {*config.columns, *columns_with_roles(config)}
    inferred = [name for name in table.schema.categorical if name not in declared]
    return [name for name in inferred if _is_personal(table.frame[name], owner)]


def set_aside(table: TypedTable, names: list[str], kind: Kind) -> TypedTable:
    frame = table.frame.copy(deep=False)
    for name, column in plain_frame(frame[names]).items():
        frame[name] = column.where(column.notna(), None) if column.dtype == object else column
    orders = {name: order for name, order in table.schema.orders.items() if name not in names}
    kinds = table.schema.columns | dict.fromkeys(names, kind)
    return replace(table, frame=frame, schema=replace(table.schema, columns=kinds, orders=orders))


def _is_personal(column: pd.Series, owner: Ints) -> bool:
    values, codes = column.cat.categories, column.cat.codes.to_numpy()
    if values.inferred_type != "string":
        return False
    pairs = pd.unique((owner * len(values) + codes)[codes >= 0])
    return mostly_distinct(len(values), len(pairs))

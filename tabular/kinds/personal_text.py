"""Finds free text in child tables, where each entity repeats its own."""

from dataclasses import replace

import pandas as pd

from synthboard.tabular.config import TableConfig
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.kinds.configured import columns_with_roles
from synthboard.tabular.kinds.detection import mostly_distinct
from synthboard.tabular.kinds.names import listed
from synthboard.tabular.related.entities import Rows, owners
from synthboard.tabular.schema import Kind


def without_personal_text(
    dataset: Dataset, configs: dict[str, TableConfig]
) -> tuple[Dataset, list[str]]:
    """An address repeats on a customer's invoices, yet is no category. So entities count."""
    notes = []
    for name, owner in list(owners(dataset).items())[1:]:
        table, own = dataset.tables[name], configs[name]
        settled = {*own.columns, *columns_with_roles(own)}
        inferred = [column for column in table.schema.categorical if column not in settled]
        if personal := [column for column in inferred if _is_personal(table.frame[column], owner)]:
            frame = table.frame.copy(deep=False)
            frame[personal] = frame[personal].astype(object).where(frame[personal].notna(), None)
            kinds: dict[str, Kind] = {**table.schema.columns, **dict.fromkeys(personal, "text")}
            table = replace(table, frame=frame, schema=replace(table.schema, columns=kinds))
            dataset = dataset.with_tables({name: table})
            notes.append(
                f"{name}: Set aside as free text, since most values belong to one row of "
                f"'{dataset.root}': {listed(personal)}."
            )
    return dataset, notes


def _is_personal(column: pd.Series, owner: Rows) -> bool:
    values, codes = column.cat.categories, column.cat.codes.to_numpy()
    pairs = pd.unique((owner * len(values) + codes)[codes >= 0])
    return values.inferred_type == "string" and mostly_distinct(len(values), len(pairs))

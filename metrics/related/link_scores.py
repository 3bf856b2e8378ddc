"""Combines the results for each relationship into one measurement."""

from collections.abc import Callable

import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable
from synthboard.metrics.tables import NOT_RELATED, RelatedDatasets, Tables
from synthboard.tabular.dataset import Relationship


def related_datasets(tables: Tables) -> RelatedDatasets:
    if tables.linked is None:
        raise NotApplicable(NOT_RELATED)
    return tables.linked


def mean_over_links(
    tables: Tables,
    measure: Callable[[RelatedDatasets, Relationship], pd.DataFrame],
    needs: str = "a relationship",
) -> Measurement:
    linked = related_datasets(tables)
    owned = linked.train.owned()
    parts = {
        (link.parent, link.child, link.foreign_key): measure(linked, link)
        for link in linked.train.relationships
        if link.child in owned and len(linked.train.tables[link.parent])
    }
    parts = {link: part for link, part in parts.items() if len(part)}
    if not parts:
        raise NotApplicable(f"needs {needs}")
    names = ["parent", "child", "foreign_key"]
    return mean_score(
        pd.concat(parts, names=names).reset_index(names).reset_index(drop=True), needs
    )


def mean_score(details: pd.DataFrame, needs: str) -> Measurement:
    if details.empty:
        raise NotApplicable(f"needs {needs}")
    value = float(details["value"].mean(skipna=False))
    return Measurement(value, value, details.assign(score=details["value"]))

"""Which datasets are variants of one another: the same data, split or read in other ways."""

from collections.abc import Iterable, Mapping
from typing import Any

from synthboard.common.labels import Label
from synthboard.store.records import Cell

# The settings that say where the rows come from. Another value is other data, and no variant.
SOURCE = ("path", "sheet", "embedded", "openml_id")
# A shared study has no paths, so it states a family that its labels don't tell.
FAMILY_KEY = "family"


def families(cells: Iterable[Cell]) -> dict[str, Label]:
    """Each dataset's label → its family's name. One name or one source makes a family."""
    signs: dict[str, set[object]] = {}
    names: dict[str, Label] = {}
    for cell in {(cell.dataset, cell.has_rows): cell for cell in cells}.values():
        config = cell.config.dataset
        name = Label(config[FAMILY_KEY]) if FAMILY_KEY in config else family_name(cell.dataset)
        names[cell.dataset] = name
        signs.setdefault(cell.dataset, set()).update(filter(None, (name, _source(config))))
    groups: list[set[object]] = []
    for own in signs.values():
        joined = own.union(*(group for group in groups if group & own))
        groups = [group for group in groups if not group & own] + [joined]
    return {
        label: min(name for name in names.values() if name in group)
        for group in groups
        for label in signs
        if signs[label] <= group
    }


def family_name(label: Label) -> Label:
    """The label without the overrides that only vary the data."""
    return label.keeping(lambda key: key.rpartition(".")[2] in SOURCE)


def _source(config: Mapping[str, Any]) -> tuple[object, ...]:
    tables = (config, *config.get("tables", {}).values())
    return tuple((key, table[key]) for table in tables for key in SOURCE if table.get(key))

"""Describes a dataset as it was read, in the YAML that reads it again."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from synthboard.tabular.config import DatasetConfig, TableConfig, escape_interpolation
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.loading import load
from synthboard.tabular.related.entities import owners
from synthboard.tabular.rules.finding import check_declared_rules, find_rules


def describe(config: DatasetConfig) -> str:
    """Lists every column's kind, for the user to edit. The notes come first, as comments."""
    source = load(config)
    dataset = source.dataset
    if dataset.is_related:
        tables = {name: _table_config(dataset, name, config) for name in dataset.tables}
        config = replace(config, tables=tables, root=dataset.root, columns={})
        size = f"{len(tables)} tables, {len(dataset):,} rows in {dataset.root}"
    else:
        people = dataset.main.schema.group_by or config.group_by
        config = replace(config, group_by=people, **_inferred_settings(dataset.main, config))
        size = f"{len(dataset):,} rows, {len(config.columns)} columns"
    title = f"{Path(config.path).name}: {size}" if config.path else size
    comments = [f"Data from {title}", *source.notes]
    comments += _rule_comments(dataset)
    comments.append(
        "Kinds: numerical, categorical, ordinal, datetime, time, duration, month; id and text are "
        "not modelled."
    )
    settings = _non_default(asdict(config), asdict(DatasetConfig()))
    for name, table in settings.get("tables", {}).items():
        settings["tables"][name] = _non_default(table, asdict(TableConfig()))
    if "target" not in settings:
        comments.append("For utility scores, add `target:` and the column to predict.")
    body = OmegaConf.to_yaml(OmegaConf.create(escape_interpolation(settings)))
    return "".join(f"# {_one_line(comment)}\n" for comment in comments) + body


def _rule_comments(dataset: Dataset) -> list[str]:
    lines = []
    for name, people in owners(dataset).items():
        table = dataset.tables[name]
        check_declared_rules(table)
        place = f"in {name}: " if dataset.is_related else ""
        lines += [f"  {place}{rule.text}" for rule in find_rules(table.frame, table.schema, people)]
    heading = "The rows obey these rules, which `rules: {add: [...], remove: [...]}` can change:"
    return [heading, *lines] if lines else []


def _table_config(dataset: Dataset, name: str, config: DatasetConfig) -> TableConfig:
    table = dataset.tables[name]
    links = {link.foreign_key: link.parent for link in dataset.relationships if link.child == name}
    own = config.tables.get(name, TableConfig())
    own = replace(own, primary_key=table.primary_key, unique=list(table.schema.unique))
    return replace(own, foreign_keys=links, **_inferred_settings(table, own))


def _inferred_settings(table: TypedTable, config: TableConfig) -> dict[str, Any]:
    codes = {name: each.missing for name, each in table.formats.items() if each.missing}
    return {
        "columns": {name: table.declared_kind(name) for name in table.schema.columns},
        "orders": table.schema.orders,
        "missing_codes": config.missing_codes | codes,
    }


def _non_default(settings: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value != defaults[name]}


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)

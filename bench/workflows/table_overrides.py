"""The table that overrides choose: `table=NAME` or `table=[A,B]`, and `table.KEY=VALUE`.

These configs are not composed by Hydra, which would take a caption's `${` for an interpolation, and
can't put a list of metrics in the place of a mapping.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.types import Override
from omegaconf._utils import get_yaml_loader

from synthboard.common.errors import InputError, unknown_name
from synthboard.config.composer import Composer
from synthboard.config.sources import options
from synthboard.leaderboard.names import NamingChoices
from synthboard.tables.spec import DEFAULT_CONFIG, STYLE_KEYS, TableSpec

Config = dict[str, Any]


@dataclass(frozen=True)
class ChosenTable:
    spec: TableSpec
    # The configs that `table=` named: none for `table=null`, and None where it was not given.
    configs: list[str] | None

    def naming(self, stored: NamingChoices) -> NamingChoices:
        """The names to print: the table's, then the study's, then the table's defaults."""
        below = NamingChoices() if self.configs == [] else stored
        return self.spec.naming.over(below).over(NamingChoices(self.spec.default_names))

    def naming_to_keep(self, stored: NamingChoices) -> NamingChoices:
        """The names to store: `table=NAME` replaces them, and single keys change them."""
        return self.naming(stored if self.configs is None else NamingChoices())


def chosen_table(
    composer: Composer,
    overrides: Sequence[str],
    metrics: Sequence[str] = (),
    keys: Mapping[str, Any] | None = None,
) -> ChosenTable:
    """Reads the tables that the overrides name, of which later ones prevail.

    `metrics` are those of `--metric`, and `keys` are the keywords of a Python call.
    """
    names, changes = None, []
    for override in composer.parse(overrides):
        if override.key_or_group != "table":
            changes.append(_change(override))
        elif override.is_delete() or (value := override.value()) is None:
            names = []
        elif isinstance(value, dict):
            raise InputError("table= takes a config's name. Set a key as table.KEY=VALUE.")
        else:
            names = [str(name) for name in (value if isinstance(value, list) else [value])]
    paths = options("table", composer.folders)
    files = [layer for name in names or () for layer in _layers(name, paths)]
    config = reduce(
        _overlaid, [*files, *changes, dict(keys or {})], {} if names else DEFAULT_CONFIG
    )
    return ChosenTable(TableSpec.from_config(", ".join(names or ()), config, metrics), names)


def _layers(name: str, paths: Mapping[str, Path], within: tuple[str, ...] = ()) -> list[Config]:
    """A table's configs: those in its `defaults`, then its own unless `_self_` places it."""
    if name not in paths:
        raise unknown_name("table", name, paths)
    if name in within:
        raise InputError(f"{paths[name]} is among its own defaults.")
    try:
        with paths[name].open("rb") as file:
            # This loader refuses a key that is given twice.
            own = yaml.load(file, get_yaml_loader()) or {}
    except yaml.YAMLError as error:
        raise InputError(str(error)) from None
    if not isinstance(own, dict):
        raise InputError(f"{paths[name]} must hold lines of `key: value`.")
    defaults = own.pop("defaults", None) or []
    if not isinstance(defaults, list):
        raise InputError(f"{paths[name]}: defaults is a list of tables, as in [tabsyn].")
    return [
        layer
        for each in dict.fromkeys([*map(str, defaults), "_self_"])
        for layer in ([own] if each == "_self_" else _layers(each, paths, (*within, name)))
    ]


def _change(override: Override) -> Config:
    """`table.metrics.dcr.name=DCR` as nested keys. A label may have dots of its own."""
    key, _, rest = override.key_or_group.removeprefix("table.").partition(".")
    inner = rest.split(".") if key == "metrics" else [rest]
    value: Any = override.value()
    if override.is_delete():
        value = False if key == "metrics" and rest and not inner[1:] else None
    for part in reversed(list(filter(None, inner))):
        value = {part: value}
    return {key: value}


def _overlaid(before: Config, layer: Config) -> Config:
    """Lays one config over another. A list of metrics chooses among the earlier ones, and a style
    at the top applies to them all.
    """
    restyled = layer.keys() & set(STYLE_KEYS)
    metrics = {
        name: {k: v for k, v in own.items() if k not in restyled} if isinstance(own, dict) else own
        for name, own in before.get("metrics", {}).items()
    }
    given = layer.get("metrics", {})
    if isinstance(given, dict):
        # A name alone is short for {name: …}.
        named = {n: {"name": own} if isinstance(own, str) else own for n, own in given.items()}
        metrics = _merged(metrics, {n: {} if own is None else own for n, own in named.items()})
    else:
        listed = given if isinstance(given, list | tuple | None) else [given]
        if not all(isinstance(name, str) for name in listed or ()):
            raise InputError("A table's metrics are a list of ids, or lines of `id: {name: …}`.")
        metrics = {name: metrics.get(name) or {} for name in listed or ()}
    return _merged(before, layer) | {"metrics": metrics}


def _merged(before: Config, after: Config) -> Config:
    """Mappings merge key by key, and anything else is replaced."""
    return before | {
        key: _merged(before[key], value)
        if isinstance(value, dict) and isinstance(before.get(key), dict)
        else value
        for key, value in after.items()
    }

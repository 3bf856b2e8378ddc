"""Identifies the packaged generators, metrics and stages by name and version, not by source."""

import pkgutil
from collections.abc import Mapping
from types import ModuleType
from typing import Any

VERSIONED_PARTS = ("synthboard.generators.", "synthboard.metrics.")
# Our code that shapes samples, beside the generators themselves. Raise a stage's version when it
# gives other samples than before. Its cells are then refitted.
STAGE_VERSIONS = {
    # The seeds and rows that every generator gets, and the typing of its output.
    "fitting": 1,
    # A generator of single tables, on related tables.
    "lifting": 1,
    # `generator.keep_rules`: finding the rules, and repairing rows.
    "keeping rules": 1,
    "filtering": 1,
    "early stopping": 1,
    "tuning": 1,
}


def is_packaged(import_path: str) -> bool:
    return import_path.startswith("synthboard.")


def versioned_members(import_path: str) -> dict[str, Any]:
    """Returns by import path the packaged generator or metric named, or all in a named module."""
    if not import_path.startswith(VERSIONED_PARTS):
        return {}
    try:
        found = pkgutil.resolve_name(import_path)
    except (ImportError, AttributeError):
        return {}
    members = {import_path: found}
    if isinstance(found, ModuleType):
        members = {f"{import_path}.{name}": member for name, member in vars(found).items()}
    return {
        path: member
        for path, member in members.items()
        if isinstance(getattr(member, "version", None), int)
    }


def shorten_own_paths(config: Any) -> Any:
    """Cuts each packaged import path to its last name, so that moving a class refits nothing."""
    if isinstance(config, Mapping):
        return {key: shorten_own_paths(value) for key, value in config.items()}
    if isinstance(config, list):
        return [shorten_own_paths(item) for item in config]
    if isinstance(config, str) and is_packaged(config):
        return config.rpartition(".")[2]
    return config

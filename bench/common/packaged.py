"""Our generators, metrics and stages, which count by name and version, never by their text."""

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
    "filtering": 1,
    "early stopping": 1,
    "tuning": 1,
}


def is_ours(import_path: str) -> bool:
    return import_path.startswith("synthboard.")


def versioned(import_path: str) -> dict[str, Any]:
    """By import path: the packaged generator or metric that is named, or all those of a module."""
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


def without_our_modules(config: Any) -> Any:
    """With each import path of ours cut to its last name, so that moving a class changes no key."""
    if isinstance(config, Mapping):
        return {key: without_our_modules(value) for key, value in config.items()}
    if isinstance(config, list):
        return [without_our_modules(item) for item in config]
    if isinstance(config, str) and is_ours(config):
        return config.rpartition(".")[2]
    return config

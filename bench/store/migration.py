"""Converts the records of earlier study formats as they are read. The files stay as they are."""

import re
from dataclasses import fields
from typing import Any

from synthboard.common.errors import WITHHELD
from synthboard.common.labels import Label
from synthboard.common.packaged import is_packaged
from synthboard.generators.details import checked_details
from synthboard.store.records import CellConfig, FitDetails, as_record

ERROR_TYPE = re.compile(r"\b[A-Z]\w*(?:Error|Exception|Exit)(?=: )")
DEATH = re.compile(r"(While scoring: )?The process (exited with|was ended by) .*")
FORMAT_1_CODE = "format 1"
RENAMED_FIELDS = {
    "brought": "imported",
    "ingredients": "dependencies",
    "recipe": "portable_key",
    "generator_recipe": "generator_portable_key",
}


def current_cell(saved: dict[str, Any]) -> dict[str, Any]:
    if isinstance(saved["dataset"], dict):
        return saved
    convert = _from_format_2 if "ingredients" in saved else _from_format_1
    return _with_typed_fields(convert(saved))


def current_generation(saved: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 kept a generator's own text among its details."""
    details = checked_details(saved["details"])[0]
    return _renamed(saved) | {"details": _fields_of(FitDetails, details)}


def current_label(saved: str | dict[str, Any]) -> Label:
    """Formats 1 and 2 stored only a label's text."""
    return Label.parse(saved) if isinstance(saved, str) else Label(**saved)


def class_dependency(target: str) -> str:
    """The name under which a cell records the state of a class's code."""
    return f"the code or libraries of {target}"


def _with_typed_fields(saved: dict[str, Any]) -> dict[str, Any]:
    config, renamed_from = saved["config"], saved.get("renamed_from", {})
    new_keys = {
        "weighting_name": Label.parse(config["weighting_name"]),
        "tune_trials": config["tune"]["trials"],
    }
    typed = {
        "dataset": Label.parse(saved["dataset"]),
        "generator": Label.parse(saved["generator"]),
        "renamed_from": {field: Label.parse(text) for field, text in renamed_from.items()},
        "config": _fields_of(CellConfig, config | new_keys),
        "generation": saved["generation"] and current_generation(saved["generation"]),
        "origins": {name: _renamed(origin) for name, origin in saved["origins"].items()},
    }
    return _renamed(saved) | {key: as_record(value) for key, value in typed.items()}


def _renamed(saved: dict[str, Any]) -> dict[str, Any]:
    return {RENAMED_FIELDS.get(key, key): value for key, value in saved.items()}


def _fields_of(kind: Any, saved: dict[str, Any]) -> dict[str, Any]:
    return {each.name: saved[each.name] for each in fields(kind) if each.name in saved}


def _from_format_2(saved: dict[str, Any]) -> dict[str, Any]:
    """The packaged generators of format 2 are today's version 1. It recorded no version for
    protection, tuning or a user's code, so those cells get none.
    """
    config, ingredients = saved["config"], saved["ingredients"]
    target = config.get("generator", {}).get("_target_", "")
    if not is_packaged(target) or FORMAT_1_CODE in ingredients.values():
        return saved
    if config["tune"]["trials"] or any(config["protection"].values()):
        return saved
    return saved | {
        "code_state": {"versions": {target: 1}, "stages": {"fitting": 1}},
        # A `_target_` is keyed otherwise now, and the class has a dependency of its own.
        "ingredients": {k: v for k, v in ingredients.items() if not k.startswith("_target_ in ")},
    }


def _from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    # Its errors were libraries' own messages, with only the rare values blanked.
    if saved["status"] == "failed" and not DEATH.fullmatch(saved["error"]):
        saved |= {"error": _type_of(saved["error"]), "cause": saved["error"]}
    for score in saved["scores"].values():
        if score["status"] == "failed":
            score |= {"note": _type_of(score["note"]), "cause": score["note"]}
    # Its keys missed some code, so its cells agree with each other and with no later one.
    target = saved["config"].get("generator", {}).get("_target_")
    return saved | {"ingredients": {class_dependency(target): FORMAT_1_CODE} if target else {}}


def _type_of(message: str) -> str:
    found = ERROR_TYPE.search(message)
    return f"{found[0] if found else 'An error'}. {WITHHELD}"

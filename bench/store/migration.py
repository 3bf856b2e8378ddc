"""Reads the records of earlier formats as today's. The files themselves stay as they are."""

import re
from typing import Any

from synthboard.common.errors import WITHHELD
from synthboard.common.packaged import is_ours
from synthboard.generators.details import checked_details

ERROR_TYPE = re.compile(r"\b[A-Z]\w*(?:Error|Exception|Exit)(?=: )")
DEATH = re.compile(r"(While scoring: )?The process (exited with|was ended by) .*")
FORMAT_1_CODE = "format 1"


def current_cell(saved: dict[str, Any]) -> dict[str, Any]:
    # Formats 1 and 2 kept a generator's own text among its details.
    if generation := saved["generation"]:
        generation["details"] = checked_details(generation["details"])[0]
    if "ingredients" not in saved:
        return _from_format_1(saved)
    return saved if "code_state" in saved else _from_format_2(saved)


def class_ingredient(target: str) -> str:
    """The name under which a cell records the state of a class's code."""
    return f"the code or libraries of {target}"


def _from_format_2(saved: dict[str, Any]) -> dict[str, Any]:
    """Its packaged generators are what version 1 came to mean. Nothing is known of the attacks and
    metrics that protection and tuning ran, nor of a user's code.
    """
    config, ingredients = saved["config"], saved["ingredients"]
    target = config.get("generator", {}).get("_target_", "")
    if not is_ours(target) or FORMAT_1_CODE in ingredients.values():
        return saved
    if config["tune"]["trials"] or any(config["protection"].values()):
        return saved
    return saved | {
        "code_state": {"versions": {target: 1}, "stages": {"fitting": 1}},
        # A `_target_` is keyed otherwise now, and the class has an ingredient of its own.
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
    return saved | {"ingredients": {class_ingredient(target): FORMAT_1_CODE} if target else {}}


def _type_of(message: str) -> str:
    found = ERROR_TYPE.search(message)
    return f"{found[0] if found else 'An error'}. {WITHHELD}"

"""Finds the variants of a generator, and the settings that tell them apart."""

from collections.abc import Sequence
from typing import Any

from synthboard.common.config_values import as_override_text
from synthboard.common.errors import InputError, unknown_name
from synthboard.common.labels import Label
from synthboard.leaderboard.cell_settings import settings_of, swept_settings
from synthboard.leaderboard.results import grouped
from synthboard.store.records import Cell
from synthboard.tables.marks import ABSENT

VARIES = "varies"


def variant_groups(cells: Sequence[Cell], chosen: bool | str) -> list[list[Cell]]:
    """Returns the cells of each class that several entrants share, or of the generator named."""

    def class_of(cell: Cell) -> str:
        return str(cell.config.generator.get("_target_") or cell.generator.name)

    groups = list(grouped(cells, class_of).values())
    if isinstance(chosen, str):
        groups = [own for own in groups if any(c.generator.name == chosen for c in own)]
        if not groups:
            raise unknown_name("generator", chosen, sorted({c.generator.name for c in cells}))
    groups = [own for own in groups if len({cell.generator for cell in own}) > 1]
    if not groups:
        raise InputError(
            f"{chosen if isinstance(chosen, str) else 'Each generator'} has one variant here. "
            "Sweep a setting, as in generator=cart generator.min_leaf=5,50, or choose the rows "
            "with --entrants."
        )
    return groups


def on_shared_datasets(cells: Sequence[Cell]) -> list[Cell]:
    """Keeps the datasets on which all variants ran, if there is any such dataset."""
    entrants = grouped((cell for cell in cells if not cell.reference), lambda cell: cell.generator)
    ran = [{cell.dataset for cell in own} for own in entrants.values()]
    shared = set.intersection(*ran) if ran else set()
    return [cell for cell in cells if cell.dataset in shared or not shared]


def settings_by_entrant(
    cells: Sequence[Cell], wanted: bool | list[str]
) -> dict[str, dict[str, str]]:
    """Setting → entrant → its value as text, with the entrants in the order of their values."""
    if not wanted:
        return {}
    entrants = grouped(cells, lambda cell: cell.generator)
    # A failed cell knows nothing of what tuning chose, or of the epsilon that a fit would spend.
    known = {
        name: [settings_of(cell) for cell in [c for c in own if c.generation] or own]
        for name, own in entrants.items()
    }

    def value(entrant: Label, setting: str) -> Any:
        first, *others = (each.get(setting) for each in known[entrant])
        return VARIES if any(other != first for other in others) else first

    if isinstance(wanted, list):
        valid = sorted({name for own in known.values() for each in own for name in each})
        names = [_full_setting_name(name, valid) for name in wanted]
    else:
        names = [n for n in swept_settings(cells) if not n.startswith(("dataset.", "split."))]
        names = [n for n in names if len({repr(value(entrant, n)) for entrant in entrants}) > 1]
    values = {entrant: [value(entrant, name) for name in names] for entrant in entrants}
    order = sorted(entrants, key=lambda e: (e.name, [*map(_sort_key, values[e])], e))
    return {name: {e: _value_text(values[e][i]) for e in order} for i, name in enumerate(names)}


def _full_setting_name(name: str, valid: list[str]) -> str:
    for meant in (name, f"generator.{name}"):
        if meant in valid:
            return meant
    raise unknown_name("setting", name, [each.removeprefix("generator.") for each in valid])


def _sort_key(value: Any) -> tuple[int, float, str]:
    if isinstance(value, int | float):
        return 1, value, ""
    return (0, 0, "") if value is None else (2, 0, as_override_text(value))


def _value_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    return ABSENT if value is None else as_override_text(value)

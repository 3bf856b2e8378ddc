"""What each cell ran with, as columns: swept settings, tuned values and the epsilon it spent."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from synthboard.common.config_values import as_override_text, flattened, has_text
from synthboard.common.labels import ENTRANT_KEYS, FROM_ENVIRONMENT
from synthboard.leaderboard.results import grouped
from synthboard.store.records import REPORTED, Cell

Values = dict[str, Any]


def setting_columns(cells: Sequence[Cell]) -> pd.DataFrame:
    """A row for each cell. The swept settings, then `tuned.NAME`, then what the fits reported."""
    swept = swept_settings(cells)
    rows = [settings_of(cell) for cell in cells]
    found = set().union(*rows)
    tuned = sorted(name for name in found if name.startswith("tuned."))
    names = [*swept, *tuned, *(name for name in REPORTED if name in found)]
    columns = {name: _column([row.get(name) for row in rows]) for name in names}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(cells)))


def swept_settings(cells: Sequence[Cell]) -> list[str]:
    """The settings that a label names, or in which variants of one class differ."""
    distinct = list({(cell.dataset, cell.generator): cell for cell in cells}.values())
    made = [cell for cell in distinct if not cell.is_external]
    names = {name for cell in distinct for name in _named_in_labels(cell)}
    names |= _differing(flattened(_part(c, ("split", *ENTRANT_KEYS))) for c in made)
    names |= _differing({"dataset.max_rows": _configured(c).get("dataset.max_rows")} for c in made)
    for variants in grouped(made, lambda c: c.config.generator.get("_target_")).values():
        # Text that was never typed as an override may be a path or a token from the environment.
        own = [flattened(_part(cell, ["generator"])) for cell in variants]
        names |= _differing({k: v for k, v in each.items() if _is_simple_value(v)} for each in own)
    return sorted(names & set().union(*map(_configured, distinct)))


def settings_of(cell: Cell) -> Values:
    """Every setting with the value that took effect, by the name of its column."""
    values, made = _configured(cell), cell.generation
    if values.get("split.train_rows") is None:
        values["split.train_rows"] = cell.data.train_rows
    if made is None:
        return values
    if values.get("rows") is None:
        values["rows"] = made.rows
    if (tuned := made.details.tuned) is not None:
        # Where the defaults won, they are what the search chose.
        searched = cell.config.generator.get("_search_", {})
        chosen = {name: values.get(f"generator.{name}") for name in searched} | flattened(tuned)
        values |= {f"{at}.{n}": v for n, v in chosen.items() for at in ("generator", "tuned")}
    return values | made.details.reported


def secret_settings(cell: Cell) -> Values:
    """The generator's settings that hold text from the environment, by their dotted keys."""
    settings = flattened(cell.config.generator)
    read = {k: v for k, v in settings.items() if k.partition(".")[0] in cell.from_environment}
    return {key: value for key, value in read.items() if has_text(value)}


def _part(cell: Cell, groups: Iterable[str]) -> Values:
    return {group: cell.config.settings[group] for group in groups}


def _configured(cell: Cell) -> Values:
    """The cell's settings, without a dataset's lists and mappings, which may quote real values."""
    dataset = cell.config.dataset
    values = {f"dataset.{k}": v for k, v in dataset.items() if not isinstance(v, list | dict)}
    own = flattened(_part(cell, ("split", "generator", *ENTRANT_KEYS)))
    values |= {k: v for k, v in own.items() if not k.startswith("generator._")}
    return values | {
        name: text for name, text in _secret_placeholders(cell).items() if name in values
    }


def _secret_placeholders(cell: Cell) -> dict[str, str]:
    """What to show for settings from the environment, which may be secrets."""
    of_data = cell.original_label("dataset").overrides
    of_entrant = cell.original_label("generator").overrides
    found = {f"dataset.{k}": v for k, v in of_data.items() if v.startswith(FROM_ENVIRONMENT)}
    return found | {f"generator.{key}": of_entrant.get(key, "…") for key in secret_settings(cell)}


def _named_in_labels(cell: Cell) -> list[str]:
    of_data, of_entrant = cell.dataset.overrides, cell.generator.overrides
    names = [key if key.startswith("split.") else f"dataset.{key}" for key in of_data]
    generator = flattened(cell.config.generator)
    return names + [f"generator.{key}" if key in generator else key for key in of_entrant]


def _differing(settings: Iterable[Values]) -> set[str]:
    rows = list(settings)
    return {name for name in set().union(*rows) if len({repr(row.get(name)) for row in rows}) > 1}


def _is_simple_value(value: Any) -> bool:
    """Whether it is a number, a boolean, a choice such as `spline`, or a list of these."""
    if isinstance(value, list):
        return all(map(_is_simple_value, value))
    return not isinstance(value, str) or re.fullmatch(r"[a-z_]{1,20}\d?", value) is not None


def _column(values: list[Any]) -> "pd.Series[Any]":
    """Numbers stay numbers. Anything else is text, and empty where the cell has no such setting."""
    present = [value for value in values if value is not None]
    if present and all(type(value) is int and abs(value) < 2**63 for value in present):
        return pd.Series(values, dtype="Int64")
    if present and all(type(value) in (int, float) for value in present):
        return pd.Series(values, dtype=float)
    return pd.Series(
        ["" if value is None else as_override_text(value) for value in values], dtype=object
    )

"""What a table shows: a config of the `table` group, checked."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from synthboard.common.errors import InputError, unknown_name
from synthboard.leaderboard.names import NamingChoices
from synthboard.leaderboard.results import FIT_SECONDS, SUMMARIES
from synthboard.tables.form import Form, parsed_form

LAYOUTS = ("stacked", "side_by_side", "averages")
# These may stand under a metric, or at the top for every metric.
STYLE_KEYS = ("show", "form", "precision", "average")
KEYS = (
    *("metrics", *STYLE_KEYS, "layout", "cells", "spread", "second", "notes"),
    *(
        "names",
        "default_names",
        "entrants",
        "datasets",
        "variants",
        "settings",
        "caption",
        "label",
        "wide",
    ),
)
# What stands in for a config where none is named: every cell, as `--metric` alone shows them.
PLAIN: dict[str, Any] = {"cells": "all", "second": False}
MOST_DECIMALS = 12
LATEX_LABEL = re.compile(r"[A-Za-z0-9:._/-]*")


@dataclass(frozen=True)
class Measure:
    """A metric, a pillar, the composite or the time to fit, and the way to print it."""

    id: str
    name: str
    # The metric's score, and not its value.
    scored: bool = False
    form: Form = field(default_factory=Form)
    precision: int | None = None
    average: bool = True


@dataclass(frozen=True)
class TableSpec:
    # With none, the table is the leaderboard.
    measures: list[Measure] = field(default_factory=list)
    naming: NamingChoices = field(default_factory=NamingChoices)
    # For what neither the table nor the study has a name for.
    default_names: dict[str, str] = field(default_factory=dict)
    layout: str = "stacked"
    # Whether every number is over the cells of the overall ranking.
    paired: bool = True
    spread: bool = True
    second: bool = True
    notes: bool = True
    # A table for each generator that has variants, or for the one that is named.
    variants: bool | str = False
    # Columns for the settings that tell the rows apart, or for those that are listed.
    settings: bool | list[str] = False
    caption: str = ""
    label: str = ""
    # Whether it spans both columns of a two-column page.
    wide: bool = False

    @classmethod
    def from_config(cls, name: str, config: Mapping[str, Any], metrics: Sequence[str] = ()) -> Self:
        """`metrics` replace the config's own, and keep what it says of each."""
        try:
            return cls._checked({k: v for k, v in config.items() if v is not None}, metrics)
        except InputError as error:
            raise InputError(f"Table '{name}': {error}" if name else f"Table: {error}") from None

    @classmethod
    def _checked(cls, config: Mapping[str, Any], metrics: Sequence[str]) -> Self:
        _check_keys(config, KEYS)
        style = {key: config[key] for key in STYLE_KEYS if key in config}
        paired = _choice(config, "cells", ("shared", "all")) == "shared"
        measures = [
            _measure(key, style | own, paired) for key, own in _listed_metrics(config).items()
        ]
        if metrics:
            own = {m: [each for each in measures if each.id == m] for m in metrics}
            measures = [each for m in own for each in own[m] or [_measure(m, style, paired)]]
        variants, settings = config.get("variants", False), config.get("settings", False)
        if not LATEX_LABEL.fullmatch(label := _text("label", config.get("label", ""))):
            raise InputError(f"label is '{label}'. Use letters, digits and : . _ / -")
        return cls(
            measures=measures,
            naming=NamingChoices(
                _names(config, "names"), _list(config, "entrants"), _list(config, "datasets")
            ),
            default_names=_names(config, "default_names"),
            layout=_choice(config, "layout", LAYOUTS),
            paired=paired,
            spread=_switch(config, "spread"),
            second=_switch(config, "second"),
            notes=_switch(config, "notes"),
            variants=variants if isinstance(variants, bool) else _text("variants", variants),
            settings=settings if isinstance(settings, bool) else _list(config, "settings"),
            caption=_text("caption", config.get("caption", "")).strip(),
            label=label,
            wide=_switch(config, "wide", False),
        )

    @property
    def metric_ids(self) -> list[str]:
        """Those that must have been scored. Pillars and the composite already are."""
        return [m.id for m in self.measures if m.id not in (*SUMMARIES, FIT_SECONDS)]


def _listed_metrics(config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """A list of ids, or id → its name, its settings, nothing, or `false` to remove it."""
    given = config.get("metrics", {})
    if not isinstance(given, Mapping):
        return {name: {} for name in _list(config, "metrics")}
    return {
        str(key): {k: v for k, v in own.items() if v is not None}
        if isinstance(own, Mapping)
        else ({} if own is None or own is True else {"name": own})
        for key, own in given.items()
        if own is not False
    }


def _measure(key: str, config: Mapping[str, Any], paired: bool) -> Measure:
    try:
        _check_keys(config, ("metric", "name", *STYLE_KEYS))
        precision = config.get("precision")
        if precision is not None and (
            type(precision) is not int or not 0 <= precision <= MOST_DECIMALS
        ):
            raise InputError(f"precision is {precision!r}. Give 0 to {MOST_DECIMALS} decimals.")
        metric = _text("metric", config.get("metric", key))
        scored = _choice(config, "show", ("value", "score")) == "score"
        return Measure(
            id=metric,
            name=_text("name", config.get("name", key)),
            scored=scored and metric not in (*SUMMARIES, FIT_SECONDS, "exposure"),
            form=parsed_form(_text("form", config.get("form", "x"))),
            precision=precision,
            average=_switch(config, "average", paired or metric in SUMMARIES),
        )
    except InputError as error:
        raise InputError(f"for {key}: {error}") from None


def _check_keys(config: Mapping[str, Any], valid: Collection[str]) -> None:
    for key in config:
        if key not in valid:
            raise unknown_name("key", key, valid)


def _text(key: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{key} must be text, not {value!r}. Put it in quotes.")
    return str(value)


def _choice(config: Mapping[str, Any], key: str, valid: Sequence[str]) -> str:
    """The first is the default."""
    if (value := config.get(key, valid[0])) not in valid:
        raise unknown_name(f"value of {key}:", value, valid)
    return str(value)


def _switch(config: Mapping[str, Any], key: str, default: bool = True) -> bool:
    if not isinstance(value := config.get(key, default), bool):
        raise InputError(f"{key} is {value!r}. It must be true or false.")
    return value


def _list(config: Mapping[str, Any], key: str) -> list[str]:
    value = config.get(key, [])
    if isinstance(value, Mapping):
        raise InputError(f"{key} must be a list, as in [a, b]. Display names go under `names`.")
    items = value if isinstance(value, list | tuple) else [value]
    return list(dict.fromkeys(_text(f"each of {key}", item) for item in items))


def _names(config: Mapping[str, Any], key: str) -> dict[str, str]:
    if not isinstance(names := config.get(key, {}), Mapping):
        raise InputError(f"{key} must hold lines of `label: name`, not {names!r}.")
    # An empty name takes back an inherited or stored one.
    return {
        str(label): _text(f"{key}.{label}", "" if name is None else name).strip() or str(label)
        for label, name in names.items()
    }

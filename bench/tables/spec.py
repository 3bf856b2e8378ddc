"""The checked form of a config of the `table` group, which says what a table shows."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from synthboard.common.errors import InputError, unknown_name
from synthboard.common.structured import structured
from synthboard.leaderboard.names import NamingChoices
from synthboard.leaderboard.results import FIT_SECONDS, SUMMARIES
from synthboard.tables.formula import parse_formula
from synthboard.tabular.config import escape_interpolation

LAYOUTS = ("stacked", "side_by_side", "averages")
# Where no config is named, a table has every cell, as `--metric` alone shows them.
DEFAULT_CONFIG: dict[str, Any] = {"cells": "all", "second": False}
MAX_DECIMALS = 12
LATEX_LABEL = re.compile(r"[A-Za-z0-9:._/-]*")


@dataclass(kw_only=True)
class MeasureStyle:
    """The keys that may stand under a metric, or at the top of the config for every metric."""

    show: str = "value"
    form: str = "x"
    precision: int | None = None
    average: bool | None = None


STYLE_KEYS = [key.name for key in fields(MeasureStyle)]


@dataclass
class MeasureSpec(MeasureStyle):
    """A metric, a pillar, the composite or the time to fit, with its heading and its style."""

    metric: str
    name: str

    def __post_init__(self) -> None:
        try:
            _check_choice("show", self.show, ("value", "score"))
            if not 0 <= (self.precision or 0) <= MAX_DECIMALS:
                raise InputError(
                    f"precision is {self.precision}. Give 0 to {MAX_DECIMALS} decimals."
                )
            self.formula = parse_formula(self.form)
        except InputError as error:
            raise InputError(f"for {self.metric}: {error}") from None
        has_score = self.metric not in (*SUMMARIES, FIT_SECONDS, "exposure")
        self.shows_score = has_score and self.show == "score"


@dataclass
class TableSpec(MeasureStyle):
    """Each field is a key of the config. docs/reference/tables.md describes them."""

    # With none, the table is the leaderboard.
    metrics: dict[str, MeasureSpec] = field(default_factory=dict)
    layout: str = "stacked"
    cells: str = "shared"
    entrants: list[str] = field(default_factory=list)
    datasets: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    default_names: dict[str, str] = field(default_factory=dict)
    variants: bool | str = False
    # True, false or a list of names, which OmegaConf has no type for.
    settings: Any = False
    spread: bool = True
    second: bool = True
    notes: bool = True
    caption: str = ""
    label: str = ""
    wide: bool = False

    def __post_init__(self) -> None:
        _check_choice("layout", self.layout, LAYOUTS)
        _check_choice("cells", self.cells, ("shared", "all"))
        if not LATEX_LABEL.fullmatch(self.label):
            raise InputError(f"label is '{self.label}'. Use letters, digits and : . _ / -")
        if not isinstance(self.settings, bool):
            self.settings = list(map(str, _as_list("settings", self.settings)))
        for names in (self.names, self.default_names):
            names.update({label: name.strip() or label for label, name in names.items()})
        self.caption = self.caption.strip()
        self.naming = NamingChoices(self.names, self.entrants, self.datasets)
        self.measures = list(self.metrics.values())
        # Whether every number is over the cells of the overall ranking.
        self.ranked_only = self.cells == "shared"
        for measure in self.measures:
            if measure.average is None:
                measure.average = self.ranked_only or measure.metric in SUMMARIES

    @classmethod
    def from_config(cls, name: str, config: Mapping[str, Any], metrics: Sequence[str] = ()) -> Self:
        """`metrics` replace the config's own, and keep what it says of each."""
        # A caller in Python may give tuples, or labels, where OmegaConf takes only plain values.
        given = _without_nulls(json.loads(json.dumps(config, default=str)))
        try:
            for key in ("entrants", "datasets"):
                given[key] = _as_list(key, given.get(key, []))
            for key in ("names", "default_names"):
                if isinstance(given.get(key), dict):
                    # An empty name takes back an inherited or stored one.
                    given[key] = dict.fromkeys(given[key], "") | _without_nulls(given[key])
            given["metrics"] = _metric_configs(given, metrics)
            return structured(cls, escape_interpolation(given), strict=True)
        except InputError as error:
            raise InputError(f"Table '{name}': {error}" if name else f"Table: {error}") from None

    @property
    def metric_ids(self) -> list[str]:
        """The metrics that must be scored for this table. Pillars and composites already are."""
        return [m.metric for m in self.measures if m.metric not in (*SUMMARIES, FIT_SECONDS)]


def _metric_configs(config: dict[str, Any], chosen: Sequence[str]) -> dict[str, Any]:
    """Spells out `metrics`: a list of ids, or id → a name, settings, nothing or `false`."""
    style = {key: config[key] for key in STYLE_KEYS if key in config}
    given = config.get("metrics", {})
    if not isinstance(given, dict):
        given = dict.fromkeys(map(str, _as_list("metrics", given)))
    configs = {}
    for key, value in given.items():
        if value is False:
            continue
        configs[key] = {"metric": key, "name": key} | style
        if value is not True:
            configs[key] |= _without_nulls(value if isinstance(value, dict) else {"name": value})
    kept: dict[str, Any] = {}
    for metric in chosen:
        matching = {key: own for key, own in configs.items() if own["metric"] == metric}
        kept |= matching or {f"--metric {metric}": {"metric": metric, "name": metric} | style}
    return kept or configs


def _check_choice(key: str, value: str, valid: Sequence[str]) -> None:
    if value not in valid:
        raise unknown_name(f"value of {key}:", value, valid)


def _as_list(key: str, value: Any) -> list[Any]:
    """Takes one value for a list of it, and drops repeats."""
    if isinstance(value, dict):
        raise InputError(f"{key} must be a list, as in [a, b]. Display names go under `names`.")
    items = value if isinstance(value, list) else [value]
    return list({str(item): item for item in items}.values())


def _without_nulls(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if value is not None}

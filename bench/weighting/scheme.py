"""A weighting scheme: which metrics count, how much, and how they combine."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

from synthboard.common.errors import InputError, unknown_name

PILLARS = ("fidelity", "utility", "privacy")
RULES = ("arithmetic", "geometric", "minimum")
NORMALISATIONS = ("none", "minmax", "rank")
KEYS = ("pillars", *PILLARS, "related", "combine", "gates", "normalise")
DEFAULT_RULES = dict.fromkeys(PILLARS, "arithmetic") | {"pillars": "geometric"}


@dataclass(frozen=True)
class Gate:
    """A cell counts 0 unless the metric's value lies within these bounds."""

    min: float = -math.inf
    max: float = math.inf


@dataclass(frozen=True)
class Weighting:
    name: str
    # Every pillar is here; one of weight 0 is shown where it was scored, and never asked for.
    pillars: dict[str, float]
    # Pillar → metric → weight, without the metrics of weight 0.
    metrics: dict[str, dict[str, float]]
    # These join the fidelity pillar on related tables.
    related: dict[str, float]
    # The rule of each pillar, and under "pillars" that of the composite.
    combine: dict[str, str]
    gates: dict[str, Gate]
    normalise: str

    @classmethod
    def from_config(cls, name: str, config: Mapping[str, Any]) -> Self:
        try:
            return cls._checked(name, config)
        except InputError as error:
            raise InputError(f"Weighting '{name}': {error}") from None

    @classmethod
    def _checked(cls, name: str, config: Mapping[str, Any]) -> Self:
        _check_names("key", config, KEYS)
        metrics = {pillar: _weights(config, pillar) for pillar in PILLARS}
        _check_names("pillar", _section(config, "pillars"), PILLARS)
        # A pillar that names metrics and has no weight of its own weighs 1.
        implied = {pillar: 1 for pillar in PILLARS if _section(config, pillar)}
        pillars = _weights({"pillars": implied | _section(config, "pillars")}, "pillars")
        if not pillars:
            raise InputError("No pillar has a weight above 0. Give one under `pillars`.")
        for pillar in pillars:
            if not metrics[pillar]:
                raise InputError(
                    f"No metric of {pillar} has a weight above 0. Give one under `{pillar}`, "
                    f"or set pillars.{pillar} to 0."
                )
        combine = DEFAULT_RULES | _section(config, "combine")
        _check_names("key under `combine`:", combine, DEFAULT_RULES)
        _check_names("way to combine", list(combine.values()), RULES)
        normalise = config.get("normalise") or "none"
        _check_names("normalisation", [normalise], NORMALISATIONS)
        gates = _section(config, "gates")
        return cls(
            name=name,
            pillars=dict.fromkeys(PILLARS, 0.0) | pillars,
            metrics=metrics,
            related=_weights(config, "related"),
            combine=combine,
            gates={key: _gate(key, bounds) for key, bounds in gates.items() if bounds is not None},
            normalise=normalise,
        )

    @property
    def weighed(self) -> list[str]:
        """The pillars that count."""
        return [pillar for pillar, weight in self.pillars.items() if weight]

    def weights(self, pillar: str, related: bool) -> dict[str, float]:
        return self.metrics[pillar] | (self.related if related and pillar == "fidelity" else {})

    def weighted_ids(self, related: bool) -> list[str]:
        """The metrics whose scores make the composite."""
        ids = (name for pillar in self.weighed for name in self.weights(pillar, related))
        return list(dict.fromkeys(ids))

    def metric_ids(self, related: bool) -> list[str]:
        """Every metric that the composite needs. Gates read values, so theirs need no score."""
        return list(dict.fromkeys([*self.weighted_ids(related), *self.gates]))


def _check_names(what: str, names: Collection[Any], valid: Collection[str]) -> None:
    for name in names:
        if not isinstance(name, str) or name not in valid:
            raise unknown_name(what, name, valid)


def _section(config: Mapping[str, Any], key: str) -> dict[str, Any]:
    section = config.get(key)
    if section is not None and not isinstance(section, Mapping):
        raise InputError(f"`{key}` must hold lines of `name: value`, not {section!r}.")
    return dict(section or {})


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _weights(config: Mapping[str, Any], key: str) -> dict[str, float]:
    section = _section(config, key)
    for name, weight in section.items():
        if not _is_number(weight) or weight < 0:
            raise InputError(f"{key}.{name} is {weight!r}. A weight is a number, 0 or more.")
    return {str(name): float(weight) for name, weight in section.items() if weight}


def _gate(metric_id: str, bounds: object) -> Gate:
    if not isinstance(bounds, Mapping) or not bounds or not all(map(_is_number, bounds.values())):
        raise InputError(
            f"gates.{metric_id} is {bounds!r}. Bound the metric's value, as in {{max: 0}} or "
            "{min: 0.8}."
        )
    _check_names(f"bound of gates.{metric_id}:", bounds, ("min", "max"))
    gate = Gate(**bounds)
    if gate.min > gate.max:
        raise InputError(f"gates.{metric_id} has its min above its max, so nothing could pass.")
    return gate

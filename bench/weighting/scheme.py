"""A weighting scheme: which metrics count, how much, and how they combine."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from synthboard.common.errors import InputError, check_names
from synthboard.common.labels import Label
from synthboard.common.structured import structured
from synthboard.tabular.config import escape_interpolation

PILLARS = ("fidelity", "utility", "privacy")
RULES = ("arithmetic", "geometric", "minimum")
NORMALISATIONS = ("none", "minmax", "rank")
DEFAULT_RULES = dict.fromkeys(PILLARS, "arithmetic") | {"pillars": "geometric"}


@dataclass
class Gate:
    """A cell counts 0 unless the metric's value lies within these bounds."""

    min: float = -math.inf
    max: float = math.inf


@dataclass
class WeightingConfig:
    """The keys of a file in conf/weighting."""

    pillars: dict[str, float] = field(default_factory=dict)
    fidelity: dict[str, float] = field(default_factory=dict)
    utility: dict[str, float] = field(default_factory=dict)
    privacy: dict[str, float] = field(default_factory=dict)
    related: dict[str, float] = field(default_factory=dict)
    combine: dict[str, str] = field(default_factory=dict)
    # A gate that is set to null is removed.
    gates: dict[str, Gate | None] = field(default_factory=dict)
    normalise: str = "none"

    def __post_init__(self) -> None:
        check_names("pillar", self.pillars, PILLARS)
        check_names("key under `combine`:", self.combine, DEFAULT_RULES)
        check_names("way to combine", self.combine.values(), RULES)
        check_names("normalisation", [self.normalise], NORMALISATIONS)
        for key in ("pillars", *PILLARS, "related"):
            for name, weight in getattr(self, key).items():
                if not 0 <= weight < math.inf:
                    raise InputError(
                        f"{key}.{name} is {weight:g}. A weight is a number, 0 or more."
                    )
        for name, gate in self.gates.items():
            if gate == Gate():
                raise InputError(f"gates.{name} needs a bound, as in {{max: 0}} or {{min: 0.8}}.")
            if gate and not gate.min <= gate.max:
                raise InputError(f"gates.{name} has its min above its max, so nothing could pass.")


@dataclass(frozen=True)
class Weighting:
    name: Label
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
    # The config that it was made from, which is what a study stores.
    config: dict[str, Any] = field(compare=False)

    @classmethod
    def from_config(cls, name: Label, config: Mapping[str, Any]) -> Self:
        given = {key: value for key, value in config.items() if value is not None}
        try:
            typed = structured(WeightingConfig, escape_interpolation(given))
            metrics = {pillar: _above_zero(getattr(typed, pillar)) for pillar in PILLARS}
            # A pillar that names metrics and has no weight of its own weighs 1.
            implied = {pillar: 1.0 for pillar in PILLARS if getattr(typed, pillar)}
            pillars = _above_zero(implied | typed.pillars)
            _check_pillars(pillars, metrics)
        except InputError as error:
            raise InputError(f"Weighting '{name}': {error}") from None
        return cls(
            name=name,
            pillars=dict.fromkeys(PILLARS, 0.0) | pillars,
            metrics=metrics,
            related=_above_zero(typed.related),
            combine=DEFAULT_RULES | typed.combine,
            gates={metric_id: gate for metric_id, gate in typed.gates.items() if gate},
            normalise=typed.normalise,
            config=dict(config),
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


def _check_pillars(pillars: Collection[str], metrics: Mapping[str, dict[str, float]]) -> None:
    if not pillars:
        raise InputError("No pillar has a weight above 0. Give one under `pillars`.")
    for pillar in pillars:
        if not metrics[pillar]:
            raise InputError(
                f"No metric of {pillar} has a weight above 0. Give one under `{pillar}`, "
                f"or set pillars.{pillar} to 0."
            )


def _above_zero(weights: Mapping[str, float]) -> dict[str, float]:
    return {name: weight for name, weight in weights.items() if weight}

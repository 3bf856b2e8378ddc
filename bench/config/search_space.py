"""A generator's search space, as its YAML declares it under `_search_`."""

from collections.abc import Mapping
from typing import Any

from synthboard.common.errors import InputError


def dotted(space: Mapping[str, Any]) -> dict[str, Any]:
    """`optimizer: {lr: RANGE}` means the same as `optimizer.lr: RANGE`."""
    flat: dict[str, Any] = {}
    for setting, spec in space.items():
        if (
            isinstance(spec, Mapping)
            and spec
            and all(isinstance(v, Mapping) for v in spec.values())
        ):
            flat |= {f"{setting}.{inner}": item for inner, item in dotted(spec).items()}
        else:
            flat[setting] = spec
    return flat


def check_space(name: str, space: Mapping[str, Any], config: Mapping[str, Any]) -> None:
    for setting, spec in space.items():
        if "." in setting and not _is_set(setting, config):
            raise InputError(
                f"Generator '{name}', _search_.{setting}: a nested setting needs a value in the "
                "config too, which the first trial takes."
            )
        if not (isinstance(spec, Mapping) and (_is_choice(spec) or _is_range(spec))):
            raise InputError(
                f"Generator '{name}', _search_.{setting}: write {{choices: [a, b]}} or "
                "{low: 1, high: 100}, with `log: true` only above 0."
            )


def suggest(trial: Any, space: Mapping[str, Any]) -> dict[str, Any]:
    """Settings from an Optuna trial. Whole-number bounds give whole numbers."""
    settings = {}
    for name, spec in space.items():
        if "choices" in spec:
            # By position, since Optuna takes no lists as choices.
            position = trial.suggest_categorical(name, range(len(spec["choices"])))
            settings[name] = spec["choices"][position]
        elif isinstance(spec["low"], int) and isinstance(spec["high"], int):
            settings[name] = trial.suggest_int(name, **spec)
        else:
            settings[name] = trial.suggest_float(name, **spec)
    return settings


def _is_set(setting: str, config: object) -> bool:
    first, _, rest = setting.partition(".")
    if not (isinstance(config, Mapping) and first in config):
        return False
    return not rest or _is_set(rest, config[first])


def _is_choice(spec: Mapping[str, Any]) -> bool:
    return (
        spec.keys() == {"choices"} and isinstance(spec["choices"], list) and bool(spec["choices"])
    )


def _is_range(spec: Mapping[str, Any]) -> bool:
    low, high = spec.get("low"), spec.get("high")
    if not (isinstance(low, int | float) and isinstance(high, int | float)):
        return False
    return (
        spec.keys() <= {"low", "high", "log"} and low <= high and (low > 0 or not spec.get("log"))
    )

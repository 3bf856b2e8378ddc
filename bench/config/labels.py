"""A label is a config's name plus what was overridden, as in `ctgan(epochs=50)`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, cast

from omegaconf import OmegaConf

from synthboard.common.config_values import flattened
from synthboard.common.labels import ENTRANT_KEYS, Label
from synthboard.config.composer import ComposedConfig, Composer
from synthboard.config.grid import SweepPoint
from synthboard.config.secrets import reads_environment, secret_placeholder
from synthboard.config.settings import Settings
from synthboard.weighting.scheme import Weighting

DEFAULT_SPLIT = "holdout"


def as_written(composed: ComposedConfig, group: str) -> dict[str, Any]:
    """The group's config, with its interpolations not yet filled in."""
    config = composed.config.get(group, OmegaConf.create())
    return cast(dict[str, Any], OmegaConf.to_container(config))


def overridden(
    composer: Composer,
    composed: ComposedConfig,
    group: str,
    resolved: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """How the group differs from its file. An interpolation that the file has is no difference,
    and one that an override gives is shown by its value, unless that is from the environment.
    """
    name = composed.choices[group]
    before = composer.plain(group, name) if name else {}
    values = flattened(asdict(composed.settings)[group] if resolved is None else resolved)
    changed, old = differences(as_written(composed, group), before), flattened(before)
    known_secrets = composed.from_environment if group == "generator" else ()
    for key, written in list(changed.items()):
        is_secret = key.partition(".")[0] in known_secrets
        if key not in values or not (is_secret or "${" in str(written)):
            continue
        if values[key] == old.get(key):
            del changed[key]
        elif is_secret or reads_environment(composed.config, written, values[key]):
            changed[key] = secret_placeholder(values[key])
        else:
            changed[key] = values[key]
    return changed


def from_environment(composed: ComposedConfig) -> list[str]:
    """The generator's settings that are read from environment variables, wholly or in part."""
    return [
        key
        for key, written in as_written(composed, "generator").items()
        if key in composed.from_environment
        or reads_environment(composed.config, written, composed.settings.generator.get(key))
    ]


def dataset_label(composer: Composer, point: SweepPoint) -> Label:
    composed = point.composed
    changed = overridden(composer, composed, "dataset")
    if composed.choices["dataset"] is None:
        # A file has no target of its own to override.
        changed.pop("target", None)
    elif point.dataset.target != point.settings.dataset.target:
        changed["target"] = point.dataset.target
    if composed.choices["split"] != DEFAULT_SPLIT:
        changed["split"] = composed.choices["split"]
    changed |= {f"split.{k}": value for k, value in overridden(composer, composed, "split").items()}
    return Label.of(point.dataset_name, changed)


def entrant_label(name: str, changed: Mapping[str, Any], settings: Settings) -> Label:
    now, default = ({k: s[k] for k in ENTRANT_KEYS} for s in (asdict(settings), asdict(Settings())))
    return Label.of(name, {**changed, **differences(now, default)})


def labelled_weighting(composer: Composer, composed: ComposedConfig) -> Weighting:
    label = Label.of(
        str(composed.choices["weighting"]), overridden(composer, composed, "weighting")
    )
    return Weighting.from_config(label, composed.settings.weighting)


def differences(now: Mapping[str, Any], before: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted key → value, for each value that is not as it was. A deleted key is null."""
    found: dict[str, Any] = {}
    for key in {**before, **now}:
        value, old = now.get(key), before.get(key)
        if isinstance(value, dict) and isinstance(old, dict | None):
            found |= {f"{key}.{k}": item for k, item in differences(value, old or {}).items()}
        elif value != old:
            found[key] = value
    return found

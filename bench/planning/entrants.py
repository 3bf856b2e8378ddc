"""The generator side of a grid: each point's entrant, checked and labelled."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

from synthboard.common.config_values import flattened
from synthboard.common.errors import InputError, unknown_name
from synthboard.common.keys import key_of
from synthboard.common.labels import Label
from synthboard.common.structured import Unconfigured
from synthboard.config.composer import Composer
from synthboard.config.grid import SweepGrid, SweepPoint, skipping
from synthboard.config.labels import entrant_label, from_environment, overridden
from synthboard.config.search_space import check_space, dotted
from synthboard.config.settings import Settings, Tune
from synthboard.generators.contract import KEEP_RULES
from synthboard.planning.generator_config import (
    GeneratorCode,
    checked_settings,
    files_read,
    find_code,
)
from synthboard.planning.identity.entrant import dependencies, entrant_key, portable_entrant_key
from synthboard.store.records import CodeState

ENVIRONMENT = "${oc.env:"


@dataclass(frozen=True)
class Entrant:
    """A generator with its settings, and the keys that identify it."""

    name: str
    label: Label
    # The point's settings, less what doesn't apply to this generator.
    settings: Settings
    code: GeneratorCode
    key: str
    portable_key: str
    code_state: CodeState
    dependencies: dict[str, str]
    from_environment: list[str]

    @property
    def is_reference(self) -> bool:
        return bool(self.settings.generator.get("_reference_"))


def find_entrants(
    composer: Composer, grid: SweepGrid, notices: list[str]
) -> list[tuple[SweepPoint, Entrant]]:
    codes: dict[str, GeneratorCode] = {}
    usable = []
    for point in grid.points:
        name, config = str(point.composed.choices["generator"]), point.settings.generator
        with skipping(grid.globbed, f"generator={name}", notices):
            seconds = point.settings.limits.seconds
            if (key := key_of(config, seconds)) not in codes:
                codes[key] = find_code(name, config, seconds)
            needed = codes[key].environment
            if "generator" in grid.globbed and needed and not needed.is_built:
                raise Unconfigured(
                    f"its environment isn't built: synthboard build generator={name}"
                )
            small = getattr(codes[key].generator_class, "small_variant", None)
            if "generator" in grid.globbed and small == f"{name}_small":
                raise Unconfigured("it takes days without a GPU. Name it to run it.")
            usable.append((point, name, codes[key]))
    declared = {
        name: {*code.named_settings, *composer.plain("generator", name), KEEP_RULES}
        for _, name, code in usable
    }
    known = set().union(*declared.values())
    # A class that takes any keyword would take a typo too, so a new key needs Hydra's plus.
    if unknown := grid.generator_keys - known - {"_search_"}:
        valid = sorted(key for key in known if not key.startswith("_"))
        raise unknown_name("generator setting", min(unknown), valid)
    found = []
    for point, name, code in usable:
        # `generator.epochs=10` is for those in the sweep that have epochs.
        foreign = {
            k for k in point.settings.generator.keys() & known - declared[name] if k[0] != "_"
        }
        notices += [f"generator.{key} doesn't apply to {name}." for key in sorted(foreign)]
        with skipping(grid.globbed, f"generator={name}", notices):
            found.append((point, _entrant(composer, point, name, code, foreign, notices)))
    if any(p.settings.tune.trials for p, _ in found):
        _check_tuning([entrant for _, entrant in found])
    return found


def _entrant(
    composer: Composer,
    point: SweepPoint,
    name: str,
    code: GeneratorCode,
    foreign: set[str],
    notices: list[str],
) -> Entrant:
    config = {k: v for k, v in point.settings.generator.items() if k not in foreign}
    from_variables = from_environment(point.composed)
    config = checked_settings(name, code, config, from_variables)
    changed = overridden(composer, point.composed, "generator", config)
    changed = {key: value for key, value in changed.items() if key.split(".")[0] not in foreign}
    if KEEP_RULES not in config and not composer.plain("generator", name).get(KEEP_RULES):
        changed.pop(KEEP_RULES, None)
    settings = replace(point.settings, generator=_with_space(name, config, changed, point.settings))
    if settings.tune.trials and "_search_" not in settings.generator:
        notices.append(f"{name} has nothing to tune, and runs as it is.")
        settings = replace(settings, tune=Tune())
    if not settings.tune.trials:
        changed = {key: value for key, value in changed.items() if not key.startswith("_search_")}
    files, code_state = files_read(code, config, settings.limits.seconds)
    values = flattened(settings.generator)
    in_its_file = {
        key: values.get(key) if ENVIRONMENT in str(value) else value
        for key, value in flattened(composer.plain("generator", name)).items()
        if key in values or not key.startswith("_search_")
    }
    return Entrant(
        name,
        entrant_label(name, changed, settings),
        settings,
        code,
        entrant_key(code, settings, files),
        portable_entrant_key(code, settings, files),
        code_state,
        dependencies(name, code, settings, in_its_file, changed, files),
        from_variables,
    )


def _with_space(
    name: str, config: dict[str, Any], changed: dict[str, Any], settings: Settings
) -> dict[str, Any]:
    """Keeps the search space only for tuning, and without the settings that the user has fixed."""
    space = dotted(config.pop("_search_", None) or {})
    if not settings.tune.trials:
        return config
    check_space(name, space, config)
    space = {key: spec for key, spec in space.items() if key not in changed}
    return config | {"_search_": space} if space else config


def _check_tuning(entrants: list[Entrant]) -> None:
    if not any(entrant.settings.tune.trials for entrant in entrants):
        raise InputError("tune.trials has nothing to search: no generator here has `_search_`.")
    if find_spec("optuna") is None:
        raise InputError("tune.trials needs the `tune` extra: pip install '.[tune]'.")

"""An entrant is its code and libraries, its settings, and the files that it reads."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from synthboard.common.keys import key_of
from synthboard.common.versions import versions
from synthboard.config.settings import Protection, Settings
from synthboard.planning.code import code_key
from synthboard.planning.generator_config import OWN_KEYS, Code
from synthboard.planning.identity import BASE_LIBRARIES
from synthboard.store.migration import class_ingredient

# Our code that stands between any generator and its samples, and that of the optional stages.
EVERY_FIT = "synthboard.generators.model"
PROTECTION = ("synthboard.execution.steps.synthesis",)
TUNING = (
    "synthboard.execution.steps.tuning",
    "synthboard.config.space",
    "synthboard.leaderboard.composite",
)


def entrant_key(code: Code, settings: Settings, files: Mapping[str, str]) -> str:
    generator = {k: v for k, v in settings.generator.items() if k != "_reference_"}
    stages = _stages(settings)
    return key_of(
        key_of(code.key, code.environment_key) if code.environment else code.key,
        stages[0],
        libraries(code, settings),
        generator,
        [*files.values()],
        settings.threads,
    )


def entrant_version(entrant: str, settings: Settings) -> str:
    """A tuned entrant is also the weighting that it is tuned for."""
    return key_of(entrant, settings.tune.trials and settings.weighting)


def ingredients(
    name: str,
    code: Code,
    in_its_file: Mapping[str, Any],
    overridden: Collection[str],
    files: Mapping[str, str],
) -> dict[str, str]:
    """What an entrant may share with others: its classes, its files, and the settings that it takes
    from its config's file. When one changes, every entrant made from the old one is outdated.
    """
    listed = sorted(key for key in in_its_file if not key.startswith(OWN_KEYS))
    inherited = {key: value for key, value in in_its_file.items() if key not in overridden}
    around = _own_code(EVERY_FIT)[0]
    # An environment that isn't built says nothing of the cells that were made in it.
    built = [code.environment] if code.environment and code.environment.is_built else []
    return {
        **{f"the environment {each.folder.name}": key_of(each.versions()) for each in built},
        **{class_ingredient(target): key_of(key, around) for target, key in code.by_target.items()},
        f"the list of settings in {name}.yaml": key_of(listed),
        **{f"{setting} in {name}.yaml": key_of(value) for setting, value in inherited.items()},
        **{f"the file {path}": key for path, key in files.items()},
    }


def libraries(code: Code, settings: Settings) -> dict[str, str]:
    return versions([*BASE_LIBRARIES, *_stages(settings)[1]]) | code.versions


def _stages(settings: Settings) -> tuple[str, set[str]]:
    protected, tuned = settings.protection != Protection(), bool(settings.tune.trials)
    return _own_code(EVERY_FIT, *PROTECTION * protected, *TUNING * tuned)


_own_code = cache(code_key)

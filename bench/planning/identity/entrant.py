"""An entrant is its code and libraries, its settings, and the files that it reads."""

from collections.abc import Collection, Mapping
from typing import Any

from synthboard.common.keys import key_of
from synthboard.common.packaged import STAGE_VERSIONS, shorten_own_paths
from synthboard.common.versions import major_series, versions
from synthboard.config.settings import Settings
from synthboard.planning.generator_config import OWN_KEYS, GeneratorCode
from synthboard.planning.identity import BASE_LIBRARIES
from synthboard.planning.identity.stages import optional_stages, stage_libraries
from synthboard.store.migration import class_dependency


def entrant_key(code: GeneratorCode, settings: Settings, files: Mapping[str, str]) -> str:
    """A key for the entrant's code, settings and files, and each library's exact version."""
    environment = code.environment and code.environment.folder.name
    return key_of(_method_parts(code, settings, files), libraries(code, settings), environment)


def portable_entrant_key(code: GeneratorCode, settings: Settings, files: Mapping[str, str]) -> str:
    """A key by which the same entrant is recognised on another machine.

    The base libraries don't count, since they change a sample no more than another seed does. A
    library of the generator's own counts by its release series, and an environment by its
    requirements.
    """
    base = versions(BASE_LIBRARIES)
    own = {
        name: major_series(version) for name, version in code.versions.items() if name not in base
    }
    return entrant_version(key_of(_method_parts(code, settings, files), own), settings)


def entrant_version(entrant: str, settings: Settings) -> str:
    """The entrant's key, together with the weighting that it is tuned for, if it is tuned."""
    return key_of(entrant, settings.tune.trials and settings.weighting)


def dependencies(
    name: str,
    code: GeneratorCode,
    settings: Settings,
    in_its_file: Mapping[str, Any],
    overridden: Collection[str],
    files: Mapping[str, str],
) -> dict[str, str]:
    """A key for each thing that the entrant may share with others: its classes, its files, our
    optional stages, and the settings that it takes from its YAML. When one changes, every entrant
    made from the old one is outdated.
    """
    listed = sorted(key for key in in_its_file if not key.startswith(OWN_KEYS))
    inherited = {k: shorten_own_paths(v) for k, v in in_its_file.items() if k not in overridden}
    around = STAGE_VERSIONS["fitting"], versions(BASE_LIBRARIES)
    # An environment that isn't built says nothing of the cells that were made in it.
    built = [code.environment] if code.environment and code.environment.is_built else []
    return {
        **{f"the environment {each.folder.name}": key_of(each.versions()) for each in built},
        **{class_dependency(target): key_of(key, around) for target, key in code.by_target.items()},
        **stage_dependencies(optional_stages(settings)),
        f"the list of settings in {name}.yaml": key_of(listed),
        **{f"{setting} in {name}.yaml": key_of(value) for setting, value in inherited.items()},
        **{f"the file {path}": key for path, key in files.items()},
    }


def stage_dependencies(stages: Mapping[str, object]) -> dict[str, str]:
    return {f"synthboard's {stage}": key_of(version) for stage, version in stages.items()}


def libraries(code: GeneratorCode, settings: Settings) -> dict[str, str]:
    here = versions(BASE_LIBRARIES) | stage_libraries(settings) | code.versions
    return here | code.versions_in_environment


def _method_parts(
    code: GeneratorCode, settings: Settings, files: Mapping[str, str]
) -> list[object]:
    generator = {k: v for k, v in settings.generator.items() if k != "_reference_"}
    return [
        code.trace.key,
        STAGE_VERSIONS["fitting"],
        optional_stages(settings),
        shorten_own_paths(generator),
        [*files.values()],
        settings.threads,
    ]

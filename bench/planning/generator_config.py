"""Checks a generator's config, finds its code, and builds it."""

import inspect
import re
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, is_dataclass, replace
from functools import partial, reduce
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

from hydra.utils import instantiate
from omegaconf import OmegaConf

from synthboard.common.code_keys import (
    Trace,
    import_paths_in,
    libraries_of,
    trace_code,
    trace_script,
)
from synthboard.common.errors import InputError, check_names, unknown_name
from synthboard.common.keys import key_of
from synthboard.common.packaged import is_packaged
from synthboard.common.plugins import locate
from synthboard.common.structured import Unconfigured, structured
from synthboard.common.versions import versions
from synthboard.generators.contract import KEEP_RULES, Generator, RelatedGenerator
from synthboard.generators.keep_rules import keeping_rules
from synthboard.generators.outside.environment import Environment, EnvironmentOwner
from synthboard.generators.outside.packaged import ThirdPartyGenerator
from synthboard.generators.outside.remote import WORKER_REQUIREMENTS, RemoteGenerator
from synthboard.planning.remote_class import files_within_timeout, placeholder_class
from synthboard.store.files import file_digest
from synthboard.store.records import CodeState
from synthboard.tabular.config import escape_interpolation

OWN_KEYS = ("_reference_", "_search_")
ENVIRONMENT_KEY = "_environment_"
NUMBER_OR_TRUTH = re.compile(r"[-+]?\.?\d[\d.e+-]*|true|false", re.IGNORECASE)


@dataclass(frozen=True)
class GeneratorCode:
    """The code that a generator's config names."""

    generator_class: type
    import_paths: list[str]
    trace: Trace
    # Of the libraries that it uses in synthboard's own Python.
    versions: dict[str, str]
    # For each import path that leads to code, a key for that code and its libraries.
    by_target: dict[str, str]
    environment: Environment | None = None
    versions_in_environment: dict[str, str] = field(default_factory=dict)

    @property
    def imports(self) -> list[str]:
        return list(getattr(self.generator_class, "imports", ()))

    @property
    def named_settings(self) -> list[str]:
        parameters = inspect.signature(self.generator_class).parameters.values()
        return [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]

    def accepts(self, setting: str) -> bool:
        parameters = inspect.signature(self.generator_class).parameters.values()
        return setting in self.named_settings or any(p.kind is p.VAR_KEYWORD for p in parameters)


def find_code(name: str, config: Mapping[str, Any], seconds: float | None = None) -> GeneratorCode:
    """Imports and traces a generator's code. A class in an environment gets `seconds` for it."""
    if "_target_" not in config:
        raise InputError(f"Generator '{name}' needs `_target_`, the import path of its class.")
    if (environment := environment_of(config)) is None:
        return _local_code(name, config)
    if _host_class(config):
        code = _local_code(name, config)
    else:
        code = _remote_code(config, environment, seconds)
    return replace(
        code,
        # A class may be run both with and without an environment, and neither outdates the other.
        by_target={f"{target} in an environment": key for target, key in code.by_target.items()},
        environment=environment,
        versions_in_environment={f"{name}/{n}": v for n, v in environment.versions().items()},
    )


def environment_of(config: Mapping[str, Any]) -> Environment | None:
    if config.get(ENVIRONMENT_KEY) is None:
        return None
    is_program = (host := _host_class(config)) and not issubclass(host, ThirdPartyGenerator)
    return Environment.from_config(
        config[ENVIRONMENT_KEY], () if is_program else WORKER_REQUIREMENTS
    )


def local_class(config: Mapping[str, Any]) -> Any:
    """The generator's class, or None if only its own environment can import it."""
    is_remote = config.get(ENVIRONMENT_KEY) is not None and not _host_class(config)
    return None if is_remote else locate(config["_target_"])


def _host_class(config: Mapping[str, Any]) -> type[EnvironmentOwner] | None:
    """The class, if it is one of ours that runs something in the environment itself."""
    if not is_packaged(target := str(config.get("_target_"))):
        return None
    if isinstance(kind := locate(target), type) and issubclass(kind, EnvironmentOwner):
        return kind
    raise InputError(f"'{target}' needs synthboard's own libraries, so it takes no _environment_.")


def _remote_code(
    config: Mapping[str, Any], environment: Environment, seconds: float | None
) -> GeneratorCode:
    paths = sorted(set(import_paths_in(config)))
    found, targets = trace_code(*paths), set(_targets(config))
    by_target = {p: each.key for p in paths if (each := trace_code(p)).sources or p in targets}
    kind = placeholder_class(environment, config["_target_"], found.key, seconds)
    # The libraries that are installed here are not the ones that it gets.
    return GeneratorCode(kind, paths, found, {}, by_target)


def _local_code(name: str, config: Mapping[str, Any]) -> GeneratorCode:
    kind = locate(config["_target_"])
    if not (isinstance(kind, type) and issubclass(kind, Generator | RelatedGenerator)):
        raise InputError(
            f"'{config['_target_']}' is no generator: that is a class with "
            "fit(data, schema, seed) and sample(rows, seed)."
        )
    imports = getattr(kind, "imports", ())
    for top in {module.partition(".")[0] for module in imports}:
        if find_spec(top) is None:
            extra = getattr(kind, "extra", None)
            remedy = f"pip install '.[{extra}]'" if extra else f"pip install {top}"
            raise Unconfigured(f"Generator '{name}' needs {top}: {remedy}.")
    named = {target: locate(target) for target in _targets(config)}
    # A class may be defined elsewhere than its `_target_` says.
    homes = {path: {path} for path in import_paths_in(config)}
    homes |= {target: {target, _definition_path(target, found)} for target, found in named.items()}
    by_target = {
        path: key_of(each.key, versions(each.libraries | libraries_of(named.get(path))))
        for path, paths in homes.items()
        if (each := trace_code(*paths)).sources or path in named
    }
    paths = sorted(set().union(*homes.values()))
    found = trace_code(*paths)
    return GeneratorCode(
        kind, paths, found, versions(found.libraries | libraries_of(kind)), by_target
    )


def _definition_path(target: str, found: Any) -> str:
    module, name = getattr(found, "__module__", None), getattr(found, "__name__", None)
    return f"{module}.{name}" if module and name else target


def checked_settings(
    name: str, code: GeneratorCode, config: Mapping[str, Any], from_environment: Collection[str]
) -> dict[str, Any]:
    """Refuses bad settings, and gives the others the types that the class declares."""
    keep_rules = config.get(KEEP_RULES, False)
    if not isinstance(keep_rules, bool):
        raise InputError(f"generator.{KEEP_RULES} must be true or false, not {keep_rules!r}.")
    if not keep_rules:
        # Off is the same entrant as unset.
        config = {key: value for key, value in config.items() if key != KEEP_RULES}
    settings = {k: v for k, v in config.items() if not k.startswith("_") and k != KEEP_RULES}
    special = [*OWN_KEYS, ENVIRONMENT_KEY, "_target_", KEEP_RULES]
    check_names(f"key of generator '{name}':", config.keys() - {*settings, "_recursive_"}, special)
    signature = inspect.signature(code.generator_class)
    for key in (*settings, *(config.get("_search_") or {})):
        if not code.accepts(key.partition(".")[0]):
            raise unknown_name(f"setting of generator '{name}':", key, code.named_settings)
    try:
        signature.bind(**settings)
    except TypeError as error:
        raise Unconfigured(f"Generator '{name}': {error}. Set it as generator.NAME=…") from None
    if is_dataclass(code.generator_class) and is_packaged(code.generator_class.__module__):
        typed = vars(structured(code.generator_class, escape_interpolation(settings), "generator."))
    else:
        # A variable of the environment is always text.
        known = settings.keys() & from_environment & signature.parameters.keys()
        typed = {key: _as_declared(settings[key], signature.parameters[key]) for key in known}
    return {key: typed[key] if typed.get(key, v) != v else v for key, v in config.items()}


def files_read(
    code: GeneratorCode, config: Mapping[str, Any], seconds: float | None
) -> tuple[dict[str, str], CodeState]:
    """A key for each file that the generator says it reads, and the state of all its code."""
    paths = list(code.environment.local_packages) if code.environment else []
    if hasattr(code.generator_class, "files"):
        generator = _build_class(config)
        is_remote = isinstance(generator, RemoteGenerator)
        paths += map(
            Path, files_within_timeout(generator, seconds) if is_remote else generator.files()
        )
    keys, digests, modules = {}, {}, dict(code.trace.files)
    for path in paths:
        imported = trace_script(path) if path.suffix == ".py" else Trace()
        digests[str(path)] = file_digest(path) or ""
        keys[str(path)] = key_of(digests[str(path)], imported.key)
        modules |= imported.files
    return keys, CodeState(code.trace.packaged, modules, digests)


def _as_declared(value: Any, parameter: inspect.Parameter) -> Any:
    declared = {parameter.annotation, *get_args(parameter.annotation), type(parameter.default)}
    if not isinstance(value, str) or declared & {str, "str"}:
        return value
    # As the same word would be read on the command line.
    return (
        OmegaConf.from_dotlist([f"value={value}"]).value
        if NUMBER_OR_TRUTH.fullmatch(value)
        else value
    )


def build(config: Mapping[str, Any], **changes: Any) -> Any:
    """A new, unfitted generator. Nested `_target_`s are built as Hydra builds them.

    A change may have a dotted name, such as `optimizer.lr`.
    """
    if not config.get(KEEP_RULES):
        return _build_class(config, **changes)
    return keeping_rules(partial(_build_class, config, **changes))


def _build_class(config: Mapping[str, Any], /, **changes: Any) -> Any:
    not_for_class = (*OWN_KEYS, ENVIRONMENT_KEY, KEEP_RULES)
    settings = {key: deepcopy(value) for key, value in config.items() if key not in not_for_class}
    for dotted, value in changes.items():
        *parents, last = dotted.split(".")
        reduce(lambda inner, key: inner.setdefault(key, {}), parents, settings)[last] = value
    target, environment = settings.pop("_target_"), environment_of(config)
    if environment and not _host_class(config):
        return RemoteGenerator(environment, target, settings)
    generator = locate(target)(**instantiate(escape_interpolation(settings), _convert_="all") or {})
    if environment:
        generator.environment = environment
    return generator


def _targets(config: Any) -> Iterator[str]:
    if isinstance(config, Mapping) and "_target_" in config:
        yield config["_target_"]
    if isinstance(config, Mapping | list):
        for item in config.values() if isinstance(config, Mapping) else config:
            yield from _targets(item)

"""Checks a generator's config, finds its code, and builds it."""

import inspect
import re
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, is_dataclass, replace
from functools import reduce
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

from hydra.utils import instantiate
from omegaconf import OmegaConf

from synthboard.common.errors import InputError, unknown_name
from synthboard.common.keys import key_of
from synthboard.common.plugins import locate
from synthboard.common.versions import versions
from synthboard.config.settings import Unconfigured, structured
from synthboard.generators.contract import Generator, RelatedGenerator
from synthboard.generators.outside.environment import Environment, Host
from synthboard.generators.outside.packaged import INSIDE, Packaged
from synthboard.generators.outside.remote import CLASS_NEEDS, Remote
from synthboard.planning.code import code_key, is_ours, script_key
from synthboard.planning.remote_class import stand_in
from synthboard.store.files import file_digest
from synthboard.tabular.config import literal

OWN_KEYS = ("_reference_", "_search_")
ENVIRONMENT_KEY = "_environment_"
NUMBER_OR_TRUTH = re.compile(r"[-+]?\.?\d[\d.e+-]*|true|false", re.IGNORECASE)


@dataclass(frozen=True)
class Code:
    """The code that a generator's config names."""

    kind: type
    modules: list[str]
    key: str
    versions: dict[str, str]
    # For each `_target_`, nested ones too, a key for its own code and libraries.
    by_target: dict[str, str]
    environment: Environment | None = None
    # A key for our code that runs in the environment, and for the versions there.
    environment_key: str = ""

    @property
    def imports(self) -> list[str]:
        return list(getattr(self.kind, "imports", ()))

    @property
    def named_settings(self) -> list[str]:
        parameters = inspect.signature(self.kind).parameters.values()
        return [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]

    def accepts(self, setting: str) -> bool:
        parameters = inspect.signature(self.kind).parameters.values()
        return setting in self.named_settings or any(p.kind is p.VAR_KEYWORD for p in parameters)


def find_code(name: str, config: Mapping[str, Any]) -> Code:
    if "_target_" not in config:
        raise InputError(f"Generator '{name}' needs `_target_`, the import path of its class.")
    if (environment := environment_of(config)) is None:
        return _local_code(name, config)
    if host := _host(config):
        code = _local_code(name, config)
        ours = [f"{INSIDE}.{host.adapter.partition('.')[0]}"] if issubclass(host, Packaged) else []
    else:
        code, ours = _remote_code(config, environment), [Remote.__module__]
    resolved, inside = environment.versions(), code_key(*ours)[0]
    # A class may be run both with and without an environment, and neither outdates the other.
    by_target = {f"{t} in an environment": key_of(key, inside) for t, key in code.by_target.items()}
    return replace(
        code,
        versions=code.versions | {f"{name}/{package}": v for package, v in resolved.items()},
        by_target=by_target,
        environment=environment,
        environment_key=key_of(inside, resolved, environment.folder.name),
    )


def environment_of(config: Mapping[str, Any]) -> Environment | None:
    if config.get(ENVIRONMENT_KEY) is None:
        return None
    is_program = (host := _host(config)) and not issubclass(host, Packaged)
    return Environment.from_config(config[ENVIRONMENT_KEY], () if is_program else CLASS_NEEDS)


def local_class(config: Mapping[str, Any]) -> Any:
    """The generator's class, or None if only its own environment can import it."""
    is_remote = config.get(ENVIRONMENT_KEY) is not None and not _host(config)
    return None if is_remote else locate(config["_target_"])


def _host(config: Mapping[str, Any]) -> type[Host] | None:
    """The class, if it is one of ours that runs something in the environment itself."""
    if not is_ours(target := str(config.get("_target_"))):
        return None
    if isinstance(kind := locate(target), type) and issubclass(kind, Host):
        return kind
    raise InputError(f"'{target}' needs synthboard's own libraries, so it takes no _environment_.")


def _remote_code(config: Mapping[str, Any], environment: Environment) -> Code:
    homes = {target: target.rpartition(".")[0] for target in _targets(config)}
    modules = sorted(set(homes.values()))
    key = code_key(*modules)[0]
    by_target = {target: code_key(home)[0] for target, home in homes.items()}
    return Code(stand_in(environment, config["_target_"], key), modules, key, {}, by_target)


def _local_code(name: str, config: Mapping[str, Any]) -> Code:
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
    homes = {target: found.__module__ or target for target, found in named.items()}
    modules = sorted(set(homes.values()))
    key, libraries = code_key(*modules)
    by_target = {target: _code_and_libraries(homes[target], named[target]) for target in named}
    return Code(kind, modules, key, versions([*libraries, *imports]), by_target)


def _code_and_libraries(module: str, found: object) -> str:
    key, libraries = code_key(module)
    return key_of(key, versions([*libraries, *getattr(found, "imports", ())]))


def checked_settings(
    name: str, code: Code, config: Mapping[str, Any], from_environment: Collection[str]
) -> dict[str, Any]:
    """Refuses bad settings, and gives the others the types that the class declares."""
    settings = {key: value for key, value in config.items() if not key.startswith("_")}
    special = [*OWN_KEYS, ENVIRONMENT_KEY, "_target_"]
    for key in config.keys() - settings.keys() - {*special, "_recursive_"}:
        raise unknown_name(f"key of generator '{name}':", key, special)
    signature = inspect.signature(code.kind)
    for key in (*settings, *(config.get("_search_") or {})):
        if not code.accepts(key.partition(".")[0]):
            raise unknown_name(f"setting of generator '{name}':", key, code.named_settings)
    try:
        signature.bind(**settings)
    except TypeError as error:
        raise Unconfigured(f"Generator '{name}': {error}. Set it as generator.NAME=…") from None
    if is_dataclass(code.kind) and is_ours(code.kind.__module__):
        typed = vars(structured(code.kind, literal(settings), "generator."))
    else:
        # A variable of the environment is always text.
        known = settings.keys() & from_environment & signature.parameters.keys()
        typed = {key: _as_declared(settings[key], signature.parameters[key]) for key in known}
    return {key: typed[key] if typed.get(key, v) != v else v for key, v in config.items()}


def file_keys(code: Code, config: Mapping[str, Any]) -> dict[str, str]:
    """A key for each file that the generator says it reads."""
    paths = map(Path, build(config).files() if hasattr(code.kind, "files") else [])
    return {str(p): key_of(file_digest(p), p.suffix == ".py" and script_key(p)) for p in paths}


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
    settings = {k: deepcopy(v) for k, v in config.items() if k not in (*OWN_KEYS, ENVIRONMENT_KEY)}
    for dotted, value in changes.items():
        *parents, last = dotted.split(".")
        reduce(lambda inner, key: inner.setdefault(key, {}), parents, settings)[last] = value
    target, environment = settings.pop("_target_"), environment_of(config)
    if environment and not _host(config):
        return Remote(environment, target, settings)
    generator = locate(target)(**instantiate(literal(settings), _convert_="all") or {})
    if environment:
        generator.environment = environment
    return generator


def _targets(config: Any) -> Iterator[str]:
    if isinstance(config, Mapping) and "_target_" in config:
        yield config["_target_"]
    if isinstance(config, Mapping | list):
        for item in config.values() if isinstance(config, Mapping) else config:
            yield from _targets(item)

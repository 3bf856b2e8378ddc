"""Checks a generator's config, and says what its samples depend on."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hydra.utils import instantiate

from synthboard.common.errors import InputError, unknown_name
from synthboard.common.keys import key_of
from synthboard.common.plugins import locate
from synthboard.config.code import code_key, script_key, versions
from synthboard.config.settings import Unconfigured, structured
from synthboard.generators.contract import Generator, RelatedGenerator
from synthboard.store.files import file_digest
from synthboard.tabular.config import literal

OWN_KEYS = ("_reference_", "_search_")


@dataclass(frozen=True)
class Code:
    """The code that a generator's config names."""

    kind: type
    modules: list[str]
    key: str
    versions: dict[str, str]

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
    modules = sorted({locate(target).__module__ for target in _targets(config)})
    key, libraries = code_key(*modules)
    return Code(kind, modules, key, versions([*libraries, *imports]))


def check_settings(name: str, code: Code, config: Mapping[str, Any]) -> str:
    """Refuses bad settings. Returns a key for the files that the generator says it reads."""
    settings = {key: value for key, value in config.items() if not key.startswith("_")}
    for key in config.keys() - settings.keys() - {*OWN_KEYS, "_target_", "_recursive_"}:
        raise unknown_name(f"key of generator '{name}':", key, [*OWN_KEYS, "_target_"])
    signature = inspect.signature(code.kind)
    for key in (*settings, *(config.get("_search_") or {})):
        if not code.accepts(key):
            raise unknown_name(f"setting of generator '{name}':", key, code.named_settings)
    try:
        signature.bind(**settings)
    except TypeError as error:
        raise Unconfigured(f"Generator '{name}': {error}. Set it as generator.NAME=…") from None
    if is_dataclass(code.kind) and code.kind.__module__.startswith("synthboard."):
        structured(code.kind, literal(settings), "generator.")
    files = build(config).files() if hasattr(code.kind, "files") else []
    scripts = [script_key(Path(path)) for path in files if Path(path).suffix == ".py"]
    return key_of([file_digest(Path(path)) for path in files], scripts)


def build(config: Mapping[str, Any], **changes: Any) -> Any:
    """A new, unfitted generator. Nested `_target_`s are built as Hydra builds them."""
    settings = {key: value for key, value in config.items() if key not in OWN_KEYS} | changes
    kind = locate(settings.pop("_target_"))
    return kind(**instantiate(literal(settings), _convert_="all") or {})


def _targets(config: Any) -> Iterator[str]:
    if isinstance(config, Mapping) and "_target_" in config:
        yield config["_target_"]
    if isinstance(config, Mapping | list):
        for item in config.values() if isinstance(config, Mapping) else config:
            yield from _targets(item)

"""The one validator of configs: it merges a config into a dataclass, which catches typos."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from omegaconf import MISSING, OmegaConf
from omegaconf.errors import ConfigKeyError, MissingMandatoryValue, OmegaConfBaseException

from synthboard.common.errors import InputError, unknown_name

T = TypeVar("T")


class Unconfigured(InputError):
    """A choice can't run as it is, as when a setting that has no default was not given."""

    def __init__(self, message: str, group: str = "generator") -> None:
        super().__init__(message)
        self.group = group


def structured(
    kind: type[T],
    config: Any,
    prefix: str = "",
    other_keys: Sequence[str] = (),
    strict: bool = False,
) -> T:
    """Returns the config as that dataclass, or raises an error that names the wrong key.

    `prefix` goes before the keys in errors, and `other_keys` are also offered for a misspelt one.
    `strict` refuses what would silently change a user's text: a truth value, which YAML makes of
    a word such as No, and ???, which OmegaConf takes for no value.
    """
    values = OmegaConf.to_container(config) if OmegaConf.is_config(config) else config
    _check_shape(kind, values, prefix, strict)
    try:
        return cast(T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(kind), config)))
    except MissingMandatoryValue as error:
        key = f"{prefix}{error.full_key}"
        raise Unconfigured(f"{key} has no default. Set it.", key.partition(".")[0]) from None
    except OmegaConfBaseException as error:
        key = f"{prefix}{error.full_key}"
        if isinstance(error, ConfigKeyError) and is_dataclass(error.object_type):
            valid = [item.name for item in fields(error.object_type)]
            if error.object_type is kind:
                valid += other_keys
            parent = key.removesuffix(str(error.key))
            raise unknown_name("setting", key, [parent + name for name in valid]) from None
        raise InputError(f"{key}: {str(error).splitlines()[0]}") from None


def _check_shape(kind: Any, value: Any, prefix: str, strict: bool) -> None:
    """OmegaConf names no key if a list stands for a mapping, and may let one pass for a number."""
    allowed = set(get_args(kind)) - {NoneType} if isinstance(kind, UnionType) else {kind}
    if strict and value == MISSING:
        raise InputError(f"`{prefix.removesuffix('.')}` is {MISSING}. Give it a value.")
    is_unresolved = isinstance(value, str) and (value == MISSING or "${" in value)
    if value is None or is_unresolved or len(allowed) > 1 or Any in allowed:
        return
    [kind], key = allowed, prefix.removesuffix(".")
    if is_dataclass(kind) or get_origin(kind) is dict:
        if not isinstance(value, dict):
            raise InputError(f"`{key}` must hold lines of `name: value`, not {value!r}.")
        hints = (
            get_type_hints(kind) if is_dataclass(kind) else dict.fromkeys(value, get_args(kind)[1])
        )
        for name, item in value.items():
            _check_shape(hints.get(name, Any), item, f"{prefix}{name}.", strict)
    elif get_origin(kind) is list:
        if not isinstance(value, list | tuple):
            raise InputError(f"`{key}` must be a list, as in [a,b], not {value!r}.")
        for item in value:
            _check_shape(get_args(kind)[0], item, prefix, strict)
    elif strict and kind is str and isinstance(value, bool):
        raise InputError(f"`{key}` must be text, not {value!r}. Put it in quotes.")
    elif kind in (str, int, float, bool) and isinstance(value, dict | list):
        raise InputError(f"`{key}` takes one value, not {value!r}.")

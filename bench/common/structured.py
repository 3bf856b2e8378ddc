"""The one validator of configs: it merges a config into a dataclass, which catches typos."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast

from omegaconf import OmegaConf
from omegaconf.errors import ConfigKeyError, MissingMandatoryValue, OmegaConfBaseException

from synthboard.common.errors import InputError, unknown_name

T = TypeVar("T")


class Unconfigured(InputError):
    """A choice can't run as it is, as when a setting that has no default was not given."""

    def __init__(self, message: str, group: str = "generator") -> None:
        super().__init__(message)
        self.group = group


def structured(kind: type[T], config: Any, prefix: str = "", other_keys: Sequence[str] = ()) -> T:
    """Returns the config as that dataclass, or raises an error that names the wrong key.

    `prefix` goes before the keys in errors, and `other_keys` are also offered for a misspelt one.
    """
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

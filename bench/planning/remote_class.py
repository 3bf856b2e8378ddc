"""What planning must know of a class that only its own environment can import."""

from collections.abc import Collection
from functools import cache
from inspect import Parameter, Signature

from synthboard.common.errors import InputError, ShareableError
from synthboard.generators.outside.environment import Environment
from synthboard.generators.outside.remote import Process, Remote

ANY = Parameter("_settings_", Parameter.VAR_KEYWORD)


def stand_in(environment: Environment, target: str, code_key: str) -> type:
    """A class with the real one's signature, and with `files` and `iterations` if that has them.

    Until the environment is built, it takes any setting.
    """
    if not environment.is_built:
        return _class([ANY], ())
    return _described(environment, target, code_key)


@cache
def _described(environment: Environment, target: str, code_key: str) -> type:
    """`code_key` is there so that an edited class is described anew."""
    try:
        found = Process(environment, target).description
    except ShareableError as error:
        raise InputError(f"Can't import '{target}' in its environment: {error}") from error
    named = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=Parameter.empty if required else None)
        for name, required in found["settings"].items()
    ]
    return _class(named + [ANY] * found["takes_any"], found["has"])


def _class(parameters: list[Parameter], has: Collection[str]) -> type:
    members = dict.fromkeys(has, True) | {"fit": Remote.fit, "sample": Remote.sample}
    return type("Remote", (), members | {"__signature__": Signature(parameters)})

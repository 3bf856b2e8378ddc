"""What planning must know of a class that only its own environment can import."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache
from inspect import Parameter, Signature
from pathlib import Path

from synthboard.common.errors import InputError, ShareableError
from synthboard.generators.outside.environment import Environment
from synthboard.generators.outside.remote import RemoteGenerator, WorkerProcess

ANY = Parameter("_settings_", Parameter.VAR_KEYWORD)


def stand_in(environment: Environment, target: str, code_key: str, seconds: float | None) -> type:
    """A class with the real one's signature, and with `files` and `iterations` if that has them.

    It takes any setting until the environment is built. So does one whose import outlasts
    `seconds`: its cells then meet that limit themselves, and the others go on.
    """
    if environment.is_built:
        with suppress(TimeoutError):
            return _described(environment, target, code_key, seconds)
    return _class([ANY], ())


def files_in_time(generator: RemoteGenerator, seconds: float | None) -> list[Path]:
    """None are known of a class that can't be made in that time, and whose cells will time out."""
    try:
        return generator.files(seconds)
    except TimeoutError:
        return []


@cache
def _described(environment: Environment, target: str, code_key: str, seconds: float | None) -> type:
    """`code_key` is there so that an edited class is described anew."""
    try:
        found = WorkerProcess(environment, target, seconds).description
    except ShareableError as error:
        raise InputError(f"Can't import '{target}' in its environment: {error}") from error
    named = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=Parameter.empty if required else None)
        for name, required in found["settings"].items()
    ]
    return _class(named + [ANY] * found["takes_any"], found["has"])


def _class(parameters: list[Parameter], has: Collection[str]) -> type:
    members = dict.fromkeys(has, True) | {
        "fit": RemoteGenerator.fit,
        "sample": RemoteGenerator.sample,
    }
    return type("Remote", (), members | {"__signature__": Signature(parameters)})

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


def placeholder_class(
    environment: Environment, target: str, code_key: str, seconds: float | None
) -> type:
    """A class with the real one's signature, and with `files` and `iterations` if that has them.

    It takes any setting until the environment is built. So does one whose import outlasts
    `seconds`: its cells then meet that limit themselves, and the others go on.
    """
    if environment.is_built:
        with suppress(TimeoutError):
            return _described_class(environment, target, code_key, seconds)
    return _placeholder_class([ANY], ())


def files_within_timeout(generator: RemoteGenerator, seconds: float | None) -> list[Path]:
    """The files that the generator reads. None if it can't start in time: its cells will fail."""
    try:
        return generator.files(seconds)
    except TimeoutError:
        return []


@cache
def _described_class(
    environment: Environment, target: str, code_key: str, seconds: float | None
) -> type:
    """`code_key` is there so that an edited class is described anew."""
    try:
        found = WorkerProcess(environment, target, seconds).description
    except ShareableError as error:
        raise InputError(f"Can't import '{target}' in its environment: {error}") from error
    named = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=Parameter.empty if required else None)
        for name, required in found["settings"].items()
    ]
    return _placeholder_class([*named, ANY] if found["takes_any"] else named, found["has"])


def _placeholder_class(parameters: list[Parameter], has: Collection[str]) -> type:
    members = dict.fromkeys(has, True) | {
        "fit": RemoteGenerator.fit,
        "sample": RemoteGenerator.sample,
    }
    return type("Remote", (), members | {"__signature__": Signature(parameters)})

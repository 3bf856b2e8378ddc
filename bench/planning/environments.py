"""Builds the environments that a command needs, and shows how that goes."""

import time
from collections.abc import Mapping

from rich.console import Console
from rich.text import Text

from synthboard.common.errors import ShareableError
from synthboard.generators.outside.environment import Environment


def build_all(names: Mapping[Environment, str]) -> bool:
    """Whether all are built. A failure is told here, and again by each cell that it fails."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    return all([_build(environment, name, console) for environment, name in names.items()])  # noqa: C419


def _build(environment: Environment, name: str, console: Console) -> bool:
    if environment.is_built:
        return True
    start = time.monotonic()
    console.print(f"Building the environment of {name}, once, in {environment.folder}")
    with console.status(Text(name)) as status:

        def show(line: str) -> None:
            if console.is_terminal:
                status.update(Text(f"{name}: {line.strip()}", no_wrap=True, overflow="ellipsis"))
            elif not line.startswith(" + "):
                console.print(f"  {line}")

        try:
            environment.build(show)
        except ShareableError as error:
            console.print(f"{name}: {error if console.is_terminal else error.shared}")
            return False
    console.print(f"Built the environment of {name} in {time.monotonic() - start:.0f} s.")
    return True

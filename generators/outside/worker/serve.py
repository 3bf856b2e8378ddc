"""The program that holds one generator in its environment, and answers the harness's calls.

The messages have two pipes to themselves, so `print` and `breakpoint()` work as anywhere else.
"""

from __future__ import annotations

import contextlib
import faulthandler
import inspect
import os
import sys
import traceback
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

OPTIONS = ("iterations", "fits_in_sample", "collapse_advice")


class WorkerSchema(SimpleNamespace):
    """The fields of synthboard's schema, and its lists of columns. The real one needs 3.11."""

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.columns.items() if kind in kinds]

    @property
    def numeric(self) -> list[str]:
        return self.of_kind("numerical", "datetime")

    @property
    def categorical(self) -> list[str]:
        return self.of_kind("categorical")


class RequestHandler:
    def __init__(self, messages: Any) -> None:
        self._messages = messages

    def load(self, target: str, folders: list[str]) -> dict[str, Any]:
        """Imports the class, and says which settings it takes."""
        # Last, so that a user's `random.py` can't stand in for a library.
        sys.path.extend(folders)
        self._class = kind = _import_object(target)
        if not (isinstance(kind, type) and hasattr(kind, "fit") and hasattr(kind, "sample")):
            raise TypeError(f"{target} is no class with fit() and sample()")
        for module in getattr(kind, "imports", ()):
            import_module(module)
        found = inspect.signature(kind).parameters.values()
        named = [each for each in found if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        return {
            "settings": {each.name: each.default is each.empty for each in named},
            "takes_any": any(each.kind is each.VAR_KEYWORD for each in found),
            "has": [name for name in ("files", "iterations") if hasattr(kind, name)],
        }

    def create(self, settings: dict[str, Any]) -> Any:
        self._generator = generator = self._class(**_instantiate(settings))
        options = {name: getattr(generator, name) for name in OPTIONS if hasattr(generator, name)}
        if options.get("iterations"):
            options[options["iterations"]] = getattr(generator, options["iterations"])
        return self._messages.to_built_in(options)

    def files(self) -> list[str]:
        return [str(path) for path in getattr(self._generator, "files", list)()]

    def fit(self, data: Any, schema: dict[str, Any], seed: int) -> Any:
        self._generator.fit(self._messages.unpack_frame(data), WorkerSchema(**schema), seed)
        return self._messages.to_built_in(getattr(self._generator, "details", None))

    def sample(self, rows: int, seed: int) -> Any:
        frame = self._generator.sample(rows, seed)
        if not isinstance(frame, self._messages.pd.DataFrame):
            raise TypeError(f"sample() returned {type(frame).__name__}, not a DataFrame.")
        return self._messages.pack_frame(frame)


def _import_object(target: str) -> Any:
    module, _, name = target.rpartition(".")
    return getattr(import_module(module), name)


def _instantiate(value: Any) -> Any:
    """Makes each nested `_target_` into its object."""
    if isinstance(value, list):
        return [_instantiate(item) for item in value]
    if not isinstance(value, dict):
        return value
    items = {key: _instantiate(item) for key, item in value.items()}
    if "_target_" not in items:
        return items
    target, is_partial = _import_object(items.pop("_target_")), items.pop("_partial_", False)
    make = partial(target, *items.pop("_args_", ()), **items)
    return make if is_partial else make()


def _make_this_folder_importable() -> None:
    """Gives it its usual name, in a package that is otherwise empty but for `Schema`."""
    for name in ("synthboard", "synthboard.generators", "synthboard.generators.outside"):
        package = sys.modules[name] = ModuleType(name)
        vars(package).update(__path__=[], Schema=WorkerSchema)
    package.__path__ = [str(Path(__file__).parents[1])]


def serve(reading: int, writing: int) -> None:
    faulthandler.enable()
    _make_this_folder_importable()
    from synthboard.generators.outside.worker import messages

    requests, replies = os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
    handler = RequestHandler(messages)
    for descriptor in (reading, writing):
        os.set_inheritable(descriptor, False)
    reply: tuple[Any, Any]
    with contextlib.suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            name, arguments = messages.receive(requests)
            try:
                reply = (None, getattr(handler, name)(*arguments))
            except Exception as error:
                reply = ((type(error).__name__, str(error), traceback.format_exc()), None)
            messages.send(replies, reply)


if __name__ == "__main__":
    # Python put this folder first, where its files would hide the libraries of the same names.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).resolve().parent]
    serve(int(sys.argv[1]), int(sys.argv[2]))

"""Presents a class that runs in another environment as an ordinary generator."""

import contextlib
import os
import select
import subprocess
import sys
import time
import weakref
from dataclasses import asdict
from functools import cached_property
from importlib.machinery import PathFinder
from pathlib import Path
from typing import IO, Any

import pandas as pd

from synthboard.common.errors import WITHHELD, ShareableError
from synthboard.common.subprocesses import kill_with_descendants
from synthboard.generators.outside.environment import Environment
from synthboard.generators.outside.worker import messages, serve
from synthboard.tabular.schema import Schema

# A class is given a DataFrame, whatever else it asks for.
WORKER_REQUIREMENTS = ("pandas",)
SITES = {"site-packages", "dist-packages"}
EXIT_SECONDS = 2


class RemoteError(ShareableError):
    """An exception that was raised in the worker process."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(f"{kind}. {WITHHELD}")
        self.args = (f"{kind}: {message}",)


class WorkerProcess:
    """A Python in the environment that has imported the class. It ends with this object.

    A call that is unanswered `seconds` after the start ends it, and raises a TimeoutError.
    """

    def __init__(self, environment: Environment, target: str, seconds: float | None = None) -> None:
        environment.require_built()
        self._deadline = None if seconds is None else time.monotonic() + seconds
        (worker_in, our_out), (our_in, worker_out) = os.pipe(), os.pipe()
        self._requests, self._replies = os.fdopen(our_out, "wb"), os.fdopen(our_in, "rb")
        try:
            self._child = subprocess.Popen(
                [environment.interpreter, serve.__file__, str(worker_in), str(worker_out)],
                pass_fds=(worker_in, worker_out),
                env=environment.variables(),
            )
        finally:
            os.close(worker_in)
            os.close(worker_out)
        weakref.finalize(self, _end_process, self._child, self._requests, self._replies)
        self.description: dict[str, Any] = self.call("load", target, _import_folders(target))

    def call(self, name: str, *arguments: Any) -> Any:
        try:
            messages.send(self._requests, (name, arguments))
            self._await_reply()
            error, result = messages.receive(self._replies)
        except (EOFError, BrokenPipeError):
            ending = describe_exit(self._child.wait())
            raise ShareableError(f"The generator's process {ending}.") from None
        if error is None:
            return result
        kind, message, trace = error
        # The second is torch's, for a GPU.
        is_out_of_memory = kind in ("MemoryError", "OutOfMemoryError")
        raised = MemoryError(message) if is_out_of_memory else RemoteError(kind, message)
        raised.add_note(f"In the generator's environment:\n{trace}")
        raise raised

    def _await_reply(self) -> None:
        if self._deadline is None:
            return
        if not select.select([self._replies], [], [], max(self._deadline - time.monotonic(), 0))[0]:
            kill_with_descendants(self._child)
            raise TimeoutError


class RemoteGenerator:
    """Starts its process when it is first needed, and keeps it from `fit` to the last `sample`."""

    def __init__(self, environment: Environment, target: str, settings: dict[str, Any]) -> None:
        self._environment, self._target, self._settings = environment, target, settings
        # Starting Python and importing, which are no part of a fit's time.
        self.setup_seconds = 0.0

    def __deepcopy__(self, memo: object) -> "RemoteGenerator":
        """Returns an unfitted copy, since a process can't be copied."""
        return RemoteGenerator(self._environment, self._target, self._settings)

    def __getattr__(self, name: str) -> Any:
        """Looks up the optional parts of the contract, which the worker reported."""
        if not name.startswith(("_", "fit_", "sample_")) and name in self._started[1]:
            return self._started[1][name]
        raise AttributeError(name)

    def files(self, seconds: float | None = None) -> list[Path]:
        process = WorkerProcess(self._environment, self._target, seconds)
        process.call("create", self._settings)
        return [Path(name) for name in process.call("files")]

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        fields = asdict(schema)
        self.details = self._started[0].call("fit", messages.pack_frame(data), fields, seed)

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        return messages.unpack_frame(self._started[0].call("sample", rows, seed))

    @cached_property
    def _started(self) -> tuple[WorkerProcess, dict[str, Any]]:
        start = time.perf_counter()
        process = WorkerProcess(self._environment, self._target)
        self.setup_seconds = time.perf_counter() - start
        return process, process.call("create", self._settings)


def in_environment(target: str, environment: dict[str, Any], /, **settings: Any) -> RemoteGenerator:
    """Returns an unfitted generator that runs a class in an environment of its own.

    The environment is built now if need be. Pass the result to `check_generator`.

    Args:
        target: The import path of the class.
        environment: What a config's `_environment_` holds: `requirements`, and optionally `python`
            and `setup`.
        settings: The keyword arguments that the class is constructed with.

    >>> environment = {"requirements": ["numpy==1.26.4"]}
    >>> mine = in_environment("mine.Mine", environment, epochs=1)  # doctest: +SKIP
    """
    built = Environment.from_config(environment, WORKER_REQUIREMENTS)
    built.build(lambda line: print(line, file=sys.stderr))
    return RemoteGenerator(built, target, settings)


def describe_exit(status: int) -> str:
    return f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"


def _import_folders(target: str) -> list[str]:
    """Lists the working directory, and the folder of a user's module that the harness finds."""
    own = [entry for entry in sys.path if not SITES & set(Path(entry).parts)]
    top = target.partition(".")[0]
    found = (entry for entry in own if top != "synthboard" and PathFinder.find_spec(top, [entry]))
    return [str(Path.cwd()), *found]


def _end_process(child: subprocess.Popen[bytes], *pipes: IO[bytes]) -> None:
    for pipe in pipes:
        with contextlib.suppress(BrokenPipeError):
            pipe.close()
    try:
        child.wait(EXIT_SECONDS)
    except subprocess.TimeoutExpired:
        kill_with_descendants(child)

"""A worker's side of the fork server."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synthboard.execution.processes.cgroup import memory_kills
from synthboard.execution.processes.supervision import StepOutcome

SERVER = "synthboard.execution.processes.fork_server"
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
    "TORCHINDUCTOR_COMPILE_THREADS",
)


@dataclass
class _Server:
    process: subprocess.Popen[str]
    threads: int
    # Set while it waits for another run: the environment variables that the last run ended with.
    idle_variables: dict[str, str] | None = None

    def suits(self, threads: int) -> bool:
        """Libraries read their thread count and other variables once, when they are imported."""
        same_variables = self.idle_variables in (None, dict(os.environ))
        return self.process.poll() is None and self.threads == threads and same_variables

    def send(self, request: dict[str, Any]) -> None:
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def receive(self) -> Any:
        assert self.process.stdout
        return json.loads(self.process.stdout.readline())


# A process has at most one, and never shares it with a fork of itself.
_servers: list[_Server] = []
os.register_at_fork(after_in_child=_servers.clear)


def own_search_path() -> list[str]:
    return [entry for entry in sys.path if entry]


@contextlib.contextmanager
def preloading(step: str) -> Iterator[None]:
    """Starts a server on a step's imports, for a cell that may come. If none does, it is killed."""
    if _servers:
        yield
        return
    search_path = own_search_path()
    server = _start(1, search_path, Path(os.devnull))
    place = {"folder": str(Path.cwd()), "search_path": search_path, "log": os.devnull}
    server.send(place | {"step": step, "imports": []})
    try:
        yield
    finally:
        if server.idle_variables is None:
            server.process.kill()
            close_server()


def run_isolated(request: dict[str, Any], threads: int, search_path: list[str]) -> StepOutcome:
    kills = memory_kills()
    outcome = _ask_server(request, threads, search_path)
    # A scheduler sends SIGTERM to every process of a job that it is about to kill and requeue.
    # That is no fault of the cell, and recording a failure would end the job for good.
    if outcome.exit_code == -signal.SIGTERM:
        outcome = _ask_server(request, threads, search_path)
    if outcome.was_killed and memory_kills() > kills:
        return outcome.as_out_of_memory()
    return outcome


def _ask_server(request: dict[str, Any], threads: int, search_path: list[str]) -> StepOutcome:
    log = Path(request["log"])
    log.parent.mkdir(parents=True, exist_ok=True)
    if not (_servers and _servers[0].suits(threads)):
        close_server()
        _start(threads, search_path, log)
    server = _servers[0]
    server.idle_variables = None
    child = None
    with contextlib.suppress(BrokenPipeError, json.JSONDecodeError):
        server.send(request | {"folder": str(Path.cwd()), "search_path": search_path})
        child = server.receive()
        return StepOutcome(**server.receive())
    if child is not None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
    close_server()
    return StepOutcome.from_exit_code(server.process.returncode)


def keep_server() -> None:
    """Lets the server wait for this process's next run, which is spared seconds of imports.

    It lets go of the run's folder and log meanwhile, and leaves when this process does.
    """
    if not _servers or _servers[0].idle_variables is not None:
        return
    server = _servers[0]
    try:
        server.send({"folder": os.sep, "search_path": [], "log": os.devnull})
        server.receive()
        server.idle_variables = dict(os.environ)
    except (BrokenPipeError, json.JSONDecodeError):
        close_server()
    except KeyboardInterrupt:
        # Its answer would be taken for that of the next request.
        close_server()
        raise


def close_server() -> None:
    """The server ends its child and leaves as soon as its input closes."""
    if _servers:
        with contextlib.suppress(BrokenPipeError):
            _servers.pop().process.communicate()


def _start(threads: int, search_path: list[str], log: Path) -> _Server:
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))
    # HMA's output depends on the order of sets of text.
    environment |= {"PYTHONHASHSEED": "0", "PYTHONPATH": os.pathsep.join(search_path)}
    with log.open("a") as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", SERVER, os.environ.get("PYTHONPATH", "")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env=environment,
            # Signals meant for the sweep must not kill it before it has ended its child.
            start_new_session=True,
        )
    _servers.append(_Server(process, threads))
    return _servers[0]

"""A worker's side of the fork server."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synthboard.execution.processes.cgroup import memory_kills
from synthboard.execution.processes.supervision import Outcome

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

# At most one, by its search path and its thread count, which libraries read when imported.
_servers: dict[tuple[int, tuple[str, ...]], subprocess.Popen[str]] = {}


def own_search_path() -> list[str]:
    return [entry for entry in sys.path if entry]


@contextlib.contextmanager
def loading_ahead(step: str) -> Iterator[None]:
    """Starts a server on a step's imports, for a cell that may come. If none does, it is killed."""
    search_path = own_search_path()
    server = _servers[1, tuple(search_path)] = _start(1, search_path, Path(os.devnull))
    print(json.dumps({"step": step, "imports": []}), file=server.stdin, flush=True)
    try:
        yield
    finally:
        server.kill()
        close_server()


def run_isolated(request: dict[str, Any], threads: int, search_path: list[str]) -> Outcome:
    kills = memory_kills()
    outcome = _ask_server(request, threads, search_path)
    # A scheduler sends SIGTERM to every process of a job that it is about to kill and requeue.
    # That is no fault of the cell, and recording a failure would end the job for good.
    if outcome.exit_code == -signal.SIGTERM:
        outcome = _ask_server(request, threads, search_path)
    if outcome.is_from_a_kill and memory_kills() > kills:
        return outcome.for_lack_of_memory()
    return outcome


def _ask_server(request: dict[str, Any], threads: int, search_path: list[str]) -> Outcome:
    log = Path(request["log"])
    log.parent.mkdir(parents=True, exist_ok=True)
    kind = threads, tuple(search_path)
    if kind not in _servers or _servers[kind].poll() is not None:
        close_server()
        _servers[kind] = _start(threads, search_path, log)
    server = _servers[kind]
    assert server.stdin and server.stdout
    child = None
    with contextlib.suppress(BrokenPipeError, json.JSONDecodeError):
        print(json.dumps(request), file=server.stdin, flush=True)
        child = json.loads(server.stdout.readline())
        return Outcome(**json.loads(server.stdout.readline()))
    if child is not None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
    close_server()
    return Outcome.of_death(server.returncode)


def close_server() -> None:
    """The server ends its child and leaves as soon as its input closes."""
    while _servers:
        _, server = _servers.popitem()
        with contextlib.suppress(BrokenPipeError):
            server.communicate()


def _start(threads: int, search_path: list[str], log: Path) -> subprocess.Popen[str]:
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))
    # HMA's output depends on the order of sets of text.
    environment |= {"PYTHONHASHSEED": "0", "PYTHONPATH": os.pathsep.join(search_path)}
    with log.open("a") as errors:
        return subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", SERVER, os.environ.get("PYTHONPATH", "")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env=environment,
            # Signals meant for the sweep must not kill it before it has ended its child.
            start_new_session=True,
        )

"""Runs one step in a forked child, holds it to its limits, and ends all that it started."""

import contextlib
import json
import math
import os
import re
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn, Self

import psutil

from synthboard.common.errors import full_message, shareable_message
from synthboard.common.terminal import plain_text
from synthboard.execution.processes.step_log import StepLog
from synthboard.store.files import as_plain
from synthboard.store.records import CellStatus

POLL_SECONDS = 0.05
# Finding descendants reads every process's entry, so it is done less often.
POLLS_PER_RESCAN = 5
MAX_ERROR_LENGTH = 3500
# How we, Python's process pools, torch and a shell tell of a process that got SIGKILL.
KILLED = re.compile(r"SIGKILL|signal 9\b|terminated abruptly|Killed|status 137\b")
RUSAGE_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class StepOutcome:
    status: CellStatus
    # `error` is safe to share. `cause` is the whole message, which may quote real values.
    error: str = ""
    cause: str = ""
    result: dict[str, Any] = field(default_factory=dict)
    # Resident memory at its highest, above what the child had when it was forked.
    peak_memory_mb: float = 0.0
    exit_code: int = 0

    @classmethod
    def from_exit_code(cls, exit_code: int) -> Self:
        if exit_code >= 0:
            cause = f"exited with status {exit_code} before it had a result."
        else:
            cause = f"was ended by {signal.Signals(-exit_code).name}."
        if exit_code == -signal.SIGKILL:
            cause += " The system may have run out of memory."
        return cls("failed", f"The process {cause}", exit_code=exit_code)

    @property
    def was_killed(self) -> bool:
        """Whether it failed because its process, or one that this started, was killed."""
        return self.status == "failed" and bool(KILLED.search(f"{self.error} {self.cause}"))

    def as_out_of_memory(self) -> Self:
        """Returns this failure as one of memory, for when the kernel is known to have killed."""
        error = "Killed by the system for lack of memory, as under SLURM's or a container's limit."
        cause = f"{error} {self.cause or self.error}"
        return replace(self, status="out_of_memory", error=error, cause=cause)


class WorkerGone(Exception):
    """The worker that asked for the step has ended."""


def supervise(
    step: Callable[[], dict[str, Any]],
    log: str,
    seconds: float | None,
    spent_seconds: float,
    memory_gb: float | None,
    worker_pipe: int,
    on_start: Callable[[int], None],
) -> StepOutcome:
    """Runs the step in a child process, and returns how it ended.

    `spent_seconds` of the time limit went on work that the step resumes from a checkpoint.
    `worker_pipe` is a descriptor that becomes readable only when the worker has ended.
    """
    reply_pipe, reply_sink = os.pipe()
    output = StepLog(Path(log))
    if (pid := os.fork()) == 0:
        _run_as_child(step, output, reply_sink)
    os.close(reply_sink)
    watcher = _ChildWatcher(pid, reply_pipe, worker_pipe, output)
    try:
        on_start(pid)
        left = (seconds or math.inf) - spent_seconds
        limit_passed = watcher.wait(left, (memory_gb or math.inf) * 2**30)
    finally:
        end_descendants(pid)
        os.close(reply_pipe)
        output.close()
    if limit_passed == "timeout":
        return StepOutcome("timeout", f"Stopped after {seconds:g} s (limits.seconds).")
    if limit_passed == "out_of_memory":
        return StepOutcome("out_of_memory", f"Stopped above {memory_gb:g} GB (limits.memory_gb).")
    if not watcher.received.endswith(b"\n"):
        return StepOutcome.from_exit_code(watcher.exit_code)
    reply = json.loads(watcher.received)
    peak = max(watcher.peak - reply.pop("initial_bytes"), 0) / 2**20
    return StepOutcome(**reply, peak_memory_mb=peak)


def end_descendants(pid: int) -> None:
    """Kills the child's process group, and whatever left the group but is still below us."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in psutil.Process().children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        process.kill()
                time.sleep(0.005)


class _ChildWatcher:
    def __init__(self, pid: int, reply_pipe: int, worker_pipe: int, log: StepLog) -> None:
        self._pid, self._log = pid, log
        self._reply_pipe, self._worker_pipe = reply_pipe, worker_pipe
        self._processes = [psutil.Process(pid)]
        self.received = b""
        self.peak = 0
        self.exit_code = 0

    def wait(self, seconds: float, memory: float) -> CellStatus | None:
        """Returns the limit that was passed, if any. The clock stands still in a system's sleep."""
        deadline = time.monotonic() + seconds
        sources, polls = [self._worker_pipe, self._reply_pipe, self._log.source], 0
        next_poll = time.monotonic() + POLL_SECONDS
        while True:
            # Once the child has closed its pipe, its end is moments away.
            ending = self._reply_pipe not in sources
            ready = select.select(sources, [], [], POLL_SECONDS / (25 if ending else 1))[0]
            if self._worker_pipe in ready:
                raise WorkerGone
            if self._log.source in ready:
                self._log.drain()
            if self._reply_pipe in ready:
                if not self._read_reply():
                    sources.remove(self._reply_pipe)
            elif self._has_ended():
                return None
            # By the clock, since a child that never stops printing must meet its limits too.
            elif (now := time.monotonic()) >= next_poll:
                next_poll, polls = now + POLL_SECONDS, polls + 1
                if self._resident_bytes(rescan=polls % POLLS_PER_RESCAN == 0) > memory:
                    return "out_of_memory"
                if now > deadline:
                    return "timeout"

    def _has_ended(self) -> bool:
        pid, status, usage = os.wait4(self._pid, os.WNOHANG)
        if pid:
            self.exit_code = os.waitstatus_to_exitcode(status)
            self.peak = max(self.peak, usage.ru_maxrss * RUSAGE_BYTES)
            # It may have written its reply and ended since the last look.
            while select.select([self._reply_pipe], [], [], 0)[0] and self._read_reply():
                pass
        return bool(pid)

    def _read_reply(self) -> bool:
        """Reads what waits in the pipe. Returns False once the child has closed it."""
        chunk = os.read(self._reply_pipe, 2**20)
        self.received += chunk
        return bool(chunk)

    def _resident_bytes(self, rescan: bool) -> int:
        if rescan:
            self._processes = psutil.Process().children(recursive=True)
        total = 0
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                total += process.memory_info().rss
        self.peak = max(self.peak, total)
        return total


def _run_as_child(step: Callable[[], dict[str, Any]], log: StepLog, reply_sink: int) -> NoReturn:
    try:
        os.setpgid(0, 0)
        reply: dict[str, Any] = {"initial_bytes": psutil.Process().memory_info().rss}
        try:
            log.capture_output()
            reply |= {"status": "ok", "result": step()}
        except BaseException as error:
            status = "out_of_memory" if _is_out_of_memory(error) else "failed"
            reply |= {"status": status, "error": _short_line(shareable_message(error))}
            reply["cause"] = _short_line(full_message(error))
            with contextlib.suppress(OSError):
                traceback.print_exc()
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        with os.fdopen(reply_sink, "w") as pipe:
            print(json.dumps(reply, default=as_plain), file=pipe)
    finally:
        os._exit(0)


def _is_out_of_memory(error: BaseException) -> bool:
    # The second is torch's, for a GPU.
    return isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"


def _short_line(message: str) -> str:
    return " ".join(plain_text(message).split())[:MAX_ERROR_LENGTH]

"""Carries what a step prints to its log, and holds the log to a size."""

import contextlib
import os
import select
from pathlib import Path

MAX_LOG_BYTES = 4 * 2**20
KEPT_BYTES = MAX_LOG_BYTES // 4
CUT_NOTICE = b"\n[The middle of this log was cut, for its size.]\n"


class StepLog:
    """The step prints into a pipe. If it wrote the file itself, a cut could lose its last lines."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.source, self._sink = os.pipe()

    def capture_output(self) -> None:
        """Sends this process's output and errors into the pipe. The forked child calls it."""
        os.close(self.source)
        os.dup2(self._sink, 1)
        os.dup2(self._sink, 2)
        os.close(self._sink)

    def drain(self) -> None:
        """Moves what waits in the pipe to the file. A full disk costs the log, not the step."""
        printed = os.read(self.source, KEPT_BYTES)
        with contextlib.suppress(OSError), self._path.open("a+b", buffering=0) as file:
            file.write(printed)
            if file.tell() > MAX_LOG_BYTES:
                file.seek(-KEPT_BYTES, os.SEEK_END)
                end = file.read(KEPT_BYTES)
                file.truncate(KEPT_BYTES)
                file.write(CUT_NOTICE + end)

    def close(self) -> None:
        """Call it once the step's processes have ended."""
        if select.select([self.source], [], [], 0)[0]:
            self.drain()
        os.close(self.source)
        os.close(self._sink)

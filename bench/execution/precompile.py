"""Puts a spare core to work on what scoring needs, while a command is still planning."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from synthboard import tabular
from synthboard.common.plugins import search_working_directory
from synthboard.execution.processes.client import preloading

# Several cells go to workers, which have servers of their own.
SEVERAL_CELLS = re.compile(r",|range\(|glob\(|^experiment=")

_compilers: list[subprocess.Popen[bytes]] = []


def preparing_to_score(overrides: Sequence[str]) -> AbstractContextManager[None]:
    """Fills numba's cache if it is empty, as after an install. Otherwise loads the metrics."""
    cache = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(tabular.__file__).parent)
    if not any(cache.rglob("*.nbi")):
        return _compiling()
    if not any(map(SEVERAL_CELLS.search, overrides)):
        search_working_directory()
        return preloading("synthboard.execution.steps.scoring")
    return nullcontext()


@contextmanager
def _compiling() -> Iterator[None]:
    """Starts a compiler process. It may outlast the command, unless that is interrupted."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-Pm", __name__]
    compiler = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
    _compilers.append(compiler)
    try:
        yield
    except KeyboardInterrupt:
        compiler.kill()
        raise


def await_kernels() -> None:
    """Waits for the compiler process, which is quicker than compiling a kernel a second time."""
    while _compilers:
        _compilers.pop().wait()


if __name__ == "__main__":
    from synthboard.metrics.scoring import warm_up

    warm_up()

"""Puts a spare core to work on what scoring needs, while a command is still planning."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from synthboard import tabular
from synthboard.common.plugins import search_working_directory
from synthboard.execution.processes.client import loading_ahead

# Several cells go to workers, which have servers of their own.
SEVERAL_CELLS = re.compile(r",|range\(|glob\(|^experiment=")

_compilers: list[subprocess.Popen[bytes]] = []


def working_ahead(overrides: Sequence[str]) -> AbstractContextManager[None]:
    """Fills numba's cache if it is empty, as after an install. Otherwise loads the metrics."""
    cache = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(tabular.__file__).parent)
    if not any(cache.rglob("*.nbi")):
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-Pm", __name__]
        _compilers.append(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet))
    elif not any(map(SEVERAL_CELLS.search, overrides)):
        search_working_directory()
        return loading_ahead("synthboard.execution.steps.scoring")
    return nullcontext()


def await_kernels() -> None:
    """Waiting for the rest is quicker than compiling a kernel a second time."""
    while _compilers:
        _compilers.pop().wait()


if __name__ == "__main__":
    from synthboard.metrics.scoring import warm_up

    warm_up()

"""Spares the first sweep after an install its wait for the compiled kernels."""

import os
import subprocess
import sys
from pathlib import Path

from synthboard import tabular

_compilers: list[subprocess.Popen[bytes]] = []


def compile_ahead() -> None:
    """Fills numba's empty cache on a spare core, while the sweep is still importing and fitting."""
    cache = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(tabular.__file__).parent)
    if not any(cache.rglob("*.nbi")):
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-Pm", __name__]
        _compilers.append(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet))


def await_kernels() -> None:
    """Waiting for the rest is quicker than compiling a kernel a second time."""
    while _compilers:
        _compilers.pop().wait()


if __name__ == "__main__":
    from synthboard.metrics.scoring import warm_up

    warm_up()

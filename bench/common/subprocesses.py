"""Ends a process that we started, with all that it started."""

import contextlib
import subprocess
from collections.abc import Iterator
from typing import Any

import psutil


def kill_with_descendants(process: subprocess.Popen[Any]) -> None:
    descendants = []
    with contextlib.suppress(psutil.Error):
        if process.poll() is None:
            descendants = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for descendant in descendants:
        with contextlib.suppress(psutil.Error):
            descendant.kill()
    process.wait()


@contextlib.contextmanager
def child_process(arguments: list[str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    """Starts a process and waits for it after the block, or kills it if the block raises."""
    options |= {"stdin": subprocess.DEVNULL, "errors": "replace"}
    with subprocess.Popen(arguments, **options) as process:
        try:
            yield process
            process.wait()
        except BaseException:
            kill_with_descendants(process)
            raise

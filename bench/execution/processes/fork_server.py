"""The fork server. It imports libraries once and computes nothing, so forking it is safe.

It reads one JSON request per line, and answers with the child's id and then the outcome. When its
input closes, because the worker ended or was killed, it ends the running child and leaves. A
request without arguments only loads its step, and gets no answer. One without a step only moves the
server out of a finished run's folder.
"""

import contextlib
import ctypes
import faulthandler
import gc
import json
import os
import sys
import tempfile
from dataclasses import asdict
from functools import cache, partial
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from synthboard.execution.processes.supervision import WorkerGone, supervise

PR_SET_CHILD_SUBREAPER = 36
# Makes torch count GPUs without starting CUDA, and so without learning whether CUDA can use them.
COUNT_GPUS_ONLY = "PYTORCH_NVML_BASED_CUDA_CHECK"


def serve() -> None:
    # Private copies, so that a library or a child that prints or reads can't garble them.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    devnull = os.open(os.devnull, os.O_RDWR)
    os.dup2(devnull, 0)
    os.dup2(devnull, 1)
    # A library may ask for a GPU on import, and a child can't use a CUDA that its parent started.
    os.environ[COUNT_GPUS_ONLY] = "1"
    if sys.platform == "linux":
        # Then what a cell starts and abandons stays below us, to be counted and ended.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def reply(message: object) -> None:
        print(json.dumps(message), file=replies)

    search_path = list(sys.path)
    with contextlib.suppress(WorkerGone, BrokenPipeError):
        for line in requests:
            request = json.loads(line)
            _move_to(request, search_path)
            search_path = request["search_path"]
            if "step" not in request:
                reply("moved")
                continue
            _load(request["step"], *request["imports"])
            if "arguments" not in request:
                continue
            limits = request["seconds"], request["spent_seconds"], request["memory_gb"]
            # A step that is killed can't remove its temporary files, which may hold real rows.
            folder = tempfile.TemporaryDirectory(
                prefix=request["scratch"], ignore_cleanup_errors=True
            )
            with folder as scratch:
                step = partial(_run_step, request, scratch, (requests.fileno(), replies.fileno()))
                outcome = supervise(step, request["log"], *limits, requests.fileno(), reply)
            reply(asdict(outcome))
    os._exit(0)


def _move_to(request: dict[str, Any], last_search_path: list[str]) -> None:
    """Takes on the asker's working directory, search path and log, which change between runs."""
    os.chdir(request["folder"])
    if request["search_path"] != last_search_path:
        added_by_libraries = [entry for entry in sys.path if entry not in last_search_path]
        sys.path[:] = request["search_path"] + added_by_libraries
        invalidate_caches()
    with contextlib.suppress(OSError), Path(request["log"]).open("a") as log:
        os.dup2(log.fileno(), 2)


@cache
def _load(step: str, *imports: str) -> None:
    # Importing makes many objects and no garbage. Frozen, they also stay shared with children.
    gc.disable()
    for module in imports:
        # The child meets the same error, where it is recorded.
        with contextlib.suppress(Exception):
            import_module(module)
    import_module(step).prepare()
    gc.freeze()
    gc.enable()


def _run_step(
    request: dict[str, Any], scratch: str, server_descriptors: tuple[int, int]
) -> dict[str, Any]:
    for descriptor in server_descriptors:
        os.close(descriptor)
    faulthandler.enable()
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    # The child asks CUDA itself, so that a card whose driver is too old counts as no GPU.
    os.environ.pop(COUNT_GPUS_ONLY, None)
    os.environ.update(request["environment"])
    arguments = request["arguments"]
    result: dict[str, Any] = sys.modules[request["step"]].run(
        Path(arguments.pop("root")), Path(arguments.pop("job_folder")), **arguments
    )
    return result


def _restore_python_path(original: str) -> None:
    """PYTHONPATH holds the worker's standard library, which would break any other Python."""
    del os.environ["PYTHONPATH"]
    if original:
        os.environ["PYTHONPATH"] = original


if __name__ == "__main__":
    _restore_python_path(sys.argv.pop())
    serve()

"""The `synthboard` command. A command's code is imported only when it runs."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from synthboard.cli.arguments import parse
from synthboard.common.errors import InputError
from synthboard.execution.precompile import compile_ahead

SOME_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(words: Sequence[str] | None = None) -> int:
    # Tables and YAML are often sent to a file, and hold signs that a narrow locale lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = parse(sys.argv[1:] if words is None else words)
    # A scheduler's request to stop ends a sweep as Ctrl-C does, with its tables written.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.handler.startswith(("sweeps.", "audit.")):
        compile_ahead()
    if arguments.handler == "studies.leaderboard":
        # It keeps nearly all that it makes, and looking for cycles would take a fifth of its time.
        gc.set_threshold(1_000_000)
    try:
        module, _, function = arguments.handler.partition(".")
        status = getattr(import_module(f"synthboard.cli.{module}"), function)(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        print(f"Error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else SOME_FAILED
    return int(status or 0)

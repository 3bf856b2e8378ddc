"""The `synthboard` command. A command's code is imported only when it runs."""

import atexit
import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module

from synthboard.cli.arguments import parse
from synthboard.cli.signals import discard_output, interrupt_on_signals
from synthboard.common.errors import InputError
from synthboard.common.terminal import plain_text

SOME_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
SCORING_COMMANDS = ("sweeps", "audit", "generate")


def main(words: Sequence[str] | None = None) -> int:
    # Tables and YAML are often sent to a file, and hold signs that a narrow locale lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Imports make many objects and no garbage. Collecting among them, then and again at the
    # end, would be a fifth of a short command's time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    arguments = parse(sys.argv[1:] if words is None else words)
    interrupt_on_signals()
    try:
        status = _handle(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        discard_output(sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        print(plain_text(f"Error: {error}"), file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else SOME_FAILED
    return int(status or 0)


def _handle(arguments: Namespace) -> int | None:
    module, _, function = arguments.handler.partition(".")
    with ExitStack() as stack:
        if module in SCORING_COMMANDS:
            from synthboard.execution.precompile import preparing_to_score

            stack.enter_context(preparing_to_score(arguments.overrides))
        status: int | None = getattr(import_module(f"synthboard.cli.{module}"), function)(arguments)
        if status == INTERRUPTED:
            # A sweep has written its tables. What works ahead for it must end too.
            raise KeyboardInterrupt
    return status

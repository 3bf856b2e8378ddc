"""Ends a command as Ctrl-C does when it is told to stop, or when its terminal closes."""

import math
import os
import signal
import time

# A closing terminal and its shell each send a signal, and the second must not stop the tidying.
TIDYING_SECONDS = 10.0


def interrupt_on_signals() -> None:
    """The command then ends its children, removes its temporary rows and writes its tables."""
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
    last = -math.inf

    def interrupt(number: int, frame: object) -> None:
        nonlocal last
        if number == signal.SIGHUP:
            # A write to a terminal that has gone would fail.
            for descriptor in terminals:
                discard_output(descriptor)
        if time.monotonic() > last + TIDYING_SECONDS:
            last = time.monotonic()
            raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)
    # Under `nohup`, the command is meant to go on.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, interrupt)


def discard_output(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)

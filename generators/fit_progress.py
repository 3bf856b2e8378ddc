"""How a fit tells the run of its progress, and keeps checkpoints. Any generator may use it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# Writes a checkpoint to the file that it is given.
SaveCheckpoint = Callable[[Path], object]


class FitMonitor:
    """Outside a run nobody listens and nothing is saved, so a generator needs no special case."""

    @property
    def checkpoint(self) -> Path | None:
        """The last file that `save` wrote, if this very fit was cut short before."""
        return None

    def progress(self, done: float, total: float, save: SaveCheckpoint | None = None) -> None:
        """Cheap enough for every step. Calls `save` when a checkpoint is due."""

    @property
    def resumed_seconds(self) -> float:
        """How long the work took that this process has taken over from checkpoints."""
        return 0.0

    def part(self, *identity: object) -> "FitMonitor":
        """One of several fits within this one, which `identity` tells apart."""
        return self

    def discard(self) -> None:
        """Removes the checkpoints of this fit and its parts."""


_current: ContextVar[FitMonitor] = ContextVar("fit")


def current_fit() -> FitMonitor:
    """The fit in progress. Call it in a generator's `fit`."""
    return _current.get(FitMonitor())


@contextmanager
def as_current_fit(fit: FitMonitor) -> Iterator[FitMonitor]:
    token = _current.set(fit)
    try:
        yield fit
    finally:
        _current.reset(token)


def fit_clock() -> float:
    """Seconds that jump ahead when a fit resumes, so that a kill makes no entrant look faster."""
    return time.perf_counter() + current_fit().resumed_seconds

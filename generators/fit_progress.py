"""Lets any generator report the progress of its fit, and keep checkpoints."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# Writes a checkpoint to the file that it is given.
SaveCheckpoint = Callable[[Path], object]


class FitMonitor:
    """This base class, which is used outside a run, reports nothing and saves nothing."""

    @property
    def checkpoint(self) -> Path | None:
        """The last file that `save` wrote, if this very fit was cut short before."""
        return None

    def progress(self, done: float, total: float, save: SaveCheckpoint | None = None) -> None:
        """Reports progress, and calls `save` when a checkpoint is due. It is cheap."""

    @property
    def resumed_seconds(self) -> float:
        """How long the work took that this process has taken over from checkpoints."""
        return 0.0

    def part(self, *identity: object) -> "FitMonitor":
        """Returns the monitor of one of several fits within this one, named by `identity`."""
        return self

    def discard(self) -> None:
        """Removes the checkpoints of this fit and its parts."""


_current: ContextVar[FitMonitor] = ContextVar("fit")


def current_fit() -> FitMonitor:
    """Returns the fit in progress, through which a generator shows progress and survives a kill.

    Call it in the generator's `fit`, and call `progress(done, total, save)` on the result after
    each epoch. `save` is optional. It is called with a path about once a minute, and should write
    the whole training state there. After a kill, `checkpoint` is the path of the last such file,
    and otherwise None. Outside a run, nothing is reported or saved.

    >>> fit = current_fit()
    >>> first_epoch = int(fit.checkpoint.read_text()) if fit.checkpoint else 0
    >>> for epoch in range(first_epoch, 3):
    ...     fit.progress(epoch + 1, 3, save=lambda path: path.write_text(str(epoch + 1)))
    """
    return _current.get(FitMonitor())


@contextmanager
def as_current_fit(fit: FitMonitor) -> Iterator[FitMonitor]:
    token = _current.set(fit)
    try:
        yield fit
    finally:
        _current.reset(token)


def fit_clock() -> float:
    """Returns seconds that jump ahead when a fit resumes, so no kill makes it look faster."""
    return time.perf_counter() + current_fit().resumed_seconds

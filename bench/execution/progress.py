"""Shows a sweep's progress: a live display on a terminal, plain lines elsewhere."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from synthboard.execution.job_folder import JobFolder
from synthboard.planning.job import Job
from synthboard.store.folder import Store

REFRESH_SECONDS = 0.25
MAX_RUNNING_SHOWN = 8


def tell(message: str) -> None:
    """Standard output is kept for tables."""
    print(message, file=sys.stderr, flush=True)


@contextmanager
def showing_progress(store: Store, job_folder: JobFolder, jobs: list[Job]) -> Iterator[None]:
    tally, console = _Tally(store, job_folder, jobs), Console(stderr=True)
    live = (
        Live(console=console, transient=True, auto_refresh=False) if console.is_terminal else None
    )
    over = threading.Event()

    def refresh() -> None:
        lines = tally.update()
        if live:
            live.update(tally.display(), refresh=True)
        else:
            for line in lines:
                tell(line)

    def follow() -> None:
        while not over.wait(REFRESH_SECONDS):
            refresh()

    follower = threading.Thread(target=follow, daemon=True)
    with live or nullcontext():
        follower.start()
        try:
            yield
        finally:
            over.set()
            follower.join()
            refresh()


class _Tally:
    def __init__(self, store: Store, job_folder: JobFolder, jobs: list[Job]) -> None:
        self._store, self._job_folder, self._jobs = store, job_folder, jobs
        self._running: dict[int, float] = {}
        self._seconds: dict[int, float] = {}
        self._failed = 0
        self._most_at_once = 1

    def update(self) -> list[str]:
        """A line for each cell that has ended since the last call."""
        now, lines = time.monotonic(), []
        started, done = self._job_folder.marked("started"), self._job_folder.marked("done")
        for number in sorted(done - self._seconds.keys()):
            self._seconds[number] = now - self._running.pop(number, now)
            cell = self._jobs[number].cell
            status = (self._store.cell(cell.id) or cell).status
            self._failed += status != "ok"
            lines.append(f"{cell.title}: {status}")
        self._running = {number: self._running.get(number, now) for number in started - done}
        self._most_at_once = max(self._most_at_once, len(self._running))
        return [f"{line} ({self._summary()})" for line in lines]

    def display(self) -> Group:
        now = time.monotonic()
        running = [
            Text(f"  {self._jobs[number].cell.title}  {_clock(now - since)}", "dim", no_wrap=True)
            for number, since in list(self._running.items())[:MAX_RUNNING_SHOWN]
        ]
        bar = ProgressBar(len(self._jobs), len(self._seconds), width=40)
        return Group(bar, Text(f" {self._summary()}"), *running)

    def _summary(self) -> str:
        done, total = len(self._seconds), len(self._jobs)
        counts = f"{done}/{total} done, {len(self._running)} running, {self._failed} failed"
        return counts + (f", about {_clock(self._seconds_left())} left" if 0 < done < total else "")

    def _seconds_left(self) -> float:
        """Each waiting cell is expected to take as long as its entrant's, or its kind's, so far."""
        taken: dict[object, list[float]] = {}
        for number, seconds in self._seconds.items():
            for kind in _kinds(self._jobs[number]):
                taken.setdefault(kind, []).append(seconds)
        means = {kind: sum(times) / len(times) for kind, times in taken.items()}
        waiting = [job for number, job in enumerate(self._jobs) if number not in self._seconds]
        work = sum(next((means[k] for k in _kinds(job) if k in means), 1.0) for job in waiting)
        return work / min(self._most_at_once, len(waiting))


def _kinds(job: Job) -> list[object]:
    """From the most alike to the least."""
    cell = job.cell
    return [(cell.dataset, cell.generator), cell.generator, bool(job.fit and job.fit.slow)]


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))

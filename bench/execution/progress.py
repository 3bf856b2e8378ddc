"""Shows a sweep's progress: a live display on a terminal, plain lines elsewhere."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from synthboard.common.terminal import tell
from synthboard.execution.job_folder import FitProgress, JobFolder
from synthboard.planning.generator_config import local_class
from synthboard.planning.job import Job
from synthboard.store.folder import Store

REFRESH_SECONDS = 0.25
MAX_RUNNING_SHOWN = 8
# A cell gets a notice if it needs so long, at a pace that was watched for long enough.
LONG_SECONDS, WATCHED_SECONDS = 3600, 5
# Without a terminal, a fit gets a line for each tenth, but no more often than this.
LINE_SECONDS = 30


def small_variant(job: Job) -> str | None:
    """The config that the job's generator recommends where it is too slow, unless it is that."""
    if job.fit is None:
        return None
    name = getattr(local_class(job.cell.config.generator), "small_variant", None)
    return None if name == job.choices.get("generator") else name


@contextmanager
def showing_progress(store: Store, job_folder: JobFolder, jobs: list[Job]) -> Iterator[None]:
    tally, console = _Tally(store, job_folder, jobs), Console(stderr=True)
    live = (
        Live(console=console, transient=True, auto_refresh=False) if console.is_terminal else None
    )
    over = threading.Event()

    def refresh() -> None:
        lines = tally.update() + tally.fit_lines()
        for notice in tally.notices():
            if live:
                live.console.print(Text(notice), soft_wrap=True)
            else:
                tell(notice)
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
        self._fits: dict[int, FitProgress] = {}
        # For each fit, when it last got a line and at which tenth.
        self._lines: dict[int, tuple[float, int]] = {}
        self._noticed: set[tuple[str, str]] = set()
        self._small_variants = list(map(small_variant, jobs))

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
        reports = {number: self._job_folder.progress(number) for number in self._running}
        self._fits = {number: fit for number, fit in reports.items() if fit}
        return [f"{line} ({self._summary()})" for line in lines]

    def fit_lines(self) -> list[str]:
        now, lines = time.monotonic(), []
        for number, fit in self._fits.items():
            when, tenth = self._lines.get(number, (self._running[number], -1))
            if now - when >= LINE_SECONDS and int(10 * fit.share) != tenth:
                self._lines[number] = now, int(10 * fit.share)
                lines.append(f"{self._jobs[number].cell.title}: {self._fit_state(number)}")
        return lines

    def notices(self) -> Iterator[str]:
        """One for each entrant and dataset that will take hours."""
        for number, fit in self._fits.items():
            job = self._jobs[number]
            cell, trials = job.cell, job.cell.config.tune_trials
            whole = fit.seconds_left / (1 - fit.share) if fit.share < 1 else 0
            seconds = fit.seconds_left + trials * whole
            is_new = (cell.dataset, cell.generator) not in self._noticed
            if is_new and seconds >= LONG_SECONDS and fit.seconds_watched >= WATCHED_SECONDS:
                self._noticed.add((cell.dataset, cell.generator))
                small = self._small_variants[number]
                advice = f" For a quicker fit, run generator={small}." if small else ""
                hours = f"{seconds / 3600:,.1f}"
                yield f"{cell.title} needs about {hours} more hours on this machine.{advice}"

    def _fit_state(self, number: int) -> str:
        fit = self._fits.get(number)
        return f"{int(100 * fit.share)}% fitted, {_clock(fit.seconds_left)} left" if fit else ""

    def display(self) -> Group:
        now = time.monotonic()
        running = [
            f"  {self._jobs[number].cell.title}  {_clock(now - since)}  {self._fit_state(number)}"
            for number, since in list(self._running.items())[:MAX_RUNNING_SHOWN]
        ]
        rows = [Text(line.rstrip(), "dim", no_wrap=True) for line in running]
        bar = ProgressBar(len(self._jobs), len(self._seconds), width=40)
        return Group(bar, Text(f" {self._summary()}"), *rows)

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
        longest_fit = max((fit.seconds_left for fit in self._fits.values()), default=0)
        return max(work / min(self._most_at_once, len(waiting)), longest_fit)


def _kinds(job: Job) -> list[object]:
    """From the most alike to the least."""
    cell = job.cell
    return [(cell.dataset, cell.generator), cell.generator, bool(job.fit and job.fit.slow)]


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))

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
# A cell gets a notice if it needs an hour more, at a pace measured over at least five seconds.
LONG_SECONDS, WATCHED_SECONDS = 3600, 5
# Without a terminal, a fit gets a line for each tenth, but no more often than this.
LINE_SECONDS = 30


def small_variant(job: Job) -> str | None:
    """Returns the quicker config that a job's generator recommends, unless the job has it."""
    if job.fit is None:
        return None
    name = getattr(local_class(job.cell.config.generator), "small_variant", None)
    return None if name == job.choices.get("generator") else name


@contextmanager
def showing_progress(store: Store, job_folder: JobFolder, jobs: list[Job]) -> Iterator[None]:
    progress, console = _SweepProgress(store, job_folder, jobs), Console(stderr=True)
    live = Live(console=console, transient=True, auto_refresh=False)
    finished = threading.Event()

    def refresh() -> None:
        lines = progress.update() + progress.fit_lines()
        if console.is_terminal:
            for notice in progress.long_fit_notices():
                console.print(Text(notice), soft_wrap=True)
            live.update(progress.display(), refresh=True)
        else:
            for line in (*progress.long_fit_notices(), *lines):
                tell(line)

    def follow() -> None:
        while not finished.wait(REFRESH_SECONDS):
            refresh()

    follower = threading.Thread(target=follow, daemon=True)
    with live if console.is_terminal else nullcontext():
        follower.start()
        try:
            yield
        finally:
            finished.set()
            follower.join()
            refresh()


class _SweepProgress:
    def __init__(self, store: Store, job_folder: JobFolder, jobs: list[Job]) -> None:
        self._store, self._job_folder, self._jobs = store, job_folder, jobs
        # By job number: when each running job started, and how long each finished one took.
        self._running: dict[int, float] = {}
        self._durations: dict[int, float] = {}
        self._failed = 0
        self._most_at_once = 1
        self._fits: dict[int, FitProgress] = {}
        # For each fit, when it last got a line and at which tenth.
        self._last_lines: dict[int, tuple[float, int]] = {}
        self._warned: set[tuple[str, str]] = set()
        self._small_variants = list(map(small_variant, jobs))

    def update(self) -> list[str]:
        """Returns a line for each cell that has ended since the last call."""
        now, lines = time.monotonic(), []
        started, done = self._job_folder.marked("started"), self._job_folder.marked("done")
        for number in sorted(done - self._durations.keys()):
            self._durations[number] = now - self._running.pop(number, now)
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
            when, tenth = self._last_lines.get(number, (self._running[number], -1))
            if now - when >= LINE_SECONDS and int(10 * fit.share) != tenth:
                self._last_lines[number] = now, int(10 * fit.share)
                lines.append(f"{self._jobs[number].cell.title}: {self._fit_state(number)}")
        return lines

    def long_fit_notices(self) -> Iterator[str]:
        """Yields a notice for each entrant and dataset that will take hours."""
        for number, fit in self._fits.items():
            job = self._jobs[number]
            cell, trials = job.cell, job.cell.config.tune_trials
            fit_seconds = fit.seconds_left / (1 - fit.share) if fit.share < 1 else 0
            seconds = fit.seconds_left + trials * fit_seconds
            is_new = (cell.dataset, cell.generator) not in self._warned
            if is_new and seconds >= LONG_SECONDS and fit.seconds_watched >= WATCHED_SECONDS:
                self._warned.add((cell.dataset, cell.generator))
                small = self._small_variants[number]
                advice = f" For a quicker fit, run generator={small}." if small else ""
                hours = f"{seconds / 3600:,.1f}"
                yield f"{cell.title} needs about {hours} more hours on this machine.{advice}"

    def _fit_state(self, number: int) -> str:
        fit = self._fits.get(number)
        return f"{int(100 * fit.share)}% fitted, {_as_time(fit.seconds_left)} left" if fit else ""

    def display(self) -> Group:
        now = time.monotonic()
        running = [
            f"  {self._jobs[number].cell.title}  {_as_time(now - since)}  {self._fit_state(number)}"
            for number, since in list(self._running.items())[:MAX_RUNNING_SHOWN]
        ]
        rows = [Text(line.rstrip(), "dim", no_wrap=True) for line in running]
        bar = ProgressBar(len(self._jobs), len(self._durations), width=40)
        return Group(bar, Text(f" {self._summary()}"), *rows)

    def _summary(self) -> str:
        done, total = len(self._durations), len(self._jobs)
        counts = f"{done}/{total} done, {len(self._running)} running, {self._failed} failed"
        if 0 < done < total:
            return f"{counts}, about {_as_time(self._seconds_left())} left"
        return counts

    def _seconds_left(self) -> float:
        """Expects each waiting cell to take as long as the finished cells that are most like it."""
        taken: dict[object, list[float]] = {}
        for number, seconds in self._durations.items():
            for group in _groups(self._jobs[number]):
                taken.setdefault(group, []).append(seconds)
        means = {group: sum(times) / len(times) for group, times in taken.items()}
        waiting = [job for number, job in enumerate(self._jobs) if number not in self._durations]
        work = sum(next((means[g] for g in _groups(job) if g in means), 1.0) for job in waiting)
        longest_fit = max((fit.seconds_left for fit in self._fits.values()), default=0)
        return max(work / min(self._most_at_once, len(waiting)), longest_fit)


def _groups(job: Job) -> list[object]:
    """Returns the groups that a job belongs to, from the narrowest to the widest."""
    cell = job.cell
    return [(cell.dataset, cell.generator), cell.generator, bool(job.fit and job.fit.slow)]


def _as_time(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))

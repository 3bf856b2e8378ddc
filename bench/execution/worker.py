"""The function that Hydra's launcher calls for each cell. It imports little and never raises."""

import copy
import os
import signal
import threading
import time
from dataclasses import dataclass, replace
from typing import Any

import joblib
import psutil
from omegaconf import open_dict, read_write

from synthboard.execution.gpus import GpuSlots
from synthboard.execution.job_folder import JobFolder
from synthboard.execution.precompile import await_kernels
from synthboard.execution.processes.client import run_isolated
from synthboard.execution.processes.supervision import StepOutcome
from synthboard.execution.stored_work import StoredWork
from synthboard.planning.job import Job
from synthboard.store.checkpoints import Checkpoints
from synthboard.store.folder import Store
from synthboard.store.records import Generation
from synthboard.tabular.config import escape_interpolation

# Tight limits are meant for generators. An entrant must not fail because scoring is slow.
MIN_SCORING_LIMITS = {"seconds": 1800.0, "memory_gb": 8.0}
WATCH_SECONDS = 0.2


@dataclass(frozen=True)
class JobConfigs:
    """Stands in for Hydra's config loader in a launcher.

    The plan has composed every cell already, and doing so again would cost more than a small cell.
    """

    job_folder: JobFolder

    def load_sweep_config(self, master: Any, overrides: list[str]) -> Any:
        config = copy.deepcopy(master)
        config.merge_with_dotlist(overrides)
        # Only callbacks read the rest.
        if config.hydra.callbacks:
            job = self.job_folder.job(config.job_number)
            with open_dict(config), read_write(config.hydra):
                settings = job.cell.config.settings | {"seed": job.cell.seed}
                for key, value in settings.items():
                    config[key] = escape_interpolation(value)
                config.hydra.overrides.task = escape_interpolation(job.overrides)
                config.hydra.runtime.choices.update(job.choices)
        return config


@dataclass(frozen=True)
class JobRunner:
    store: Store
    job_folder: JobFolder
    # How many jobs there are, and how many of them share a machine at once.
    total: int
    at_once: int
    search_path: list[str]
    gpus: GpuSlots
    # The sweep's process, for a launcher whose jobs would otherwise outlive it.
    sweep_pid: int | None = None

    def __call__(self, config: Any) -> str:
        """Runs one job. Returns an error message only if its cell could not even be recorded."""
        if self.sweep_pid is not None:
            exit_with_process(self.sweep_pid, self.job_folder)
        number = config.job_number
        try:
            job = self.job_folder.job(number)
            # Another run may be at the same samples. After the wait, they are simply reused.
            with self.store.lock(job.cell.sample_key):
                self.job_folder.mark(number, "started")
                self._complete(number, job)
                self.job_folder.mark(number, "done")
        except OSError as error:
            return str(error)
        return ""

    def _complete(self, number: int, job: Job) -> None:
        store, key = self.store, job.cell.sample_key
        if job.fit and (job.force or store.generation(key) is None):
            fit = self._generate(number, job, job.fit.imports)
            if fit.status != "ok":
                StoredWork(store, job).record_no_samples(fit.status, fit.error, fit.cause)
                return
            generation = Generation.from_dict(fit.result)
            store.save_generation(key, replace(generation, peak_memory_mb=fit.peak_memory_mb))
        stored = StoredWork(store, job)
        if stored.generation is None:
            stored.record("failed", "Its samples are missing or damaged. Run it again.")
        elif job.force and stored.keys:
            self._score(number, job, stored.keys)
        elif unscored := stored.unscored:
            self._score(number, job, {name: stored.keys[name] for name in unscored})
        else:
            stored.record()

    def _generate(self, number: int, job: Job, imports: list[str]) -> StepOutcome:
        checkpoints = Checkpoints(self.store, job.cell.sample_key)
        # A forced job starts afresh, but not again each time that it is requeued.
        if job.force and number not in self.job_folder.marked("forced"):
            checkpoints.remove()
            self.job_folder.mark(number, "forced")
        if not checkpoints.seconds:
            self.store.log_path(job.cell).unlink(missing_ok=True)
        limits = job.limits | {"spent_seconds": checkpoints.seconds}
        with self.gpus.reserve(number, self.at_once, self.job_folder.path) as environment:
            outcome = self._run_step("generating", number, job, imports, limits, environment)
        self.job_folder.unmark(number, "progress")
        # A fit that a signal ended goes on next time. Any other has come to its end.
        if outcome.exit_code >= 0:
            checkpoints.remove()
        return outcome

    def _score(self, number: int, job: Job, keys: dict[str, str]) -> None:
        limits = {k: limit and max(limit, MIN_SCORING_LIMITS[k]) for k, limit in job.limits.items()}
        # As a sweep runs out of cells, scoring takes the cores that fall idle.
        busy = min(self.at_once, self.total - len(self.job_folder.marked("done")))
        threads = max(joblib.cpu_count() // max(busy, 1), 1)
        await_kernels()
        scored = self._run_step("scoring", number, job, [], limits, {}, keys=keys, threads=threads)
        error = f"While scoring: {scored.error}" if scored.error else ""
        StoredWork(self.store, job).record(scored.status, error, scored.cause, **scored.result)

    def _run_step(
        self,
        step: str,
        number: int,
        job: Job,
        imports: list[str],
        limits: dict[str, float | None],
        environment: dict[str, str],
        **arguments: Any,
    ) -> StepOutcome:
        where = {
            "root": str(self.store.root),
            "job_folder": str(self.job_folder.path),
            "number": number,
        }
        request = {
            "step": f"synthboard.execution.steps.{step}",
            "imports": imports,
            "arguments": where | arguments,
            "log": str(self.store.log_path(job.cell)),
            "scratch": self.job_folder.scratch_prefix,
            "seconds": limits.get("seconds"),
            "spent_seconds": limits.get("spent_seconds", 0.0),
            "memory_gb": limits.get("memory_gb"),
            "environment": environment,
        }
        return run_isolated(request, job.cell.config.threads, self.search_path)


def exit_with_process(pid: int, job_folder: JobFolder) -> None:
    """Makes this process leave when the sweep does, however that ends. Its server then follows."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        try:
            sweep = psutil.Process(pid)
            while job_folder.path.exists() and sweep.status() != psutil.STATUS_ZOMBIE:
                time.sleep(WATCH_SECONDS)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

"""Hands jobs to Hydra's launcher, and sees that each ends in a record."""

import contextlib
import copy
import os
import sys
from collections import Counter
from typing import Any, cast

import joblib
import psutil
from filelock import Timeout
from hydra._internal.callbacks import Callbacks
from hydra.core.config_loader import ConfigLoader
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from joblib.externals.loky import get_reusable_executor
from omegaconf import DictConfig, open_dict, read_write

from synthboard.common.errors import InputError
from synthboard.config.composer import Composed
from synthboard.execution.job_folder import JobFolder
from synthboard.execution.processes.client import close_server
from synthboard.execution.progress import showing_progress
from synthboard.execution.stored_work import StoredWork
from synthboard.execution.worker import JobConfigs, Worker, end_with
from synthboard.planning.job import Job
from synthboard.store.folder import Store
from synthboard.tabular.config import literal

# A guess at a cell's memory: its libraries, and so many times its dataset.
BASE_BYTES = 2**30
DATASET_COPIES = 25
MAX_ATTEMPTS = 2


def default_jobs(jobs: list[Job], dataset_bytes: int) -> int:
    """As many cells at once as cores and memory allow."""
    threads = max(job.cell.config.get("threads", 1) for job in jobs)
    limit = max(job.limits.get("memory_gb") or 0 for job in jobs) * 2**30
    each = limit or BASE_BYTES + DATASET_COPIES * dataset_bytes
    fitting = min(joblib.cpu_count() // threads, int(psutil.virtual_memory().available // each))
    return max(int(fitting), 1)


def launch(store: Store, shared: Composed, jobs: list[Job], dataset_bytes: int = 0) -> None:
    if not jobs:
        return
    jobs = sorted(jobs, key=lambda job: not (job.fit and job.fit.slow))
    at_once = min(shared.settings.jobs or default_jobs(jobs, dataset_bytes), len(jobs))
    job_folder = JobFolder.create(store, jobs)
    launcher = _Launcher(store, job_folder, shared, jobs, at_once)
    try:
        with showing_progress(store, job_folder, jobs):
            launcher.run_all()
    finally:
        launcher.close()


class _Launcher:
    def __init__(
        self,
        store: Store,
        job_folder: JobFolder,
        shared: Composed,
        jobs: list[Job],
        at_once: int,
    ) -> None:
        self._store, self._job_folder, self._jobs = store, job_folder, jobs
        self._config = _launcher_config(shared.config, store, jobs)
        self._context = HydraContext(cast(ConfigLoader, JobConfigs()), Callbacks(self._config))
        settings = self._config.hydra.launcher
        self._kind = settings._target_.rpartition(".")[2]
        if self._kind == "JoblibLauncher":
            at_once = settings.n_jobs = settings.n_jobs if settings.n_jobs > 0 else at_once
            settings.batch_size = "1"
        self._pooled = self._kind == "JoblibLauncher" and at_once > 1
        sharing = at_once if self._pooled else len(jobs) if self._kind == "LocalLauncher" else 1
        search_path = [entry for entry in sys.path if entry]
        ends_with = os.getpid() if self._kind == "LocalLauncher" else None
        self._worker = Worker(store, job_folder, len(jobs), sharing, search_path, ends_with)

    def run_all(self) -> None:
        """A worker's death ends a launch, so the rest is launched again."""
        attempts = Counter[int]()
        while pending := sorted(set(range(len(self._jobs))) - self._job_folder.marked("done")):
            try:
                returns = self._launch(pending)
            except Exception as error:
                cause = f"{type(error).__name__}: {str(error).strip().splitlines()[0]}"
                self._account_for_deaths(pending, attempts, cause)
            else:
                for unrecorded in filter(None, returns):
                    raise OSError(unrecorded)

    def close(self) -> None:
        close_server()
        if self._pooled:
            get_reusable_executor(reuse=True).shutdown(wait=True, kill_workers=True)
        # Jobs on a cluster go on without us, and need their orders.
        if self._kind != "SlurmLauncher" or len(self._job_folder.marked("done")) == len(self._jobs):
            self._job_folder.remove()

    def _launch(self, numbers: list[int]) -> list[str]:
        launcher: Any = Plugins.instance().instantiate_launcher(
            self._context, self._worker, self._config
        )
        if self._pooled:
            launcher.joblib |= {
                "initializer": end_with,
                "initargs": (os.getpid(), self._job_folder),
            }
        overrides = [[f"job_number={number}"] for number in numbers]
        return [done.return_value for done in launcher.launch(overrides, initial_job_idx=0)]

    def _account_for_deaths(self, launched: list[int], attempts: Counter[int], cause: str) -> None:
        started, done = self._job_folder.marked("started"), self._job_folder.marked("done")
        if not started.intersection(launched):
            raise InputError(f"The launcher could not start a job. {cause}")
        for number in started - done:
            job = self._jobs[number]
            # A job that still holds its lock is still running.
            with contextlib.suppress(Timeout), self._store.lock(job.cell.sample_key).acquire(0):
                attempts[number] += 1
                self._job_folder.unmark(number, "started")
                if attempts[number] >= MAX_ATTEMPTS:
                    StoredWork(self._store, job).record("failed", f"Its worker died twice. {cause}")
                    self._job_folder.mark(number, "done")


def _launcher_config(config: DictConfig, store: Store, jobs: list[Job]) -> DictConfig:
    config = copy.deepcopy(config)
    with read_write(config.hydra), open_dict(config):
        # Logs may hold real values.
        config.hydra.sweep.dir = literal(str(store.private / "launcher"))
        config.hydra.sweep.subdir = "."
        config.job_number = None
        if config.hydra.launcher.get("cpus_per_task", 1) is None:
            threads = max(job.cell.config.get("threads", 1) for job in jobs)
            config.hydra.launcher.cpus_per_task = threads
    return config

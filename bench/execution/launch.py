"""Hands jobs to Hydra's launcher, and sees that each ends in a record."""

import contextlib
import copy
import os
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
from synthboard.common.packaged import is_packaged
from synthboard.common.plugins import locate
from synthboard.common.terminal import tell
from synthboard.config.composer import ComposedConfig
from synthboard.execution.gpus import GpuSlots
from synthboard.execution.job_folder import JobFolder
from synthboard.execution.processes.client import close_server, keep_server, own_search_path
from synthboard.execution.progress import showing_progress, small_variant
from synthboard.execution.slurm import MAX_ATTEMPTS, Cluster, ClusterSweep
from synthboard.execution.stored_work import StoredWork
from synthboard.execution.worker import JobConfigs, JobRunner, exit_with_process
from synthboard.planning.job import Job
from synthboard.store.folder import Store
from synthboard.store.records import CellStatus
from synthboard.tabular.config import escape_interpolation

# A guess at a cell's memory: its libraries, and so many times its dataset.
BASE_BYTES = 2**30
DATASET_COPIES = 25


def _default_at_once(jobs: list[Job], dataset_bytes: int, gpus: GpuSlots) -> int:
    """Returns how many cells at once the cores, the memory and the GPUs allow."""
    threads = max(job.cell.config.threads for job in jobs)
    limit = max(job.limits.get("memory_gb") or 0 for job in jobs) * 2**30
    per_cell = limit or BASE_BYTES + DATASET_COPIES * dataset_bytes
    fitting = min(joblib.cpu_count() // threads, int(psutil.virtual_memory().available // per_cell))
    return max(min(int(fitting), gpus.most_at_once() or len(jobs)), 1)


def launch(store: Store, shared: ComposedConfig, jobs: list[Job], dataset_bytes: int = 0) -> None:
    if not jobs:
        return
    # The longest come first, so that the run soon knows, and says, how long they take.
    jobs = sorted(jobs, key=lambda job: (not small_variant(job), not (job.fit and job.fit.slow)))
    gpus = GpuSlots.for_jobs(jobs)
    at_once = min(shared.settings.jobs or _default_at_once(jobs, dataset_bytes, gpus), len(jobs))
    job_folder = JobFolder.create(store, jobs)
    launcher = _Launcher(store, job_folder, shared, jobs, at_once, gpus)
    try:
        with showing_progress(store, job_folder, jobs):
            launcher.run_all()
    except BaseException:
        close_server()
        raise
    finally:
        launcher.close()


def _preloads_for_a_user(job: Job) -> bool:
    """Whether a user's class has the fork server import modules, which the user may then edit."""
    if job.fit is None or all(map(is_packaged, job.fit.import_paths)):
        return False
    return not all(map(is_packaged, job.fit.imports))


class _Launcher:
    def __init__(
        self,
        store: Store,
        job_folder: JobFolder,
        shared: ComposedConfig,
        jobs: list[Job],
        at_once: int,
        gpus: GpuSlots,
    ) -> None:
        self._store, self._job_folder, self._jobs = store, job_folder, jobs
        self._queued: dict[int, Any] = {}
        self._config = _launcher_config(shared.config, store, jobs)
        self._context = HydraContext(
            cast(ConfigLoader, JobConfigs(job_folder)), Callbacks(self._config)
        )
        settings = self._config.hydra.launcher
        self._name = settings._target_.rpartition(".")[2]
        if self._name == "JoblibLauncher":
            at_once = settings.n_jobs = settings.n_jobs if settings.n_jobs > 0 else at_once
            settings.batch_size = "1"
        self._uses_pool = self._name == "JoblibLauncher" and at_once > 1
        sharing, sweep_pid = at_once if self._uses_pool else 1, None
        if self._name == "LocalLauncher":
            # It starts all jobs at once, and they would outlive this process.
            sharing, sweep_pid = len(jobs), os.getpid()
        search_path = own_search_path()
        # Submitit gives each job the GPUs that were asked of it.
        gpus = GpuSlots() if self._name in ("SlurmLauncher", "LocalLauncher") else gpus
        self._worker = JobRunner(
            store, job_folder, len(jobs), sharing, search_path, gpus, sweep_pid
        )

    def run_all(self) -> None:
        if self._name == "SlurmLauncher":
            self._run_on_cluster()
        else:
            self._run_here()

    def _run_on_cluster(self) -> None:
        sweep = ClusterSweep(
            Cluster(self._hydra_launcher()), self._job_folder, self._record_failure
        )
        self._queued = sweep.queued
        sweep.run(list(range(len(self._jobs))))
        if logs := sweep.never_started:
            raise OSError(f"{len(logs)} SLURM task(s) twice died before their cell. See {logs[0]}")
        if sweep.cancelled:
            tell(f"{sweep.cancelled} cell(s) were cancelled in SLURM, and are left to do.")
            raise KeyboardInterrupt

    def _run_here(self) -> None:
        """Launches until every job is done, since one worker's death ends a whole launch."""
        attempts = Counter[int]()
        while pending := sorted(set(range(len(self._jobs))) - self._job_folder.marked("done")):
            try:
                errors = self._launch(pending)
            except Exception as error:
                cause = f"{type(error).__name__}: {str(error).strip().splitlines()[0]}"
                self._handle_dead_workers(pending, attempts, cause)
            else:
                if any(errors):
                    raise OSError(next(filter(None, errors)))

    def close(self) -> None:
        if any(map(_preloads_for_a_user, self._jobs)):
            close_server()
        else:
            keep_server()
        if self._uses_pool:
            get_reusable_executor(reuse=True).shutdown(wait=True, kill_workers=True)
        # Jobs on a cluster go on without us, and need their job files.
        if not self._queued:
            self._job_folder.remove()

    def _hydra_launcher(self) -> Any:
        return Plugins.instance().instantiate_launcher(self._context, self._worker, self._config)

    def _record_failure(self, number: int, status: CellStatus, error: str, cause: str = "") -> None:
        StoredWork(self._store, self._jobs[number]).record(status, error, cause)
        self._job_folder.mark(number, "done")

    def _launch(self, numbers: list[int]) -> list[str]:
        launcher = self._hydra_launcher()
        if self._uses_pool:
            launcher.joblib |= {
                "initializer": exit_with_process,
                "initargs": (os.getpid(), self._job_folder),
            }
        overrides = [[f"job_number={number}"] for number in numbers]
        return [done.return_value for done in launcher.launch(overrides, initial_job_idx=0)]

    def _handle_dead_workers(self, launched: list[int], attempts: Counter[int], cause: str) -> None:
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
                    died = "Its worker died twice."
                    self._record_failure(number, "failed", died, f"{died} {cause}")


def _launcher_config(config: DictConfig, store: Store, jobs: list[Job]) -> DictConfig:
    config = copy.deepcopy(config)
    with read_write(config.hydra), open_dict(config):
        # Logs may hold real values.
        config.hydra.sweep.dir = escape_interpolation(str(store.private / "launcher"))
        config.hydra.sweep.subdir = "."
        config.job_number = None
        for callback in (config.hydra.callbacks or {}).values():
            # As a generator's class is, it may be in the working directory.
            locate(callback._target_)
        if config.hydra.launcher.get("cpus_per_task", 1) is None:
            threads = max(job.cell.config.threads for job in jobs)
            config.hydra.launcher.cpus_per_task = threads
    return config

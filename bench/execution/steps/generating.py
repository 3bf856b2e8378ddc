"""The step that fits a cell's generator and stores its samples. It never loads the holdout."""

import secrets
import sys
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from synthboard.common.code_keys import trace_code
from synthboard.common.errors import ShareableError
from synthboard.config.settings import Protection
from synthboard.execution.fit_monitor import CellFitState, StoredFitMonitor
from synthboard.execution.job_folder import JobFolder
from synthboard.execution.steps.synthesis import synthesise
from synthboard.generators.fit_progress import as_current_fit
from synthboard.planning.generator_config import build
from synthboard.store.checkpoints import Checkpoints
from synthboard.store.folder import Store
from synthboard.store.frames import load_dataset, save_dataset, warm_up


def prepare() -> None:
    warm_up()


def run(root: Path, job_folder: Path, number: int) -> dict[str, Any]:
    store, job = Store(root), JobFolder(job_folder).job(number)
    cell, fit, config = job.cell, job.fit, job.cell.config
    assert fit is not None
    factory = partial(build, config.generator)
    # Imports the generator, which is no part of its fit time.
    factory()
    disable_apple_gpu()
    if trace_code(*fit.import_paths).key != fit.code_key:
        raise ShareableError("The generator's code changed during the sweep. Run it again.")
    train = load_dataset(store.split_folder(cell.split_key, fit.part))
    tuned, search_seconds, failures = None, 0.0, 0
    # A release's fit may need a seed that nobody sees.
    seed = secrets.randbits(128) if config.secret_seed else cell.seed
    fits = CellFitState(partial(JobFolder(job_folder).report, number))
    with as_current_fit(StoredFitMonitor(Checkpoints(store, cell.sample_key).folder, fits)):
        if config.tune_trials:
            from synthboard.execution.steps.tuning import tune

            tuned, search_seconds, failures = tune(store, job, train)
        protection = Protection(**config.protection)
        samples, record = synthesise(
            factory,
            train,
            seed,
            fit.rows,
            protection,
            config.threads,
            tuned,
            config.split["holdout"],
        )
    save_dataset(store.samples_folder(cell.sample_key), samples)
    if fits.failed_to_save:
        record.warnings.append("A checkpoint could not be saved; the cell's log says why.")
    if failures:
        record.warnings.insert(0, f"{failures} tuning trial(s) failed; the cell's log says why.")
    # The search is part of what the entrant costs.
    seconds = search_seconds + (record.fit_seconds or 0.0)
    return asdict(replace(record, fit_seconds=seconds, versions=fit.versions))


def disable_apple_gpu() -> None:
    """Apple's GPU crashes a forked process, and CTGAN would choose it without being asked."""
    if torch := sys.modules.get("torch"):
        torch.backends.mps.is_available = lambda: False

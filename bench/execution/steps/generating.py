"""The step that fits a generator and stores its samples. It never loads the holdout."""

import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from synthboard.common.errors import InputError
from synthboard.common.seeds import stream_seed
from synthboard.config.code import code_key
from synthboard.config.entrant import build
from synthboard.execution.job_folder import JobFolder
from synthboard.generators.model import Model
from synthboard.planning.job import Job
from synthboard.store.folder import Store
from synthboard.store.frames import load_dataset, save_dataset, warm_up
from synthboard.store.records import Generation
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.redaction import redacted

PRIVACY_CLAIMS = ("epsilon", "delta", "epsilon_spent")
VOID_EPSILON = "No epsilon is claimed: filters, early stopping and tuning read the training rows."


def prepare() -> None:
    warm_up()


def run(root: Path, job_folder: Path, number: int) -> dict[str, Any]:
    store, job = Store(root), JobFolder(job_folder).job(number)
    cell, fit = job.cell, job.fit
    assert fit is not None
    # Imports the generator, which is no part of its fit time.
    build(cell.config["generator"])
    own = all(module.startswith("synthboard.") for module in fit.modules)
    if not own and code_key(*fit.modules)[0] != fit.code_key:
        raise InputError("The generator's code changed during the sweep. Run it again.")
    train = load_dataset(store.split_folder(cell.split_key, fit.part))
    making = _Making(store, job, train)
    try:
        samples = making.sample(making.fit(), fit.rows)
    except Exception as error:
        # The message goes into files that are shared. The log, which is private, has it whole.
        error.shared_message = redacted(str(error), train)  # type: ignore[attr-defined]
        raise
    save_dataset(store.samples_folder(cell.sample_key), samples)
    return asdict(making.generation(fit.rows, fit.versions))


class _Making:
    """The stages import what they need as they go, since most cells skip them."""

    def __init__(self, store: Store, job: Job, train: Dataset) -> None:
        self._store, self._job, self._train = store, job, train
        self._config, self._seed = job.cell.config, job.cell.seed
        self._make = partial(build, self._config["generator"])
        self._protection: dict[str, Any] = {}
        self._details: dict[str, Any] = {}
        self._warnings: list[str] = []
        self._fit_seconds = self._sample_seconds = 0.0

    def fit(self) -> Model:
        """Its time includes tuning and early stopping, which are part of what the entrant costs."""
        if self._config["tune"]["trials"]:
            self._tune()
        start = time.perf_counter()
        if self._config["protection"]["early_stopping"]:
            self._stop_early()
        model = Model(self._make, self._train, stream_seed(self._seed, "fit"))
        self._fit_seconds += time.perf_counter() - start
        self._details |= model.details
        return model

    def sample(self, model: Model, rows: int) -> Dataset:
        start, seed = time.perf_counter(), stream_seed(self._seed, "sample")
        similarity, outliers = (self._config["protection"][k] for k in ("similarity", "outliers"))
        if similarity or outliers:
            from synthboard.protection.filters import filtered_sample

            filtered = filtered_sample(
                model, rows, seed, similarity, outliers, self._config["threads"]
            )
            samples = filtered.samples
            self._protection |= filtered.mechanisms
            self._details["dropped_share"] = filtered.dropped_share
            self._warnings += filtered.warnings
        else:
            samples = model.sample(rows, seed)
        if model.fits_in_sample:
            self._fit_seconds += time.perf_counter() - start
        else:
            self._sample_seconds = time.perf_counter() - start
        self._warnings += model.warnings(samples)
        return samples

    def generation(self, rows: int, versions: dict[str, str]) -> Generation:
        if "epsilon" in self._details:
            if self._details.keys() & {"dropped_share", "stopped_at", "tuned"}:
                self._details = {k: v for k, v in self._details.items() if k not in PRIVACY_CLAIMS}
                self._warnings.append(VOID_EPSILON)
            else:
                self._protection["differential_privacy"] = True
        return Generation(
            rows=rows,
            fit_seconds=self._fit_seconds,
            sample_seconds=self._sample_seconds,
            warnings=self._warnings,
            protection=self._protection,
            details=self._details,
            versions=versions,
        )

    def _tune(self) -> None:
        from synthboard.execution.steps.tuning import tune

        self._details["tuned"], self._fit_seconds, failed = tune(
            self._store, self._job, self._train
        )
        if failed:
            self._warnings.append(f"{failed} tuning trial(s) failed; the cell's log says why.")
        self._make = partial(self._make, **self._details["tuned"])

    def _stop_early(self) -> None:
        from synthboard.protection.early_stopping import safe_iterations

        generator = self._make()
        if (setting := getattr(generator, "iterations", None)) is None:
            self._warnings.append("Early stopping can't act on a generator that doesn't iterate.")
            return
        most, threads = getattr(generator, setting), self._config["threads"]
        count = safe_iterations(self._make, setting, most, self._train, self._seed, threads)
        if count is None:
            self._warnings.append(f"Early stopping earns nothing: it memorises at {setting}=1.")
        else:
            self._protection["early_stopping"] = True
        self._details["stopped_at"] = count or 1
        self._make = partial(self._make, **{setting: count or 1})

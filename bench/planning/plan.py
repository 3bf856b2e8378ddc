"""All that one command asks of a study: its jobs, and the rows that they need."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.config.composer import ComposedConfig
from synthboard.config.settings import Settings
from synthboard.generators.outside.environment import Environment
from synthboard.planning.job import Job
from synthboard.store.folder import Store
from synthboard.store.records import CellConfig
from synthboard.tabular.dataset import Split
from synthboard.weighting.scheme import Weighting


@dataclass
class Plan:
    # The run's first point, for what all points share: the launcher, `jobs` and `report`.
    shared: ComposedConfig
    weighting: Weighting
    command: str
    requested: float = field(default_factory=time.time)
    jobs: dict[str, Job] = field(default_factory=dict)
    # By split key: how to make that split.
    splits: dict[str, Callable[[], Split]] = field(default_factory=dict)
    # These store the samples that were made elsewhere.
    sample_writers: list[Callable[[Store], None]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # The largest dataset's size, for the guess at how many cells fit in memory.
    largest_bytes: int = 0
    # Each with the name of a generator that needs it.
    unbuilt: dict[Environment, str] = field(default_factory=dict)

    def add(self, job: Job) -> None:
        """Adds a job. Points that differ only in their suite are one cell, with all metrics."""
        cell = job.cell
        if (twin := self.jobs.get(cell.id)) is not None:
            if (twin.cell.sample_key, twin.cell.split_key) != (cell.sample_key, cell.split_key):
                paths = {str(each.config.dataset["path"]) for each in (twin.cell, cell)}
                raise InputError(
                    f"Two different cells would both be {cell.title} ({' and '.join(paths)}). "
                    "Give one its own name: `synthboard inspect FILE > conf/dataset/NAME.yaml`."
                )
            differing = [n for n, spec in job.metrics.items() if twin.metrics.get(n, spec) != spec]
            if differing:
                raise InputError(
                    f"A study holds one definition of {differing[0]}. Sweep no option of it."
                )
            job = replace(job, metrics=twin.metrics | job.metrics)
        self.jobs[cell.id] = job

    def stored_config(self, settings: Settings) -> CellConfig:
        return CellConfig(
            dataset=asdict(settings.dataset),
            split=asdict(settings.split),
            generator=settings.generator,
            metrics=settings.metrics,
            weighting=settings.weighting,
            weighting_name=self.weighting.name,
            rows=settings.rows,
            threads=settings.threads,
            protection=asdict(settings.protection),
            limits=asdict(settings.limits),
            tune_trials=settings.tune.trials,
        )


def study_for(plan: Plan, out: Path | str | None) -> Store:
    folder = out or Path("results", plan.shared.choices["experiment"] or "default")
    # A fit that was paused, or changed by hand, must never be reused as a result.
    return Store.at(f"{Path(folder).resolve()}-debug" if plan.shared.settings.debug else folder)

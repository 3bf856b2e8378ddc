"""Turns a grid into jobs. Everything that can be refused is refused here, before any training."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.config.code import code_key, versions
from synthboard.config.composer import Composed, Composer
from synthboard.config.grid import Grid, Point, skipping
from synthboard.config.labels import dataset_label, labelled_weighting
from synthboard.config.settings import Protection, Settings, Unconfigured
from synthboard.config.suite import metric_specs
from synthboard.generators.contract import Generator
from synthboard.generators.references import Fresh
from synthboard.leaderboard.weighting import Weighting
from synthboard.planning.datasets import LoadedDataset, SplitKeys
from synthboard.planning.entrants import Entrant, find_entrants
from synthboard.planning.job import FitSpec, Job
from synthboard.store.folder import Store
from synthboard.store.records import Cell, MetricSpec
from synthboard.tabular.dataset import Source, Split
from synthboard.tabular.loading import load

BASE_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn")


@dataclass
class Plan:
    # The run's first point, for what all points share: the launcher, `jobs` and `report`.
    shared: Composed
    weighting: Weighting
    command: str
    requested: float = field(default_factory=time.time)
    jobs: dict[str, Job] = field(default_factory=dict)
    # By split key: how to make that split.
    splits: dict[str, Callable[[], Split]] = field(default_factory=dict)
    # These store the samples that were made elsewhere.
    savers: list[Callable[[Store], None]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # The largest dataset's size, for the guess at how many cells fit in memory.
    largest_bytes: int = 0

    def add(self, job: Job) -> None:
        """Points that differ only in their suite are one cell, with the metrics of both."""
        cell = job.cell
        if (twin := self.jobs.get(cell.id)) is not None:
            if (twin.cell.sample_key, twin.cell.split_key) != (cell.sample_key, cell.split_key):
                paths = {str(each.config["dataset"]["path"]) for each in (twin.cell, cell)}
                raise InputError(
                    f"Two different cells would both be {cell.title} ({' and '.join(paths)}). "
                    "Give one its own name: `synthboard inspect FILE > conf/dataset/NAME.yaml`."
                )
            for name in (
                n for n, wanted in job.metrics.items() if twin.metrics.get(n, wanted) != wanted
            ):
                raise InputError(f"A study holds one definition of {name}. Sweep no option of it.")
            job = replace(job, metrics=twin.metrics | job.metrics)
        self.jobs[cell.id] = job

    def stored_config(self, settings: Settings) -> dict[str, Any]:
        return asdict(settings) | {"weighting_name": self.weighting.name}


def study_for(plan: Plan, out: Path | str | None) -> Store:
    return Store.at(out or Path("results", plan.shared.choices["experiment"] or "default"))


def plan_sweep(composer: Composer, grid: Grid, command: str, force: bool) -> Plan:
    if not grid.points:
        raise InputError("\n".join([*grid.notices, "Nothing is left to run."]))
    shared = grid.points[0].composed
    weighting = labelled_weighting(composer, shared)
    plan = Plan(shared, weighting, command, notices=list(grid.notices))
    entrants = find_entrants(composer, grid, plan.notices)
    suites = {key_of(point.settings.metrics): point.settings.metrics for point in grid.points}
    wanted = cache(lambda key, related: metric_specs(suites[key], weighting, related))
    for key in suites:
        wanted(key, False)
    loader = _DatasetLoader(plan)
    for point, entrant in entrants:
        label = dataset_label(composer, point)
        data = loader.data(point)
        metrics = wanted(key_of(point.settings.metrics), data.source.dataset.is_related)
        with skipping(grid.globbed, f"generator={entrant.name}", plan.notices):
            for seed in point.seeds:
                job = _job(plan, label, data, entrant, seed, metrics)
                plan.add(replace(job, force=force))
                plan.splits[job.cell.split_key] = partial(data.split, seed)
    if not plan.jobs:
        raise InputError("\n".join([*dict.fromkeys(plan.notices), "Nothing is left to run."]))
    return plan


class _DatasetLoader:
    """Loads each dataset once, and tells once how it was read."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._sources: dict[str, Source] = {}
        self._data: dict[str, LoadedDataset] = {}

    def data(self, point: Point) -> LoadedDataset:
        config, how = point.dataset, point.settings.split
        if (source_key := key_of(asdict(config))) not in self._sources:
            source = self._sources[source_key] = load(config)
            self._plan.notices += [f"{point.dataset_name}: {note}" for note in source.notes]
            size = sum(table.frame.size for table in source.dataset.tables.values()) * 8
            self._plan.largest_bytes = max(self._plan.largest_bytes, size)
        if (key := key_of(source_key, asdict(how))) not in self._data:
            self._data[key] = LoadedDataset(self._sources[source_key], config, how)
        return self._data[key]


def _job(
    plan: Plan,
    label: str,
    data: LoadedDataset,
    entrant: Entrant,
    seed: int,
    metrics: dict[str, MetricSpec],
) -> Job:
    settings, related = entrant.settings, data.source.dataset.is_related
    try:
        keys = data.keys(seed)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    _check_fit(label, keys, related, entrant)
    part = "fresh" if issubclass(entrant.code.kind, Fresh) else "train"
    # Thirds can differ by a row, and entities are given whole.
    usual = keys.sizes[part] if related else min(keys.sizes["train"], keys.sizes[part])
    rows = settings.rows or usual
    objective = settings.tune.trials and _objective(plan.weighting, metrics, related)
    libraries = versions(BASE_LIBRARIES) | entrant.code.versions
    trials_key = key_of(
        entrant.key,
        libraries,
        _wrapper_key(related, settings.protection != Protection()),
        keys.for_tuning if objective else keys.for_generator[part],
        objective,
        seed,
    )
    cell = Cell(
        dataset=label,
        generator=entrant.label,
        seed=seed,
        reference=entrant.is_reference,
        data=keys.info,
        generator_version=key_of(entrant.key, objective and settings.weighting),
        split_key=keys.key,
        sample_key=key_of(trials_key, settings.tune.trials, asdict(settings.protection), rows),
        requested=plan.requested,
        command=plan.command,
        config=plan.stored_config(settings) | {"dataset": asdict(data.config), "seed": seed},
    )
    fit = FitSpec(
        rows=rows,
        part=part,
        imports=_imports(entrant),
        modules=entrant.code.modules,
        code_key=entrant.code.key,
        versions=libraries | versions(["synthboard"]),
        slow=hasattr(entrant.code.kind, "iterations") or bool(objective),
        trials_key=trials_key,
    )
    return Job(cell, metrics, plan.requested, fit, limits=asdict(settings.limits))


def _check_fit(label: str, keys: SplitKeys, related: bool, entrant: Entrant) -> None:
    kind = entrant.code.kind
    if issubclass(kind, Fresh) and "fresh" not in keys.sizes:
        raise Unconfigured(f"{entrant.name} needs real rows to spare: add split=thirds.")
    if not related and not issubclass(kind, Generator):
        raise Unconfigured(f"{entrant.name} models related tables, and {label} is one table.")
    if related and entrant.settings.protection != Protection():
        raise InputError(f"Protection works on single tables, and {label} has several.")


def _objective(weighting: Weighting, metrics: dict[str, MetricSpec], related: bool) -> str:
    definitions = [metrics[name].definition for name in weighting.metric_ids(related)]
    return key_of(asdict(replace(weighting, name="")), definitions)


@cache
def _wrapper_key(related: bool, protected: bool) -> str:
    """Our code that stands between a generator and its samples."""
    protection = ["synthboard.protection.filters", "synthboard.protection.early_stopping"]
    return code_key(*["synthboard.generators.lifted"] * related, *protection * protected)[0]


def _imports(entrant: Entrant) -> list[str]:
    """A user's module is left to the child, where its faults are recorded."""
    protection = entrant.settings.protection
    stages = {
        "synthboard.protection.filters": protection.similarity or protection.outliers,
        "synthboard.protection.early_stopping": protection.early_stopping,
        "synthboard.execution.steps.tuning": entrant.settings.tune.trials,
    }
    own = [module for module in entrant.code.modules if module.startswith("synthboard.")]
    return [*entrant.code.imports, *own, *(module for module, used in stages.items() if used)]

"""Turns a grid into jobs. Everything that can be refused is refused here, before any training."""

from dataclasses import replace
from functools import cache, partial

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.common.labels import Label
from synthboard.common.packaged import is_packaged
from synthboard.common.structured import Unconfigured
from synthboard.common.versions import own_version
from synthboard.config.composer import Composer
from synthboard.config.grid import SweepGrid, skipping
from synthboard.config.labels import dataset_label, labelled_weighting
from synthboard.config.settings import Protection
from synthboard.generators.contract import Generator
from synthboard.generators.references import Fresh
from synthboard.planning.datasets import DatasetLoader, LoadedDataset, SplitSummary
from synthboard.planning.entrants import Entrant, find_entrants
from synthboard.planning.environments import build_all
from synthboard.planning.identity.entrant import entrant_version, libraries, stage_dependencies
from synthboard.planning.identity.sample import objective_key, sample_key, search_key
from synthboard.planning.identity.stages import per_table_stage, stage_versions
from synthboard.planning.job import FitSpec, Job, MetricSpec
from synthboard.planning.plan import Plan
from synthboard.planning.suite import metric_specs
from synthboard.store.records import Cell


def plan_sweep(
    composer: Composer, grid: SweepGrid, command: str, force: bool, dry_run: bool = False
) -> Plan:
    """Checks every cell and makes it a job. Only then does it build the missing environments."""
    plan = _planned(composer, grid, command, force)
    if dry_run:
        plan.notices += [f"Would build the environment of {n}." for n in plan.unbuilt.values()]
    elif plan.unbuilt:
        build_all(plan.unbuilt)
        # What was resolved keys the samples.
        plan = _planned(composer, grid, command, force)
    return plan


def _planned(composer: Composer, grid: SweepGrid, command: str, force: bool) -> Plan:
    if not grid.points:
        raise InputError("\n".join([*grid.notices, "Nothing is left to run."]))
    shared = grid.points[0].composed
    weighting = labelled_weighting(composer, shared)
    plan = Plan(shared, weighting, command, notices=list(grid.notices))
    entrants = find_entrants(composer, grid, plan.notices)
    suites = {key_of(point.settings.metrics): point.settings.metrics for point in grid.points}
    specs = cache(lambda key, related: metric_specs(suites[key], weighting, related))
    for key in suites:
        specs(key, False)
    loader = DatasetLoader(plan.notices)
    for point, entrant in entrants:
        label = dataset_label(composer, point)
        data = loader.dataset(point)
        metrics = specs(key_of(point.settings.metrics), data.source.dataset.is_related)
        with skipping(grid.globbed, f"generator={entrant.name}", plan.notices):
            for seed in point.seeds:
                job = _job(plan, label, data, entrant, seed, metrics)
                plan.add(replace(job, force=force, **point.hydra_view(seed)))
                plan.splits[job.cell.split_key] = partial(data.split, seed)
            if (environment := entrant.code.environment) and not environment.is_built:
                plan.unbuilt.setdefault(environment, entrant.name)
    if not plan.jobs:
        raise InputError("\n".join([*dict.fromkeys(plan.notices), "Nothing is left to run."]))
    if shared.settings.debug and len(plan.jobs) > 1:
        raise InputError(f"debug=true runs one cell, and this sweep has {len(plan.jobs)}.")
    plan.largest_bytes = loader.largest_bytes
    return plan


def _job(
    plan: Plan,
    label: Label,
    data: LoadedDataset,
    entrant: Entrant,
    seed: int,
    metrics: dict[str, MetricSpec],
) -> Job:
    settings, related = entrant.settings, data.source.dataset.is_related
    try:
        split = data.summary(seed)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    _check_fit(label, split, related, entrant)
    part = "fresh" if issubclass(entrant.code.generator_class, Fresh) else "train"
    # Thirds can differ by a row, and entities are given whole.
    usual = split.sizes[part] if related else min(split.sizes["train"], split.sizes[part])
    rows = settings.rows or usual
    tuned = bool(settings.tune.trials)
    weighed = [metrics[name].definition for name in plan.weighting.metric_ids(related)]
    objective = objective_key(plan.weighting, weighed) if tuned else ""
    lifting = per_table_stage(entrant.code.generator_class, related)
    search = search_key(entrant.key, lifting, split.fitted_keys[part, tuned], objective, seed)
    cell = Cell(
        dataset=label,
        generator=entrant.label,
        seed=seed,
        reference=entrant.is_reference,
        data=split.info,
        generator_version=entrant_version(entrant.key, settings),
        split_key=split.key,
        sample_key=sample_key(search, settings, rows),
        requested=plan.requested,
        command=plan.command,
        config=plan.stored_config(replace(settings, dataset=data.config)),
        dependencies=entrant.dependencies | stage_dependencies(lifting),
        generator_portable_key=entrant.portable_key,
        code_state=replace(entrant.code_state, stages=stage_versions(settings, lifting)),
        from_environment=entrant.from_environment,
    )
    fit = FitSpec(
        rows=rows,
        part=part,
        imports=_imports(entrant),
        import_paths=entrant.code.import_paths,
        code_key=entrant.code.trace.key,
        versions=libraries(entrant.code, settings) | {"synthboard": own_version()},
        slow=hasattr(entrant.code.generator_class, "iterations") or tuned,
        search_key=search,
    )
    return Job(cell, metrics, plan.requested, fit)


def _check_fit(label: str, split: SplitSummary, related: bool, entrant: Entrant) -> None:
    kind = entrant.code.generator_class
    if issubclass(kind, Fresh) and "fresh" not in split.sizes:
        raise Unconfigured(f"{entrant.name} needs real rows to spare: add split=thirds.")
    if not related and not issubclass(kind, Generator):
        raise Unconfigured(f"{entrant.name} models related tables, and {label} is one table.")
    if related and entrant.settings.protection != Protection():
        raise InputError(f"Protection works on single tables, and {label} has several.")


def _imports(entrant: Entrant) -> list[str]:
    """The modules to preload. A user's are left to the child, which records their errors."""
    protection = entrant.settings.protection
    stages = {
        "synthboard.protection.filters": protection.similarity or protection.outliers,
        "synthboard.protection.early_stopping": protection.early_stopping,
        "synthboard.execution.steps.tuning": entrant.settings.tune.trials,
    }
    own = [path.rpartition(".")[0] for path in entrant.code.import_paths if is_packaged(path)]
    return [*entrant.code.imports, *own, *(module for module, used in stages.items() if used)]

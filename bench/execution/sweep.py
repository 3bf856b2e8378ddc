"""Does the work of a plan that the study has not done yet."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from synthboard.common.errors import InputError
from synthboard.common.terminal import tell
from synthboard.execution.launch import launch
from synthboard.execution.stored_work import StoredWork
from synthboard.planning.job import Job, MetricSpec
from synthboard.planning.missing_scores import related_datasets, scoring_jobs
from synthboard.planning.plan import Plan
from synthboard.planning.suite import metric_specs
from synthboard.store.folder import Store
from synthboard.store.frames import save_split
from synthboard.store.records import Cell
from synthboard.store.snapshot import take_snapshot


def preview_jobs(store: Store, plan: Plan) -> list[tuple[str, str]]:
    """Each cell's title, and whether running it would "run", "score" or "reuse" it."""
    return [
        (job.cell.title, _remaining_work(StoredWork(store, job), job)) for job in plan.jobs.values()
    ]


def run_jobs(store: Store, plan: Plan) -> None:
    """Fits and scores whatever the store lacks. The plan's inputs must be stored already."""
    jobs = list(plan.jobs.values())
    for job in jobs:
        if not store.has_record(job.cell):
            store.save_queued(job.cell)
    if plan.shared.settings.debug:
        from synthboard.execution.foreground import fit_in_foreground

        jobs = fit_in_foreground(store, jobs[0])
    launch(store, plan.shared, unfinished(store, jobs), plan.largest_bytes)
    launch(store, plan.shared, _jobs_for_other_cells(store, plan), plan.largest_bytes)


def tell_notices(store: Store, plan: Plan) -> None:
    superseded = Counter[str]()
    for cell in (job.cell for job in plan.jobs.values()):
        before = store.cell(cell.id)
        # A file that joins a run's dataset is the same cell as before.
        if before and cell.is_external and before.command == cell.command != plan.command:
            continue
        # One from another study is given another label instead.
        if before and before.source and before.generator_version != cell.generator_version:
            continue
        if before and before.data.version != cell.data.version:
            superseded[f"{cell.dataset} (its rows, kinds, target or roles)"] += 1
        elif before and before.sample_key != cell.sample_key:
            tuned = ", the weighting it is tuned for" if cell.config.tune_trials else ""
            superseded[f"{cell.generator} (its code, settings{tuned} or libraries)"] += 1
    changes = [
        f"{label} has changed since it was last run: new cells supersede {count} old one(s)."
        for label, count in superseded.items()
    ]
    for notice in dict.fromkeys([*plan.notices, *changes]):
        tell(notice)


def store_inputs(store: Store, plan: Plan) -> None:
    with explaining_write_errors(store):
        for key, make in plan.splits.items():
            save_split(store, key, make())
        for save in plan.sample_writers:
            save(store)


@contextmanager
def explaining_write_errors(store: Store) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Can't write the study in {store.root}: {error}") from None


def _remaining_work(stored: StoredWork, job: Job) -> str:
    if job.fit and (job.force or stored.generation is None):
        return "run"
    return "score" if job.force or stored.unscored else "reuse"


def unfinished(store: Store, jobs: list[Job]) -> list[Job]:
    """The jobs that have work left. The others are recorded here, so they cost no worker."""
    pending, counts = [], Counter[str]()
    for job in jobs:
        stored = StoredWork(store, job)
        counts[work := _remaining_work(stored, job)] += 1
        if work == "reuse":
            stored.record()
        else:
            pending.append(job)
    tell(
        f"{len(jobs)} cell(s): {counts['run']} to run, {counts['score']} to score, "
        f"{counts['reuse']} reused."
    )
    return pending


def _jobs_for_other_cells(store: Store, plan: Plan) -> list[Job]:
    """Jobs that score the study's earlier cells on this run's weighting and definitions."""
    others = [cell for cell in store.cells() if cell.id not in plan.jobs]
    current = {cell.id for cell in take_snapshot(store).cells}
    others = [cell for cell in others if cell.id in current and cell.status == "ok"]
    asked = {name: spec for job in plan.jobs.values() for name, spec in job.metrics.items()}
    weighting, related = plan.weighting, related_datasets(store, others)

    @cache
    def weighed(related: bool) -> dict[str, MetricSpec]:
        needed = [name for name in weighting.metric_ids(related) if name in asked]
        return metric_specs({name: asked[name].entry for name in needed}, weighting, related)

    def needs(cell: Cell) -> dict[str, MetricSpec]:
        return weighed(related[cell.dataset]) | {n: asked[n] for n in cell.origins if n in asked}

    return scoring_jobs(others, needs)

"""Carries out a plan: does what is missing, and writes the tables however it ends."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from synthboard.common.errors import InputError
from synthboard.execution.launch import launch
from synthboard.execution.progress import tell
from synthboard.execution.publishing import Published, publish_tables
from synthboard.execution.stored_work import StoredWork
from synthboard.leaderboard.board import Board
from synthboard.planning.job import Job, MetricSpec
from synthboard.planning.joining import plan_joining
from synthboard.planning.missing_scores import related_datasets, scoring_jobs
from synthboard.planning.pairing import pair_given_samples
from synthboard.planning.plan import Plan
from synthboard.planning.resplits import join_resplits
from synthboard.planning.suite import metric_specs
from synthboard.store.activity import running
from synthboard.store.folder import Store
from synthboard.store.frames import save_split
from synthboard.store.records import Cell
from synthboard.store.snapshot import take_snapshot


@dataclass(frozen=True)
class Finished:
    # Just the cells that were asked for.
    board: Board
    # Those, and the cells of other studies on the same datasets and seeds.
    shown: Board
    other_cells: int
    interrupted: bool
    # The whole study, if it is to get a report.
    to_report: Published | None

    def write_report(self) -> None:
        if self.to_report is not None:
            self.to_report.add_report()


def preview(store: Store, plan: Plan) -> list[tuple[str, str]]:
    """Each cell's title, and what running it would do. Writes nothing."""
    plan_joining(store, plan)
    _tell_notices(store, plan)
    return [(job.cell.title, _work_left(StoredWork(store, job), job)) for job in plan.jobs.values()]


def carry_out(store: Store, plan: Plan) -> Finished:
    # Files given to `score` find their dataset among stored splits, so they are checked later.
    joining = None if plan.savers else plan_joining(store, plan)
    with _writing(store):
        store.create()
    with running(store):
        _store_inputs(store, plan)
        pair_given_samples(store, plan)
        if joining is None:
            join_resplits(store, plan)
            joining = plan_joining(store, plan)
        _tell_notices(store, plan)
        joining.write(store)
        return _complete(store, plan)


def _complete(store: Store, plan: Plan) -> Finished:
    store.save_weighting(plan.weighting.name, plan.shared.settings.weighting)
    interrupted = False
    try:
        jobs = list(plan.jobs.values())
        for job in (job for job in jobs if not store.has_record(job.cell)):
            store.save_asked(job.cell)
        if plan.shared.settings.debug:
            from synthboard.execution.foreground import fit_in_foreground

            jobs = fit_in_foreground(store, jobs[0])
        launch(store, plan.shared, unfinished(store, jobs), plan.largest_bytes)
        launch(store, plan.shared, _other_cells(store, plan), plan.largest_bytes)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        published = publish_tables(store, plan.weighting)
    to_report = published if plan.shared.settings.report and not interrupted else None
    snapshot = published.board.snapshot
    # A cell that this run never reached may still hold an outdated record.
    asked = {(job.cell.id, job.cell.sample_key) for job in plan.jobs.values()}
    own = [cell for cell in snapshot.cells if (cell.id, cell.sample_key) in asked]
    tried, ids = {(j.cell.dataset, j.cell.seed) for j in plan.jobs.values()}, {c.id for c in own}
    joined = [
        cell
        for cell in snapshot.cells
        if cell.id in ids or (not cell.has_rows and (cell.dataset, cell.seed) in tried)
    ]
    board = Board(replace(snapshot, cells=own), plan.weighting)
    shown = Board(replace(snapshot, cells=joined), plan.weighting) if joined != own else board
    return Finished(board, shown, len(snapshot.cells) - len(joined), interrupted, to_report)


def _tell_notices(store: Store, plan: Plan) -> None:
    superseded = Counter[str]()
    for cell in (job.cell for job in plan.jobs.values()):
        before = store.cell(cell.id)
        # A file that joins a run's dataset is the same cell as before.
        if before and cell.is_given and before.command == cell.command != plan.command:
            continue
        # One from another study is given another label instead.
        if before and before.source and before.generator_version != cell.generator_version:
            continue
        if before and before.data.version != cell.data.version:
            superseded[f"{cell.dataset} (its rows, kinds, target or roles)"] += 1
        elif before and before.sample_key != cell.sample_key:
            tuned = ", the weighting it is tuned for" * bool(cell.config["tune"]["trials"])
            superseded[f"{cell.generator} (its code, settings{tuned} or libraries)"] += 1
    changes = [
        f"{label} has changed since it was last run: new cells supersede {count} old one(s)."
        for label, count in superseded.items()
    ]
    for notice in dict.fromkeys([*plan.notices, *changes]):
        tell(notice)


def _store_inputs(store: Store, plan: Plan) -> None:
    with _writing(store):
        for key, make in plan.splits.items():
            save_split(store, key, make())
        for save in plan.savers:
            save(store)


@contextmanager
def _writing(store: Store) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Can't write the study in {store.root}: {error}") from None


def _work_left(stored: StoredWork, job: Job) -> str:
    if job.fit and (job.force or stored.generation is None):
        return "run"
    return "score" if job.force or stored.unscored else "reuse"


def unfinished(store: Store, jobs: list[Job]) -> list[Job]:
    """Finished cells are set aside here, so they cost no worker."""
    pending, counts = [], Counter[str]()
    for job in jobs:
        stored = StoredWork(store, job)
        counts[work := _work_left(stored, job)] += 1
        if work == "reuse":
            stored.record()
        else:
            pending.append(job)
    tell(
        f"{len(jobs)} cell(s): {counts['run']} to run, {counts['score']} to score, "
        f"{counts['reuse']} reused."
    )
    return pending


def _other_cells(store: Store, plan: Plan) -> list[Job]:
    """The study's tables show its earlier cells too, under this run's weighting and definitions."""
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

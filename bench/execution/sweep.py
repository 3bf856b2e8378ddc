"""Carries out a plan: does what is missing, and writes the tables however it ends."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

from synthboard.common.errors import InputError
from synthboard.config.suite import metric_specs
from synthboard.execution.launch import launch
from synthboard.execution.progress import tell
from synthboard.execution.stored_work import StoredWork
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.views import write_views
from synthboard.planning.job import Job
from synthboard.planning.missing_scores import scoring_jobs
from synthboard.planning.plan import Plan
from synthboard.store.folder import Store
from synthboard.store.frames import save_split
from synthboard.store.snapshot import take_snapshot


@dataclass(frozen=True)
class Finished:
    # Just the cells that were asked for.
    board: Board
    other_cells: int
    interrupted: bool
    # The whole study, if it is to get a report.
    to_report: Board | None

    def write_report(self) -> None:
        if self.to_report is not None:
            from synthboard.report.build import write_report

            write_report(self.to_report)


def preview(store: Store, plan: Plan) -> list[tuple[str, str]]:
    """Each cell's title, and what running it would do. Writes nothing."""
    _tell_notices(store, plan)
    return [(job.cell.title, _work_left(StoredWork(store, job), job)) for job in plan.jobs.values()]


def carry_out(store: Store, plan: Plan) -> Finished:
    _tell_notices(store, plan)
    _store_inputs(store, plan)
    interrupted = False
    try:
        launch(store, plan.shared, _pending(store, plan), plan.largest_bytes)
        launch(store, plan.shared, _other_cells(store, plan), plan.largest_bytes)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        # Of two runs that end together, the one that writes last has seen the other's cells.
        with store.lock("views"):
            snapshot = take_snapshot(store)
            board = Board(snapshot, plan.weighting)
            write_views(board)
    to_report = board if plan.shared.settings.report and not interrupted else None
    # A cell that this run never reached may still hold an outdated record.
    asked = {(job.cell.id, job.cell.sample_key) for job in plan.jobs.values()}
    own = [cell for cell in snapshot.cells if (cell.id, cell.sample_key) in asked]
    shown = Board(replace(snapshot, cells=own), plan.weighting)
    return Finished(shown, len(snapshot.cells) - len(own), interrupted, to_report)


def _tell_notices(store: Store, plan: Plan) -> None:
    superseded = Counter[str]()
    for cell in (job.cell for job in plan.jobs.values()):
        if (before := store.cell(cell.id)) and before.data.version != cell.data.version:
            superseded[f"{cell.dataset} (its rows, kinds, target or roles)"] += 1
        elif before and before.sample_key != cell.sample_key:
            tuned = ", the weighting it is tuned for" * ("tune.trials" in cell.generator)
            superseded[f"{cell.generator} (its code, settings{tuned} or libraries)"] += 1
    changes = [
        f"{label} has changed since it was last run: new cells supersede {count} old one(s)."
        for label, count in superseded.items()
    ]
    for notice in dict.fromkeys([*plan.notices, *changes]):
        tell(notice)


def _store_inputs(store: Store, plan: Plan) -> None:
    try:
        store.create()
        for key, make in plan.splits.items():
            save_split(store, key, make())
        for save in plan.savers:
            save(store)
    except OSError as error:
        raise InputError(f"Can't write the study in {store.root}: {error}") from None


def _work_left(stored: StoredWork, job: Job) -> str:
    if job.fit and (job.force or stored.generation is None):
        return "run"
    return "score" if job.force or stored.unscored else "reuse"


def _pending(store: Store, plan: Plan) -> list[Job]:
    """Finished cells are set aside here, so they cost no worker."""
    pending, counts = [], Counter[str]()
    for job in plan.jobs.values():
        stored = StoredWork(store, job)
        counts[work := _work_left(stored, job)] += 1
        if work == "reuse":
            stored.record()
        else:
            pending.append(job)
    tell(
        f"{len(plan.jobs)} cell(s): {counts['run']} to run, {counts['score']} to score, "
        f"{counts['reuse']} reused."
    )
    return pending


def _other_cells(store: Store, plan: Plan) -> list[Job]:
    """The study's tables show its earlier cells too, under this run's weighting."""
    weighting = plan.weighting
    suite = {name: m.entry for job in plan.jobs.values() for name, m in job.metrics.items()}
    wanted = cache(lambda related: metric_specs(suite, weighting, related))
    others = [cell for cell in take_snapshot(store).cells if cell.id not in plan.jobs]
    return scoring_jobs(store, others, weighting, wanted)

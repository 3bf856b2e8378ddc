"""Carries out a planned sweep, and writes the study's tables however it ends."""

from collections.abc import Sequence
from dataclasses import dataclass

from synthboard.curation.sources import SourceStudy
from synthboard.execution.sweep import (
    explaining_write_errors,
    preview_jobs,
    run_jobs,
    store_inputs,
    tell_notices,
)
from synthboard.leaderboard.board import Board
from synthboard.planning.pairing import pair_external_samples
from synthboard.planning.plan import Plan
from synthboard.planning.repeated_splits import join_repeated_splits
from synthboard.store.activity import running
from synthboard.store.folder import Store
from synthboard.workflows.joining import plan_joining
from synthboard.workflows.publishing import PublishedTables, publish_tables


@dataclass(frozen=True)
class SweepResult:
    """What a sweep has to show when it ends."""

    # Just the cells that were asked for.
    board: Board
    # Those, and the cells of other studies on the same datasets and seeds.
    shown: Board
    other_cells: int
    interrupted: bool
    # The whole study, if it is to get a report.
    to_report: PublishedTables | None

    def write_report(self) -> None:
        if self.to_report is not None:
            self.to_report.add_report()


def preview(store: Store, plan: Plan, others: Sequence[SourceStudy] = ()) -> list[tuple[str, str]]:
    """Each cell's title, and what running it would do. Writes nothing."""
    plan_joining(store, plan, others)
    tell_notices(store, plan)
    return preview_jobs(store, plan)


def run_sweep(store: Store, plan: Plan, others: Sequence[SourceStudy] = ()) -> SweepResult:
    """Runs the plan and writes the tables. `others` are the studies that `--with` names."""
    # Files given to `score` find their dataset among stored splits, so they are checked later.
    joining = None if plan.sample_writers else plan_joining(store, plan, others)
    with explaining_write_errors(store):
        store.create()
    with running(store):
        store_inputs(store, plan)
        pair_external_samples(store, plan)
        if joining is None:
            join_repeated_splits(store, plan)
            joining = plan_joining(store, plan, others)
        tell_notices(store, plan)
        joining.write(store)
        store.save_weighting(plan.weighting)
        interrupted = False
        try:
            run_jobs(store, plan)
        except KeyboardInterrupt:
            interrupted = True
        finally:
            published = publish_tables(store, plan.weighting)
        return _finished(plan, published, interrupted)


def _finished(plan: Plan, published: PublishedTables, interrupted: bool) -> SweepResult:
    planned, stored = [job.cell for job in plan.jobs.values()], published.board.snapshot.cells
    # A cell that this run never reached may still hold an outdated record.
    asked = {(cell.id, cell.sample_key) for cell in planned}
    own = [cell for cell in stored if (cell.id, cell.sample_key) in asked]
    splits = {(cell.dataset, cell.seed) for cell in planned}
    imported = [c for c in stored if not c.has_rows and (c.dataset, c.seed) in splits]
    shown = {cell.id: cell for cell in [*own, *imported]}
    board = published.board.with_cells(own)
    return SweepResult(
        board=board,
        shown=board.with_cells([c for c in stored if c.id in shown]) if imported else board,
        other_cells=len(stored) - len(shown),
        interrupted=interrupted,
        to_report=published if plan.shared.settings.report and not interrupted else None,
    )

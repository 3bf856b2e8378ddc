"""Carries out a planned sweep, and writes the study's tables however it ends."""

from collections.abc import Sequence
from dataclasses import dataclass

from synthboard.curation.sources import Source
from synthboard.execution.sweep import (
    explaining_write_errors,
    preview_jobs,
    run_jobs,
    store_inputs,
    tell_notices,
)
from synthboard.leaderboard.board import Board
from synthboard.planning.pairing import pair_given_samples
from synthboard.planning.plan import Plan
from synthboard.planning.resplits import join_resplits
from synthboard.store.activity import running
from synthboard.store.folder import Store
from synthboard.workflows.joining import plan_joining
from synthboard.workflows.publishing import Published, publish_tables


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


def preview(store: Store, plan: Plan, others: Sequence[Source] = ()) -> list[tuple[str, str]]:
    """Each cell's title, and what running it would do. Writes nothing."""
    plan_joining(store, plan, others)
    tell_notices(store, plan)
    return preview_jobs(store, plan)


def carry_out(store: Store, plan: Plan, others: Sequence[Source] = ()) -> Finished:
    """`others` are the studies that `--with` names."""
    # Files given to `score` find their dataset among stored splits, so they are checked later.
    joining = None if plan.savers else plan_joining(store, plan, others)
    with explaining_write_errors(store):
        store.create()
    with running(store):
        store_inputs(store, plan)
        pair_given_samples(store, plan)
        if joining is None:
            join_resplits(store, plan)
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


def _finished(plan: Plan, published: Published, interrupted: bool) -> Finished:
    planned, stored = [job.cell for job in plan.jobs.values()], published.board.snapshot.cells
    # A cell that this run never reached may still hold an outdated record.
    asked = {(cell.id, cell.sample_key) for cell in planned}
    own = [cell for cell in stored if (cell.id, cell.sample_key) in asked]
    splits = {(cell.dataset, cell.seed) for cell in planned}
    imported = [c for c in stored if not c.has_rows and (c.dataset, c.seed) in splits]
    shown = {cell.id: cell for cell in [*own, *imported]}
    board = published.board.with_cells(own)
    return Finished(
        board=board,
        shown=board.with_cells([c for c in stored if c.id in shown]) if imported else board,
        other_cells=len(stored) - len(shown),
        interrupted=interrupted,
        to_report=published if plan.shared.settings.report and not interrupted else None,
    )

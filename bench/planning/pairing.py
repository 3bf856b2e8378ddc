"""Ranks files given to `score` beside what `run` makes of the same rows, in either order."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.common.labels import Label
from synthboard.common.versions import own_version
from synthboard.planning.identity.dataset import UnorderedSplit, unordered_split
from synthboard.planning.job import Job
from synthboard.planning.missing_scores import related_datasets
from synthboard.planning.plan import Plan
from synthboard.planning.suite import available_specs
from synthboard.store.folder import Store
from synthboard.store.frames import load_split
from synthboard.store.records import Cell
from synthboard.store.snapshot import current_cells

SplitOfCell = Callable[[Cell], UnorderedSplit | None]


def pair_external_samples(store: Store, plan: Plan) -> None:
    """Files each external sample under the study's dataset that has the same rows. The plan's
    splits must be in the store.
    """
    cells = {cell.id: cell for cell in [*store.cells(), *(j.cell for j in plan.jobs.values())]}
    given = [cell for cell in cells.values() if cell.is_external]
    # A file that is yet to be placed must not outdate the dataset whose name it has.
    made = current_cells([cell for cell in cells.values() if not cell.is_external])[0]
    related = related_datasets(store, made if given else [])
    by_split = {cell.split_key: cell for cell in cells.values()}
    stored = cache(lambda split_key: _stored_split(store, by_split[split_key]))
    for cell in given:
        peers = [p for p in made if p.data.train_rows == cell.data.train_rows]
        peers = [peer for peer in peers if not related[peer.dataset]]
        asked = cell.id in plan.jobs
        placed = _paired_cell(cell, peers, lambda each: stored(each.split_key), asked)
        if asked:
            job = plan.jobs.pop(cell.id)
            plan.jobs[placed.id] = replace(job, cell=placed)
        elif placed != cell and (placed.id == cell.id or placed.id not in {*cells, *plan.jobs}):
            plan.notices.append(f"{cell.title} is now ranked under {placed.dataset}.")
            plan.add(_relabelling_job(plan, cell, placed))


def _paired_cell(cell: Cell, peers: list[Cell], split_of: SplitOfCell, asked: bool) -> Cell:
    if not peers or (own := split_of(cell)) is None:
        return cell
    # For each dataset, this seed's split if it has one. The cell's own dataset comes first.
    one_each = {p.dataset: p for p in sorted(peers, key=lambda peer: peer.seed == cell.seed)}
    for peer in sorted(one_each.values(), key=lambda peer: peer.dataset != cell.dataset):
        if (theirs := split_of(peer)) is None or theirs.table != own.table:
            continue
        joined = replace(cell, dataset=peer.dataset, data=peer.data)
        if theirs.train == own.train:
            return replace(joined, split_key=peer.split_key)
        if peer.seed != cell.seed:
            return joined
        if asked:
            raise InputError(
                f"The study has split {peer.dataset} differently for seed {cell.seed}, which makes "
                "for no fair comparison. Give the seed= that `split` was given, or another --out."
            )
        if peer.dataset == cell.dataset:
            apart = replace(cell.data, version=own.table)
            label = Label(f"{cell.dataset.name} (split otherwise)", cell.dataset.overrides)
            return replace(cell, dataset=label, data=apart)
    return cell


def _relabelling_job(plan: Plan, cell: Cell, placed: Cell) -> Job:
    """A job that scores the cell on its new dataset's metrics, and again on its own."""
    had = available_specs({name: origin.entry for name, origin in cell.origins.items()})
    metrics = had | next(iter(plan.jobs.values())).metrics
    former = cell.id if placed.id != cell.id else ""
    return Job(replace(placed, requested=plan.requested), metrics, plan.requested, former_id=former)


def _stored_split(store: Store, cell: Cell) -> UnorderedSplit | None:
    """The cell's split without its order, or None if it is damaged."""
    key = key_of("division", cell.split_key, own_version())
    try:
        return UnorderedSplit(
            **store.cached(key, lambda: asdict(unordered_split(load_split(store, cell))))
        )
    except InputError:
        return None

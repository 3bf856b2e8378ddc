"""Sets a run beside the cells of other studies: those that `--with` names, and those already here.

They can't be run again, so whatever would make the comparison unfair is refused before any fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from synthboard.common.errors import InputError
from synthboard.common.labels import Label
from synthboard.curation.comparing import Peers, relabel_notice, rows_difference
from synthboard.curation.editing import Rename, rename
from synthboard.curation.labels import FIELDS, Renames, distinct_label, seeds_of, version
from synthboard.curation.merging import (
    Merge,
    as_imported,
    plan_merge,
    with_matching_dataset_labels,
    write_merge,
)
from synthboard.curation.sharing import redactor_for, without_rows
from synthboard.curation.sources import SourceStudy
from synthboard.planning.job import Job
from synthboard.planning.plan import Plan
from synthboard.store.folder import Store
from synthboard.store.records import Cell, Generation
from synthboard.store.snapshot import current_cells, take_snapshot


@dataclass
class Joining:
    """The changes that bring other studies' cells into this one."""

    # Entrants from other studies that give up their label to one of this run.
    renames: list[Rename] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)

    def write(self, store: Store) -> None:
        for change in self.renames:
            rename(store, change)
        for merge in self.merges:
            write_merge(store, merge)


def plan_joining(store: Store, plan: Plan, sources: Sequence[SourceStudy]) -> Joining:
    """Gives the plan's cells the labels that the study has for them. Writes nothing."""
    held = take_snapshot(store).cells
    _relabel_jobs(plan, held)
    planned = list(map(_planned_cell, plan.jobs.values()))
    renewable = {c.id for c in held for s in sources if s.gave(c) and not c.has_rows}
    _check_imported(planned, [cell for cell in held if cell.source and cell.id not in renewable])
    joining = Joining(_renames_to_free_labels(planned, held, plan.notices))
    for change in joining.renames:
        held = [change.apply(cell) for cell in held]
    others = [cell for cell in held if cell.id not in plan.jobs]
    held = [c for c in others if not c.has_rows]
    held += current_cells([*(c for c in others if c.has_rows), *planned])[0]
    for source in sources:
        if source.store == store:
            raise InputError("--with names the study that is being written. Leave it out.")
        just_joined = {cell.id for merge in joining.merges for cell in merge.cells}
        earlier = [c for c in held if not c.has_rows and source.gave(c) and c.id not in just_joined]
        joining.merges.append(merge := _plan_join(plan, planned, held, source, earlier))
        replaced = {cell.id for cell in [*merge.cells, *merge.renewed]}
        held = [c for c in held if c.has_rows or c.id not in replaced] + merge.cells
    return joining


def _planned_cell(job: Job) -> Cell:
    origins = {name: spec.origin("", job.requested) for name, spec in job.metrics.items()}
    made = Generation(job.fit.rows, versions=job.fit.versions) if job.fit else None
    return replace(job.cell, origins=origins, generation=made)


def _relabel_jobs(plan: Plan, held: list[Cell]) -> None:
    cells = [job.cell for job in plan.jobs.values()]
    own = {cell.dataset for cell in cells}
    known = [cell for cell in held if cell.source or cell.dataset in own]
    cells = with_matching_dataset_labels(known, list(map(Renames(held).follow, cells)))
    for kind in FIELDS:
        renamed = {getattr(c, kind): c for c in held if kind in c.renamed_from and not c.source}
        for cell in (cell for cell in cells if kind not in cell.renamed_from):
            other = renamed.get(label := getattr(cell, kind))
            if other and version(other, kind) != version(cell, kind):
                raise InputError(
                    f"In this study, {label} is the new label of {other.renamed_from[kind]}, which "
                    "this run would replace. Rename it again, or choose another --out."
                )
    pairs = zip(plan.jobs.values(), cells, strict=True)
    plan.jobs = {cell.id: replace(job, cell=cell) for job, cell in pairs}


def _check_imported(planned: list[Cell], brought: list[Cell]) -> None:
    """Refuses a run that would outdate cells from another study, which can't be run again."""
    peers = Peers(planned)
    for cell in brought:
        other_metrics = {} if cell.has_rows else peers.other_metrics(cell)
        if cause := peers.other_rows(cell) or "; ".join(other_metrics.values()):
            raise InputError(
                f"This run can't be ranked with the cells that the study has from {cell.source}: "
                f"{cause}. Choose another --out, or remove them with `synthboard study drop`."
            )


def _renames_to_free_labels(
    planned: list[Cell], held: list[Cell], notices: list[str]
) -> list[Rename]:
    own = {cell.generator: cell for cell in planned}
    taken = {cell.generator: cell.generator_version for cell in [*held, *planned]}
    changes = []
    for label, cell in {cell.generator: cell for cell in held if cell.source}.items():
        if label not in own or own[label].generator_version == cell.generator_version:
            continue
        # A cell with rows keeps them under another label. Mere scores give way to the run's own.
        if cell.has_rows or not _is_same_method(own[label], cell):
            changes.append(Rename("generator", label, distinct_label(cell, cell.source, taken)))
            notices.append(relabel_notice(own[label], cell, changes[-1].new))
    return changes


def _is_same_method(here: Cell, there: Cell) -> bool:
    return (
        bool(here.generator_portable_key)
        and here.generator_portable_key == there.generator_portable_key
    )


def _matched_to_local_entrants(offered: list[Cell], held: list[Cell]) -> list[Cell]:
    """Takes an offered entrant for the study's own if only their libraries differ slightly."""
    own = {cell.generator: cell for cell in held if cell.has_rows}
    return [
        replace(cell, generator_version=here.generator_version)
        if (here := own.get(cell.generator)) and _is_same_method(here, cell)
        else cell
        for cell in offered
    ]


def _plan_join(
    plan: Plan, planned: list[Cell], held: list[Cell], source: SourceStudy, earlier: list[Cell]
) -> Merge:
    """Plans to import the source's cells on the run's datasets and seeds, and to renew the
    `earlier` cells that were imported from it.
    """
    found = with_matching_dataset_labels(planned, take_snapshot(source.store).cells)
    theirs = list(map(Renames(held).follow, found))
    asked = {(cell.dataset, cell.seed) for cell in planned}
    wanted = asked | {(cell.dataset, cell.seed) for cell in earlier}
    if not any((cell.dataset, cell.seed) in asked for cell in theirs):
        raise InputError(_nothing_in_common(planned, theirs, source))
    plan.notices += _gaps(asked, theirs, source.name)
    pairs = zip(found, theirs, strict=True)
    offered = [cell for cell, here in pairs if (here.dataset, here.seed) in wanted]
    offered = without_rows(offered, redactor_for(source.store, offered), source.name)
    # The run's own record of a cell is the one that counts.
    own = {(cell.id, cell.generator_version) for cell in held if cell.has_rows}
    offered = _matched_to_local_entrants(as_imported(held, source, offered), held)
    offered = [cell for cell in offered if (cell.id, cell.generator_version) not in own]
    giving_way = {cell.id for cell in earlier}
    others = [cell for cell in held if cell.has_rows or cell.id not in giving_way]
    merge = plan_merge(others, source, offered, plan.weighting.metric_ids(related=False))
    if merge.refusals:
        causes = "\n".join(f"  {cause}." for cause in merge.refusals)
        raise InputError(f"This run can't be ranked with {source.name}:\n{causes}")
    merge.renewed = _superseded(earlier, merge.cells)
    if merge.renewed:
        plan.notices.append(
            f"{source.name} has changed since it was joined: its new cells supersede "
            f"{len(merge.renewed)} old one(s)."
        )
    plan.notices += merge.notices
    return merge


def _superseded(earlier: list[Cell], new: list[Cell]) -> list[Cell]:
    """The earlier cells whose dataset or entrant has another version among the new ones."""
    entrants = {cell.generator: cell.generator_version for cell in new}
    datasets = {cell.dataset: cell.data.version for cell in new}
    return [
        cell
        for cell in earlier
        if entrants.get(cell.generator, cell.generator_version) != cell.generator_version
        or datasets.get(cell.dataset, cell.data.version) != cell.data.version
    ]


def _nothing_in_common(planned: list[Cell], theirs: list[Cell], source: SourceStudy) -> str:
    if seeds := {c.seed for c in theirs if c.dataset in {cell.dataset for cell in planned}}:
        return f"{source.name} has none of these seeds. It has seed={seeds_of(seeds)}."
    namesakes = {cell.dataset.name: cell for cell in theirs}
    pairs = ((cell, namesakes.get(cell.dataset.name)) for cell in planned)
    cause = next((f" ({rows_difference(here, there)})" for here, there in pairs if there), "")
    datasets = "; ".join(sorted({cell.dataset for cell in theirs})) or "no cells"
    hint = f" Add experiment={source.name}." if source.key == source.name else ""
    return f"{source.name} has none of this run's datasets{cause}. It has {datasets}.{hint}"


def _gaps(asked: set[tuple[Label, int]], theirs: list[Cell], name: str) -> list[str]:
    """Notices of the datasets and seeds that the run has and the source lacks."""
    notices, tried = [], {(cell.dataset, cell.seed) for cell in theirs}
    if datasets := {dataset for dataset, _ in asked} - {dataset for dataset, _ in tried}:
        notices.append(f"{name} has no cells on {'; '.join(sorted(datasets))}.")
    if seeds := {seed for dataset, seed in asked - tried if dataset not in datasets}:
        notices.append(f"{name} lacks cells for seed={seeds_of(seeds)}.")
    return notices

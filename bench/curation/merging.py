"""Takes another study's cells into this one: first the decision on each, then the writing.

A merge only adds. A cell that is here gives way only to a record of that cell that tells more.
"""

import shutil
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from synthboard.curation.comparing import Peers, disagreement, relabel_notice
from synthboard.curation.labels import Renames, distinct_label, relabelled
from synthboard.curation.redaction import BLANK
from synthboard.curation.sources import SourceStudy
from synthboard.store.files import read_record, replacing
from synthboard.store.folder import PARTS, Store, intact_layout, layout_path
from synthboard.store.records import Cell

STALE_IN_THE_WAY = (
    "a stale cell here has the same dataset, entrant and seed. To replace it, first run "
    "`synthboard study drop` with --states stale"
)


@dataclass
class Merge:
    """The cells to import from one study, and why others are kept out."""

    source: SourceStudy
    cells: list[Cell] = field(default_factory=list)
    already_here: int = 0
    # Cells without rows that these take the place of. Only `--with` has any.
    renewed: list[Cell] = field(default_factory=list)
    # Each cause, with the number of cells that it keeps out.
    refusals: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)


def plan_merge(
    held: list[Cell],
    source: SourceStudy,
    offered: list[Cell],
    needed: list[str],
    stale: Sequence[Cell] = (),
) -> Merge:
    """Decides which of the offered cells to import.

    `held` are the study's current cells, `stale` those that it stores and doesn't show, and
    `needed` the metrics that its weighting reads.
    """
    merge, peers = Merge(source), Peers(held)
    offered = as_imported(held, source, offered)
    by_id, in_the_way = {cell.id: cell for cell in held}, {cell.id for cell in stale}
    in_the_way -= by_id.keys()
    # Samples are stored by their key, which a cell of another label may share.
    sampled = {(cell.seed, *cell.inputs): cell for cell in [*stale, *held] if cell.has_rows}
    splits = {cell.split_key: cell for cell in offered if cell.has_rows}
    damaged = {key for key, cell in splits.items() if not source.store.has_intact_split(cell)}
    taken: dict[str, Cell] = {}
    for cell in _with_free_labels([*stale, *held], offered, merge):
        unlike = peers.other_metrics(cell)
        cause = peers.other_rows(cell) or _why_unusable(cell, source, [*unlike.values()], needed)
        cell, here = _without_scores(cell, [*unlike]), by_id.get(cell.id)
        twin = here or (sampled.get((cell.seed, *cell.inputs)) if cell.has_rows else None)
        if cause:
            merge.refusals[cause] += 1
        elif cell.has_rows and cell.split_key in damaged:
            merge.refusals[f"its split of {cell.dataset} for seed {cell.seed} is damaged"] += 1
        elif cell.id in in_the_way:
            merge.refusals[STALE_IN_THE_WAY] += 1
        elif twin and (how := disagreement(twin, cell)):
            merge.refusals[f"{twin.title} is in both, and {how}"] += 1
        elif (fuller := _more_complete(here, cell)) is here:
            merge.already_here += 1
        else:
            by_id[cell.id] = taken[cell.id] = fuller
    merge.cells = list(taken.values())
    return merge


def as_imported(held: list[Cell], source: SourceStudy, offered: list[Cell]) -> list[Cell]:
    """The offered cells with their source, and under the labels that the study has for them."""
    renames = Renames(held)
    return [
        renames.follow(_with_source(source, cell))
        for cell in with_matching_dataset_labels(held, offered)
    ]


def with_matching_dataset_labels(held: list[Cell], offered: list[Cell]) -> list[Cell]:
    """Gives an offered dataset the label of a held one that has the same rows."""
    here = {(cell.dataset, cell.data.version) for cell in held}
    there = {(cell.dataset, cell.data.version) for cell in offered}
    unmatched = {version: label for label, version in sorted(here - there)}
    labels = {pair: unmatched.pop(pair[1], pair[0]) for pair in sorted(there - here)}
    return [replace(c, dataset=labels.get((c.dataset, c.data.version), c.dataset)) for c in offered]


def write_merge(store: Store, merge: Merge) -> None:
    """Writes each cell's record after its files, so a crash leaves no cell that lacks them."""
    other, splits = merge.source.store, set()
    for cell in (cell for cell in merge.cells if cell.has_rows):
        if cell.split_key not in splits:
            splits.add(cell.split_key)
            for part in PARTS:
                _copy_rows(*(each.split_folder(cell.split_key, part) for each in (other, store)))
        _copy_work(other, store, cell)
        with store.lock(cell.id):
            store.save_cell(cell)
    imported = [cell for cell in merge.cells if not cell.has_rows]
    with store.lock("imported"):
        before = store.imported()
        replaced = {cell.id for cell in [*merge.cells, *merge.renewed]}
        kept = [cell for cell in before.cells if cell.id not in replaced]
        store.save_imported(replace(before, cells=kept + imported))
    # A cell with rows is shown before one without, even where it failed and the other did not.
    for cell in (cell for cell in imported if cell.status == "ok"):
        with store.lock(cell.id):
            here = store.cell(cell.id)
            if here and here.status != "ok" and here.inputs == cell.inputs:
                store.cell_path(cell.id).unlink()


def _with_source(source: SourceStudy, cell: Cell) -> Cell:
    return replace(
        cell,
        source=source.name,
        source_key=source.key,
        generation=cell.generation and replace(cell.generation, imported=True),
        # The other machine's clock may be ahead, and must not outdate what is run here next.
        requested=min(cell.requested, time.time()),
    )


def _with_free_labels(held: list[Cell], offered: list[Cell], merge: Merge) -> list[Cell]:
    entrants = {cell.generator: cell for cell in held}
    taken = {cell.generator: cell.generator_version for cell in [*offered, *held]}
    same_work = {(cell.seed, *cell.inputs): cell.generator for cell in held}
    placed = []
    for cell in offered:
        rival = entrants.get(cell.generator, cell)
        if BLANK in cell.generator and (label := same_work.get((cell.seed, *cell.inputs))):
            cell = replace(cell, generator=label)
        elif rival.generator_version != cell.generator_version:
            label = distinct_label(cell, merge.source.name, taken)
            merge.notices.append(relabel_notice(rival, cell, label))
            cell = relabelled(cell, "generator", label)
        placed.append(cell)
    return placed


def _without_scores(cell: Cell, names: list[str]) -> Cell:
    """The cell without these scores, which can be made again from its samples."""
    origins = {name: origin for name, origin in cell.origins.items() if name not in names}
    return replace(cell, origins=origins, scores={name: cell.scores[name] for name in origins})


def _why_unusable(cell: Cell, source: SourceStudy, unlike: list[str], needed: list[str]) -> str:
    if cell.has_rows:
        is_lost = cell.generation and not source.store.generation(cell.sample_key)
        return f"the samples of {cell.title} are missing or damaged" if is_lost else ""
    if unlike:
        return "; ".join(unlike)
    if cell.status == "ok" and (lacking := [name for name in needed if name not in cell.scores]):
        return f"the weighting needs {', '.join(lacking)}, which {source.name} did not score"
    return ""


def _more_complete(here: Cell | None, cell: Cell) -> Cell:
    """Of two records of one cell that agree, the one that holds more."""
    if here is None:
        return cell
    if _extent(here) != _extent(cell):
        return max(here, cell, key=_extent)
    # Without rows, a score that only one of them has could not be made again.
    if here.has_rows or cell.scores.keys() <= here.scores.keys():
        return here
    return replace(here, scores=cell.scores | here.scores, origins=cell.origins | here.origins)


def _extent(cell: Cell) -> tuple[bool, bool]:
    return cell.status == "ok", cell.has_rows


def _copy_work(other: Store, store: Store, cell: Cell) -> None:
    if cell.generation:
        _copy_rows(*(each.samples_folder(cell.sample_key) for each in (other, store)))
        store.save_generation(cell.sample_key, cell.generation)
    for origin in cell.origins.values():
        _copy(other.score_path(origin.key), store.score_path(origin.key))


def _copy_rows(theirs: Path, ours: Path) -> None:
    layout = read_record(layout_path(theirs))
    if layout and (intact_layout(ours) or {}).get("rows_key") != layout["rows_key"]:
        for name in (*(table["file"] for table in layout["tables"]), layout_path(ours).name):
            _copy(theirs / name, ours / name)


def _copy(theirs: Path, ours: Path) -> None:
    if theirs.exists():
        with replacing(ours) as scratch:
            shutil.copyfile(theirs, scratch)

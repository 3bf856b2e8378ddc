"""Takes another study's cells into this one: first the decision on each, then the writing."""

import shutil
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from synthboard.curation.comparing import Peers, apart_notice, disagreement
from synthboard.curation.labels import Renames, label_apart, relabelled
from synthboard.curation.redaction import BLANK
from synthboard.curation.sources import Source
from synthboard.store.files import read_record, replacing
from synthboard.store.folder import PARTS, Store, layout_path, whole_layout
from synthboard.store.records import Cell


@dataclass
class Merge:
    source: Source
    cells: list[Cell] = field(default_factory=list)
    already_here: int = 0
    # Each cause, with the number of cells that it keeps out.
    refusals: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)


def plan_merge(held: list[Cell], source: Source, offered: list[Cell], needed: list[str]) -> Merge:
    """`held` are the study's current cells, and `needed` the metrics that its weighting reads."""
    merge, renames = Merge(source), Renames(held)
    offered = [renames.follow(_from(source, cell)) for cell in under_labels_of(held, offered)]
    unchanged = {cell.id: cell for cell in held}
    # What the source gave before gives way to what it has now.
    held = [cell for cell in held if cell.has_rows or cell.source_key != source.key]
    by_id, peers = {cell.id: cell for cell in held}, Peers(held)
    sampled = {(cell.seed, *cell.inputs): cell for cell in held if cell.has_rows}
    for cell in _with_free_labels(held, offered, merge):
        unlike = peers.other_metrics(cell)
        cause = peers.other_rows(cell) or _why_unusable(cell, source, [*unlike.values()], needed)
        cell, here = _without_scores(cell, [*unlike]), by_id.get(cell.id)
        # Samples are stored by their key, which a cell of another label may share.
        twin = here or (sampled.get((cell.seed, *cell.inputs)) if cell.has_rows else None)
        if not cause and twin and (how := disagreement(twin, cell)):
            cause = f"{twin.title} is in both, and {how}"
        if cause:
            merge.refusals[cause] += 1
        elif cell == unchanged.get(cell.id) or (here and _extent(here) >= _extent(cell)):
            merge.already_here += 1
        else:
            merge.cells.append(cell)
    return merge


def under_labels_of(held: list[Cell], offered: list[Cell]) -> list[Cell]:
    """A dataset is its rows, whatever the other study's file or config was called."""
    here = {(cell.dataset, cell.data.version) for cell in held}
    there = {(cell.dataset, cell.data.version) for cell in offered}
    unmatched = {version: label for label, version in sorted(here - there)}
    labels = {pair: unmatched.pop(pair[1], pair[0]) for pair in sorted(there - here)}
    return [replace(c, dataset=labels.get((c.dataset, c.data.version), c.dataset)) for c in offered]


def write_merge(store: Store, merge: Merge) -> None:
    """A cell's record is written after its files, so a crash leaves no cell that lacks them."""
    other, splits = merge.source.store, set()
    for cell in (cell for cell in merge.cells if cell.has_rows):
        if cell.split_key not in splits:
            splits.add(cell.split_key)
            for part in PARTS:
                _copy_rows(*(each.split_folder(cell.split_key, part) for each in (other, store)))
        _copy_work(other, store, cell)
        with store.lock(cell.id):
            store.save_cell(cell)
    with store.lock("rowless"):
        before = store.rowless()
        versions = {cell.generator: cell.generator_version for cell in merge.cells}
        datasets = {cell.dataset: cell.data.version for cell in merge.cells}
        replaced = {cell.id for cell in merge.cells}
        kept = [
            cell
            for cell in before.cells
            if cell.id not in replaced
            and versions.get(cell.generator, cell.generator_version) == cell.generator_version
            and datasets.get(cell.dataset, cell.data.version) == cell.data.version
        ]
        rowless = [cell for cell in merge.cells if not cell.has_rows]
        store.save_rowless(replace(before, cells=kept + rowless))


def _from(source: Source, cell: Cell) -> Cell:
    return replace(
        cell,
        source=source.name,
        source_key=source.key,
        generation=cell.generation and replace(cell.generation, brought=True),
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
            label = label_apart(cell, merge.source.name, taken)
            merge.notices.append(apart_notice(rival, cell, label))
            cell = relabelled(cell, "generator", label)
        placed.append(cell)
    return placed


def _without_scores(cell: Cell, names: list[str]) -> Cell:
    """Its samples come with it, so these can be scored again."""
    origins = {name: origin for name, origin in cell.origins.items() if name not in names}
    return replace(cell, origins=origins, scores={name: cell.scores[name] for name in origins})


def _why_unusable(cell: Cell, source: Source, unlike: list[str], needed: list[str]) -> str:
    if cell.has_rows:
        is_lost = cell.generation and not source.store.generation(cell.sample_key)
        return f"the samples of {cell.title} are missing or damaged" if is_lost else ""
    if unlike:
        return "; ".join(unlike)
    if cell.status == "ok" and (lacking := [name for name in needed if name not in cell.scores]):
        return f"the weighting needs {', '.join(lacking)}, which {source.name} did not score"
    return ""


def _extent(cell: Cell) -> tuple[bool, bool, int]:
    """Of two records of one cell that agree, the one that tells more is kept."""
    return cell.status == "ok", cell.has_rows, 0 if cell.has_rows else len(cell.scores)


def _copy_work(other: Store, store: Store, cell: Cell) -> None:
    if cell.generation:
        _copy_rows(*(each.samples_folder(cell.sample_key) for each in (other, store)))
        store.save_generation(cell.sample_key, cell.generation)
    for origin in cell.origins.values():
        _copy(other.score_path(origin.key), store.score_path(origin.key))


def _copy_rows(theirs: Path, ours: Path) -> None:
    layout = read_record(layout_path(theirs))
    if layout and (whole_layout(ours) or {}).get("rows_key") != layout["rows_key"]:
        for name in (*(table["file"] for table in layout["tables"]), layout_path(ours).name):
            _copy(theirs / name, ours / name)


def _copy(theirs: Path, ours: Path) -> None:
    if theirs.exists():
        with replacing(ours) as scratch:
            shutil.copyfile(theirs, scratch)

"""Drops and renames cells. Only their records change, one file at a time, and never their rows."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from synthboard.common.errors import InputError, unknown_name
from synthboard.common.labels import Label
from synthboard.curation.labels import FIELDS, label_meant, relabelled, split_labels, version
from synthboard.curation.status import STATES, statuses
from synthboard.store.folder import Store
from synthboard.store.records import Cell

KINDS = {"entrant": "generator", "dataset": "dataset"}


@dataclass(frozen=True)
class Selection:
    """The cells that meet every condition that is given."""

    entrants: Sequence[str] = ()
    datasets: Sequence[str] = ()
    seeds: Sequence[int] = ()
    states: Sequence[str] = ()

    def among(self, cells: Sequence[Cell]) -> list[Cell]:
        entrants = _meant("entrant", self.entrants, {cell.generator for cell in cells})
        datasets = _meant("dataset", self.datasets, {cell.dataset for cell in cells})
        for seed in set(self.seeds) - (seeds := {cell.seed for cell in cells}):
            raise InputError(f"The study has no seed {seed}. It has {sorted(seeds)}.")
        return [
            cell
            for cell in cells
            if cell.generator in entrants and cell.dataset in datasets
            if cell.seed in (self.seeds or seeds)
        ]


def _meant(what: str, names: Sequence[str], labels: Collection[Label]) -> set[Label]:
    return {label_meant(what, name, labels) for name in split_labels(names, labels)} or set(labels)


def every_cell(store: Store) -> list[Cell]:
    """Current or not, finished or not. One id may come more than once."""
    return [*store.cells(), *store.rowless().cells, *store.unfinished()]


def to_drop(store: Store, chosen: Selection, earlier: Sequence[Cell] = ()) -> list[Cell]:
    """`earlier` are the cells that this same drop had begun on, and may have removed."""
    if not any(vars(chosen).values()):
        raise InputError("Say what to drop, by --entrants, --datasets, --seeds or --states.")
    for state in set(chosen.states) - set(STATES):
        raise unknown_name("state", state, STATES)
    present = every_cell(store)
    meant = set(map(_record, chosen.among([*present, *earlier])))
    if chosen.states:
        meant &= {_record(each.cell) for each in statuses(store) if each.state in chosen.states}
    return [cell for cell in present if _record(cell) in meant]


def _record(cell: Cell) -> tuple[str, bool, tuple[str, str]]:
    """Tells apart the records that have one id."""
    return cell.id, cell.has_rows, cell.inputs


def drop(store: Store, cells: Sequence[Cell]) -> None:
    gone = set(map(_record, cells))
    _rewrite(store, lambda cell: None if _record(cell) in gone else cell)


@dataclass(frozen=True)
class Rename:
    field: str
    old: Label
    new: Label

    def is_of(self, cell: Cell) -> bool:
        return bool(getattr(cell, self.field) == self.old)

    def of(self, cell: Cell) -> Cell:
        return relabelled(cell, self.field, self.new) if self.is_of(cell) else cell


def to_rename(
    store: Store, old: str, new: str, only: str | None = None, earlier: Sequence[Cell] = ()
) -> Rename:
    """`earlier` are the cells that this same rename had begun on, under their old label."""
    if only is not None and only not in KINDS:
        raise unknown_name("kind of label", only, KINDS)
    cells, fields = [*every_cell(store), *earlier], [KINDS[only]] if only else FIELDS
    labels = {field: {getattr(cell, field) for cell in cells} for field in fields}
    old = label_meant("label", old, set().union(*labels.values()))
    field, *also = (field for field in fields if old in labels[field])
    if also:
        raise InputError(f"{old} is both a dataset and an entrant. Say which, by --only.")
    if not new.strip() or not new.isprintable() or new == old:
        raise InputError(f"{new!r} is no new label.")

    def origins(label: str) -> set[tuple[str, str]]:
        own = (cell for cell in cells if getattr(cell, field) == label)
        return {(cell.original_label(field), version(cell, field)) for cell in own}

    # A rename that was cut short has left some of its cells under each label.
    if not origins(new) <= origins(old):
        raise InputError(f"The study already has {new}. Drop or rename that first.")
    return Rename(field, old, Label.parse(new))


def rename(store: Store, change: Rename) -> None:
    _rewrite(store, change.of)
    # A display name for the old label would hide the new one, so only the order follows.
    order = "datasets" if change.field == "dataset" else "entrants"
    if change.old in (naming := store.naming()).get(order, []):
        placed = [change.new if label == change.old else label for label in naming[order]]
        store.save_naming(naming | {order: placed})


def _rewrite(store: Store, edited: Callable[[Cell], Cell | None]) -> None:
    """A new record is written before the old one goes."""
    for cell in store.unfinished():
        if (new := edited(cell)) != cell:
            if new:
                store.save_asked(new)
            store.asked_path(cell.id).unlink()
    for cell in store.cells():
        if (new := edited(cell)) != cell:
            if new:
                store.save_cell(new)
                with suppress(FileNotFoundError):
                    store.log_path(cell).replace(store.log_path(new))
            store.cell_path(cell.id).unlink()
    with store.lock("rowless"):
        before = store.rowless()
        if (cells := list(filter(None, map(edited, before.cells)))) != before.cells:
            store.save_rowless(replace(before, cells=cells))

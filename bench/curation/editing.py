"""Drops and renames cells. Only their records change, one file at a time, and never their rows."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from synthboard.common.errors import InputError, check_names, unknown_name
from synthboard.common.labels import Label
from synthboard.curation.labels import FIELDS, relabelled, resolve_label, split_label_list, version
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
        entrants = _resolved_labels("entrant", self.entrants, {cell.generator for cell in cells})
        datasets = _resolved_labels("dataset", self.datasets, {cell.dataset for cell in cells})
        seeds = {cell.seed for cell in cells}
        if absent := set(self.seeds) - seeds:
            raise InputError(f"The study has no seed {min(absent)}. It has {sorted(seeds)}.")
        return [
            cell
            for cell in cells
            if cell.generator in entrants and cell.dataset in datasets
            if cell.seed in (self.seeds or seeds)
        ]


def _resolved_labels(what: str, names: Sequence[str], labels: Collection[Label]) -> set[Label]:
    return {resolve_label(what, name, labels) for name in split_label_list(names, labels)} or set(
        labels
    )


def every_cell(store: Store) -> list[Cell]:
    """All stored, imported and queued cells, current or not. One id may come more than once."""
    return [*store.cells(), *store.imported().cells, *store.unfinished()]


def to_drop(store: Store, chosen: Selection, earlier: Sequence[Cell] = ()) -> list[Cell]:
    """The cells to drop. `earlier` are those that an interrupted try of this drop began on."""
    if not any(vars(chosen).values()):
        raise InputError("Say what to drop, by --entrants, --datasets, --seeds or --states.")
    check_names("state", chosen.states, STATES)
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

    def applies_to(self, cell: Cell) -> bool:
        return bool(getattr(cell, self.field) == self.old)

    def apply(self, cell: Cell) -> Cell:
        return relabelled(cell, self.field, self.new) if self.applies_to(cell) else cell


def to_rename(
    store: Store, old: str, new: str, only: str | None = None, earlier: Sequence[Cell] = ()
) -> Rename:
    """Checks a rename. `earlier` are the cells that an interrupted try of it began on."""
    if only is not None and only not in KINDS:
        raise unknown_name("kind of label", only, KINDS)
    cells, fields = [*every_cell(store), *earlier], [KINDS[only]] if only else FIELDS
    labels = {field: {getattr(cell, field) for cell in cells} for field in fields}
    old = resolve_label("label", old, set().union(*labels.values()))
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
    _rewrite(store, change.apply)
    # A display name for the old label would hide the new one, so only the order follows.
    order = "datasets" if change.field == "dataset" else "entrants"
    if change.old in (naming := store.naming()).get(order, []):
        placed = [change.new if label == change.old else label for label in naming[order]]
        store.save_naming(naming | {order: placed})


def _rewrite(store: Store, edited: Callable[[Cell], Cell | None]) -> None:
    """Replaces each record by its edited form, or removes it. The new one is written first."""
    for cell in store.unfinished():
        if (new := edited(cell)) != cell:
            if new:
                store.save_queued(new)
            store.queued_path(cell.id).unlink()
    for cell in store.cells():
        if (new := edited(cell)) != cell:
            if new:
                store.save_cell(new)
                with suppress(FileNotFoundError):
                    store.log_path(cell).replace(store.log_path(new))
            store.cell_path(cell.id).unlink()
    with store.lock("imported"):
        before = store.imported()
        if (cells := list(filter(None, map(edited, before.cells)))) != before.cells:
            store.save_imported(replace(before, cells=cells))

"""How far each cell of a study is."""

from collections.abc import Iterator
from dataclasses import dataclass

from synthboard.store.activity import is_locked
from synthboard.store.checkpoints import Checkpoints
from synthboard.store.folder import Store
from synthboard.store.records import Cell
from synthboard.store.snapshot import Snapshot, outdated_reasons, take_snapshot

STATES = ("done", "running", "failed", "stale", "interrupted", "never started")


@dataclass(frozen=True)
class Status:
    cell: Cell
    state: str
    reason: str = ""


def statuses(store: Store) -> list[Status]:
    snapshot, stored = take_snapshot(store), store.cells()
    found = {status.cell.id: status for status in _recorded(stored, snapshot)}
    found |= {cell.id: _unfinished(store, cell) for cell in snapshot.unfinished}
    for cell in (status.cell for status in list(found.values())):
        if cell.has_rows and is_locked(store, cell.sample_key):
            found[cell.id] = Status(cell, "running")
    return sorted(found.values(), key=lambda s: (s.cell.dataset, s.cell.generator, s.cell.seed))


def _recorded(stored: list[Cell], snapshot: Snapshot) -> Iterator[Status]:
    by_id = {cell.id: cell for cell in stored}
    for cell_id, cause in outdated_reasons(stored).items():
        yield Status(by_id[cell_id], "stale", f"made with an earlier version of {cause}")
    for cell in snapshot.cells:
        had = by_id[cell.id].scores if cell.has_rows else {}
        failed = [name for name, score in cell.scores.items() if score.status == "failed"]
        if cell.status != "ok":
            yield Status(cell, "failed", f"{cell.status}: {cell.error}".removeprefix("failed: "))
        elif failed:
            yield Status(cell, "failed", f"in the metric {', '.join(failed)}")
        elif change := snapshot.stale.get(cell.id):
            yield Status(cell, "stale", change)
        elif old := sorted(had.keys() - cell.scores.keys()):
            yield Status(cell, "stale", f"scored by an earlier definition of {', '.join(old)}")
        else:
            yield Status(cell, "done")


def _unfinished(store: Store, cell: Cell) -> Status:
    log = store.log_path(cell)
    if store.samples_folder(cell.sample_key).exists():
        return Status(cell, "interrupted", "its samples are stored")
    if Checkpoints(store, cell.sample_key).seconds:
        return Status(cell, "interrupted", "its fit has a checkpoint")
    # The log may be that of an earlier version of the cell.
    if log.exists() and log.stat().st_mtime >= cell.requested:
        return Status(cell, "interrupted")
    return Status(cell, "never started")

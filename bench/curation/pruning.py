"""Finds and removes the files that no cell uses."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.store.folder import Store


@dataclass(frozen=True)
class Unused:
    # A folder of `private/`, such as "samples".
    folder: str
    paths: list[Path]
    size: int


def find_unused(store: Store) -> list[Unused]:
    """The files that no cell needs. Stale and unfinished cells keep theirs, for a rerun."""
    recorded, waiting = store.cells(), store.unfinished()
    if damaged := set(store.cell_ids()) - {cell.id for cell in recorded}:
        raise InputError(
            f"private/cells/{min(damaged)}.jsonl is damaged, so the files that it uses can't be "
            "found. Repeat the command that made it, or delete it."
        )
    cells = recorded + waiting
    used = {
        "splits": {cell.split_key for cell in cells},
        "samples": {cell.sample_key for cell in cells},
        "checkpoints": {cell.sample_key for cell in cells},
        "logs": {cell.id for cell in cells},
        "audits": {key_of(cell.dataset, cell.generator) for cell in cells},
        # The queue of cells that a run has yet to record.
        "asked": {cell.id for cell in waiting},
        "scores": {origin.key for cell in cells for origin in cell.origins.values()},
    }
    # Jobs in a cluster's queue need their job files, and a failure's cause may be in a task's log.
    if not waiting:
        used["runs"] = set()
        if all(cell.status == "ok" for cell in cells):
            used["launcher"] = set()
    found = {kind: _unused_paths(store, kind, keys) for kind, keys in used.items()}
    # The cache's keys don't say whose they are. It can all be made again, but tuning takes long.
    tuned = any(cell.config.tune_trials for cell in cells)
    if (found["splits"] or found["samples"]) and not tuned:
        found["cache"] = _unused_paths(store, "cache", set())
    return [Unused(kind, paths, sum(map(_size, paths))) for kind, paths in found.items() if paths]


def remove(found: list[Unused]) -> None:
    for path in (path for each in found for path in each.paths):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _unused_paths(store: Store, kind: str, keys: set[str]) -> list[Path]:
    """Those not named by one of the keys, among them the scratch files of interrupted writes."""
    paths = sorted((store.private / kind).glob("*"))
    return [path for path in paths if path.name.partition(".")[0] not in keys]


def _size(path: Path) -> int:
    return sum(each.lstat().st_size for each in (path, *path.rglob("*")) if not each.is_dir())

"""Keeps runs and edits of one study apart. Each holds a lock, which ends with its process."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout

from synthboard.common.errors import InputError
from synthboard.store.folder import Store

EDIT = "edit"


@contextmanager
def running(store: Store) -> Iterator[None]:
    """Marks a run as active, once any edit has ended. Any number of runs may be active."""
    lock = store.lock(f"run-{uuid.uuid4().hex}")
    with ExitStack() as held:
        held.callback(Path(lock.lock_file).unlink, missing_ok=True)
        with store.lock(EDIT):
            held.enter_context(lock)
        yield


@contextmanager
def editing(store: Store) -> Iterator[None]:
    """Refuses a study that is being worked on, also by cluster jobs whose command has ended."""
    store.create()
    with store.lock(EDIT):
        keys = (path.name for path in (store.private / "locks").iterdir() if path.name != EDIT)
        if any(is_locked(store, key) for key in keys):
            raise InputError(f"A run is at work in {store.root}. Wait for it, or stop it first.")
        yield


def is_locked(store: Store, key: str) -> bool:
    lock = store.lock(key)
    if not Path(lock.lock_file).exists():
        return False
    try:
        with lock.acquire(timeout=0):
            return False
    except Timeout:
        return True
    except PermissionError:
        # Someone who may only read the study can't ask.
        return False

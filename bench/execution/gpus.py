"""Shares a machine's NVIDIA GPUs among cells. It asks `nvidia-smi`, and so never starts CUDA."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from synthboard.planning.job import Job

VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES"
QUERY = ("nvidia-smi", "--query-gpu=index,uuid,memory.free", "--format=csv,noheader,nounits")
QUERY_SECONDS = 30
# For a generator that has `enable_gpu` and doesn't say how much it needs.
DEFAULT_GB = 2.0


@dataclass(frozen=True)
class GpuSlots:
    """Assigns GPUs to the jobs that run at once."""

    # The GPUs in turn, each as often as its free memory holds a cell.
    slots: list[str] = field(default_factory=list)
    # The numbers of the jobs that need a GPU.
    gpu_jobs: frozenset[int] = frozenset()

    @classmethod
    def for_jobs(cls, jobs: list[Job]) -> Self:
        needs = {number: gb for number, gb in enumerate(map(_gb_needed, jobs)) if gb}
        if not needs:
            return cls()
        free, need = _free_gb(), max(needs.values())
        capacity = {gpu: int(free[gpu] // need) for gpu in sorted(free, key=lambda gpu: -free[gpu])}
        turns = range(min(max(capacity.values(), default=0), len(jobs)))
        slots = [gpu for turn in turns for gpu in capacity if turn < capacity[gpu]]
        # The need is only a guess, so a full GPU is still tried, by one cell at a time.
        return cls(slots or list(capacity), frozenset(needs))

    def most_at_once(self) -> int | None:
        """Returns how many cells the GPUs hold at once, or None if they hold all that need one."""
        return len(self.slots) if 0 < len(self.slots) < len(self.gpu_jobs) else None

    @contextmanager
    def reserve(self, number: int, at_once: int, locks: Path) -> Iterator[dict[str, str]]:
        """Locks a slot, and yields the job's environment. More jobs than slots share the GPUs."""
        slots = islice(cycle(self.slots), at_once if number in self.gpu_jobs else 0)
        for index, gpu in enumerate(slots):
            lock = FileLock(locks / f"slot-{index}.lock")
            with suppress(Timeout):
                lock.acquire(blocking=False)
            if lock.is_locked:
                try:
                    yield {VISIBLE_DEVICES: gpu}
                finally:
                    lock.release()
                return
        yield {}


def _gb_needed(job: Job) -> float:
    # Imported here, as workers use this module and must not wait for pandas.
    from synthboard.planning.generator_config import local_class

    if job.fit is None:
        return 0
    settings = job.cell.config.generator
    if not settings.get("enable_gpu", True):
        return 0
    default = DEFAULT_GB if "enable_gpu" in settings else 0
    return float(getattr(local_class(settings), "gpu_memory_gb", default))


def _free_gb() -> dict[str, float]:
    """Returns the free memory of each GPU that this process may use, or 0 if it is unknown."""
    try:
        listing = subprocess.run(
            QUERY, capture_output=True, text=True, check=True, timeout=QUERY_SECONDS
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return {}
    rows = [line.split(", ") for line in listing.splitlines() if line.count(", ") == 2]
    by_uuid = {uuid: int(mib) / 1024 if mib.isdigit() else 0.0 for _, uuid, mib in rows}
    if VISIBLE_DEVICES not in os.environ:
        return by_uuid
    known = by_uuid | {index: by_uuid[uuid] for index, uuid, _ in rows}
    free = {}
    for name in map(str.strip, os.environ[VISIBLE_DEVICES].split(",")):
        # CUDA stops at the first name that is no device's, such as -1.
        if name not in known and not name.startswith(("GPU-", "MIG-")):
            break
        free[name] = known.get(name, 0.0)
    return free

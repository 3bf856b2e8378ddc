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

VISIBLE = "CUDA_VISIBLE_DEVICES"
QUERY = ("nvidia-smi", "--query-gpu=index,uuid,memory.free", "--format=csv,noheader,nounits")
QUERY_SECONDS = 30
# For a generator that has `enable_gpu` and doesn't say how much it needs.
DEFAULT_GB = 2.0


@dataclass(frozen=True)
class GpuSeats:
    """Each GPU appears once for every cell that its free memory holds, and they take turns."""

    seats: list[str] = field(default_factory=list)
    # The numbers of the jobs that need one.
    users: frozenset[int] = frozenset()

    @classmethod
    def for_jobs(cls, jobs: list[Job]) -> Self:
        needs = {number: gb for number, job in enumerate(jobs) if (gb := _gb_needed(job))}
        if not needs:
            return cls()
        free, each = _free_gb(), max(needs.values())
        room = {gpu: int(free[gpu] // each) for gpu in sorted(free, key=lambda gpu: -free[gpu])}
        turns = range(min(max(room.values(), default=0), len(jobs)))
        seats = [gpu for turn in turns for gpu in room if turn < room[gpu]]
        # The need is only a guess, so a full GPU is still tried, by one cell at a time.
        return cls(seats or list(room), frozenset(needs))

    def most_at_once(self) -> int | None:
        """None where the GPUs set no limit."""
        return len(self.seats) if 0 < len(self.seats) < len(self.users) else None

    @contextmanager
    def taken(self, number: int, at_once: int, locks: Path) -> Iterator[dict[str, str]]:
        """The environment of a job's fit. A `jobs` above the seats fills the GPUs again in turn."""
        seats = islice(cycle(self.seats), at_once if number in self.users else 0)
        for index, gpu in enumerate(seats):
            lock = FileLock(locks / f"seat-{index}.lock")
            with suppress(Timeout):
                lock.acquire(blocking=False)
            if lock.is_locked:
                try:
                    yield {VISIBLE: gpu}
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
    """For each GPU that this process may use, by a name that CUDA knows. 0 where it is unknown."""
    try:
        listing = subprocess.run(
            QUERY, capture_output=True, text=True, check=True, timeout=QUERY_SECONDS
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return {}
    rows = [row for line in listing.splitlines() if len(row := line.split(", ")) == 3]
    by_uuid = {uuid: int(mib) / 1024 if mib.isdigit() else 0.0 for _, uuid, mib in rows}
    if VISIBLE not in os.environ:
        return by_uuid
    known = by_uuid | {index: by_uuid[uuid] for index, uuid, _ in rows}
    free = {}
    for name in map(str.strip, os.environ[VISIBLE].split(",")):
        # CUDA stops at the first name that is no device's, such as -1.
        if name not in known and not name.startswith(("GPU-", "MIG-")):
            break
        free[name] = known.get(name, 0.0)
    return free

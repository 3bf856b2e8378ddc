"""Counts the processes that Linux has killed for memory in our control group.

SLURM and containers hold a job to its memory in this way. The kernel kills the largest process, so
the fit dies and its worker, which asks here, lives on.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMBERSHIPS = Path("/proc/self/cgroup")
MOUNT = Path("/sys/fs/cgroup")
KILLS = re.compile(r"^oom_kill (\d+)$", re.MULTILINE)


def memory_kills() -> int:
    """Returns the count so far, or 0 where the system doesn't give one."""
    with suppress(OSError):
        for counter in filter(Path.is_file, _counter_files()):
            if found := KILLS.search(counter.read_text()):
                return int(found[1])
    return 0


def _counter_files() -> Iterator[Path]:
    """Yields the files that may hold the count: those of our group first, then its parents'."""
    for line in MEMBERSHIPS.read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                yield MOUNT / group / "memory.events"
            elif "memory" in controllers.split(","):
                # The first version of control groups has a tree for each controller.
                yield MOUNT / controllers / group / "memory.oom_control"

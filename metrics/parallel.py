"""Runs scoring work in threads, with numbers that don't depend on how many there are."""

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController

from synthboard.common.threads import Result, Task, map_in_threads


def side_by_side(
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int
) -> list[Result]:
    """Each task gets one BLAS and OpenMP thread, since more would change the order of sums."""
    pools = native_pools()

    def alone(task: Task) -> Result:
        # OpenMP's limit and NumPy's error state belong to the thread.
        with pools.limit(limits=1), np.errstate(all="ignore"):
            return work(task)

    # BLAS's limit belongs to the process, so a task that ends must not lift it for the others.
    with pools.limit(limits=1):
        return map_in_threads(alone, tasks, threads)


def native_pools() -> ThreadpoolController:
    """Finding the libraries is slow, so it is done again only after an import."""
    return _pools_with(len(sys.modules))


@lru_cache(maxsize=1)
def _pools_with(modules_imported: int) -> ThreadpoolController:
    return ThreadpoolController()

"""Runs scoring work in threads, with numbers that don't depend on how many there are."""

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module

import numpy as np
from threadpoolctl import ThreadpoolController

from synthboard.common.threads import Result, Task, map_in_threads

# Planning a run reads every metric's definition, so metrics import these only on use. They are
# loaded before any task starts, since a limit on threads reaches only what is loaded.
LIBRARIES = ("scipy.stats", "sklearn.ensemble", "sklearn.linear_model")


def map_reproducibly(
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int
) -> list[Result]:
    """Maps over tasks with one BLAS and OpenMP thread each, as more would reorder the sums."""
    pools = native_pools()

    def run_single_threaded(task: Task) -> Result:
        # OpenMP's limit and NumPy's error state belong to the thread.
        with pools.limit(limits=1), np.errstate(all="ignore"):
            return work(task)

    # BLAS's limit belongs to the process, so a task that ends must not lift it for the others.
    with pools.limit(limits=1):
        return map_in_threads(run_single_threaded, tasks, threads)


def native_pools() -> ThreadpoolController:
    """Returns the loaded libraries' thread pools, searching again only after a new import."""
    for library in LIBRARIES:
        import_module(library)
    return _pools_with(len(sys.modules))


@lru_cache(maxsize=1)
def _pools_with(modules_imported: int) -> ThreadpoolController:
    return ThreadpoolController()

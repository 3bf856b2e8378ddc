"""Threads for work that releases the GIL. None outlives its call, so a later fork is safe."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_in_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int
) -> list[Result]:
    if threads <= 1 or len(tasks) <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))

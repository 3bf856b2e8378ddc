"""Jobs that score stored samples on the metrics that a leaderboard needs and they lack."""

import time
from collections.abc import Callable, Collection

from synthboard.leaderboard.weighting import Weighting
from synthboard.planning.job import Job
from synthboard.store.files import read_record
from synthboard.store.folder import Store, layout_path
from synthboard.store.records import Cell, MetricSpec


def is_related(store: Store, cell: Cell) -> bool:
    layout = read_record(layout_path(store.split_folder(cell.split_key, "train")))
    return bool(layout and len(layout["tables"]) > 1)


def scoring_jobs(
    store: Store,
    cells: list[Cell],
    weighting: Weighting,
    wanted: Callable[[bool], dict[str, MetricSpec]],
    also: Collection[str] = (),
    redefined: bool = False,
) -> list[Job]:
    """`wanted` resolves the metrics, for single or related tables. That imports them, so it is
    called only where a score is absent, or where their definitions may be `redefined`.
    """
    jobs, now = [], time.time()
    related = {cell.dataset: cell for cell in cells}
    kinds = {label: is_related(store, cell) for label, cell in related.items()}
    for cell in (cell for cell in cells if cell.status == "ok"):
        needed = [*weighting.metric_ids(kinds[cell.dataset]), *also]
        if not redefined and all(name in cell.scores for name in needed):
            continue
        metrics = wanted(kinds[cell.dataset])
        had = {name: origin.definition for name, origin in cell.origins.items()}
        if lacking := {n: metrics[n] for n in needed if had.get(n) != metrics[n].definition}:
            jobs.append(Job(cell, lacking, now))
    return jobs

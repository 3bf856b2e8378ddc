"""Jobs that score stored samples on the metrics that they lack, or have in an earlier version."""

import time
from collections.abc import Callable, Mapping

from synthboard.planning.job import Job, MetricSpec
from synthboard.store.files import read_record
from synthboard.store.folder import Store, layout_path
from synthboard.store.records import Cell


def related_datasets(store: Store, cells: list[Cell]) -> dict[str, bool]:
    """Whether each dataset has several tables."""
    keys = {cell.dataset: cell.split_key for cell in sorted(cells, key=lambda c: c.has_rows)}
    paths = {name: layout_path(store.split_folder(key, "train")) for name, key in keys.items()}
    return {n: len((read_record(path) or {}).get("tables", [])) > 1 for n, path in paths.items()}


def scoring_jobs(cells: list[Cell], needs: Callable[[Cell], Mapping[str, MetricSpec]]) -> list[Job]:
    jobs, now = [], time.time()
    for cell in (cell for cell in cells if cell.has_rows):
        had = {name: origin.definition for name, origin in cell.origins.items()}
        if lacking := {n: spec for n, spec in needs(cell).items() if had.get(n) != spec.definition}:
            jobs.append(Job(cell, lacking, now))
    return jobs

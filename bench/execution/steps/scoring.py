"""The step that scores a cell's stored samples."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from synthboard.common.errors import ShareableError
from synthboard.common.keys import key_of
from synthboard.execution.job_folder import JobFolder
from synthboard.metrics import scoring
from synthboard.metrics.registry import MetricRequest, packaged_metrics, request
from synthboard.metrics.tables import Cache
from synthboard.planning.identity.score import metric_definition, shared_results_key
from synthboard.planning.job import Job
from synthboard.store import frames
from synthboard.store.folder import Store


def prepare() -> None:
    frames.warm_up()
    scoring.warm_up()


def run(
    root: Path, job_folder: Path, number: int, keys: dict[str, str], threads: int
) -> dict[str, Any]:
    """Stores each metric's score under its key. Failures are returned, and never stored."""
    store, job = Store(root), JobFolder(job_folder).job(number)
    cell, generation = job.cell, store.generation(job.cell.sample_key)
    split, samples = frames.load_split(store, cell), frames.load_samples(store, cell)
    requests = [request(name, job.metrics[name].entry) for name in keys]
    if any(metric_definition(r) != job.metrics[r.id].definition for r in requests):
        raise ShareableError("A metric's code changed during the sweep. Run it again.")
    protection = generation.protection if generation else {}
    cache = shared_results(store, job, requests)
    start = time.perf_counter()
    scored = scoring.score_dataset(split, samples, requests, cell.seed, threads, protection, cache)
    seconds = time.perf_counter() - start
    failed = {}
    for name, (score, details) in scored.items():
        if score.status == "failed":
            failed[name] = asdict(score)
            print(f"The metric {name} failed: {score.cause}")
            store.score_path(keys[name]).unlink(missing_ok=True)
        else:
            frames.save_score(store, keys[name], score, details)
    return {"failed_scores": failed, "score_seconds": seconds}


def shared_results(store: Store, job: Job, requests: Sequence[MetricRequest]) -> Cache:
    """Returns the cache of results that cells share, such as models of the real rows."""
    definitions_key = shared_results_key(packaged_metrics(), requests)
    return lambda key, compute: store.cached(key_of(definitions_key, key), compute, job.forced_run)

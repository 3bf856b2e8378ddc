"""Times suites of metrics on Adult and on generated tables."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import yaml
from attacked import with_roles
from speed.shapes import generated_cell
from speed.timing import best_seconds, report

from support import ROOT, adult
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset, warm_up
from synthboard.tabular.dataset import Dataset, Split, plain_frame
from synthboard.tabular.kinds.conform import conform

THREADS = 2
KEYS, SENSITIVE = ("age", "sex", "race"), ("income",)


@cache
def adult_cell():
    """All of Adult with its test file held out, and columns drawn apart, a fifth at a time."""
    train = with_roles(adult(), keys=KEYS, sensitive=SENSITIVE)
    frame = plain_frame(train.frame)
    for seed, name in enumerate(train.frame):
        moved = frame[name].sample(frac=0.2, random_state=seed)
        frame.loc[moved.index.sort_values(), name] = moved.to_numpy()
    split = Split(Dataset.of(train), Dataset.of(adult("adult.test")))
    return split, Dataset.of(conform(frame, train))


def seconds_to_score(cell, entries, repeats=3):
    requests = [request(id, entry) for id, entry in entries.items()]

    def work():
        results = score_dataset(*cell, requests, threads=THREADS)
        assert not [score.note for score, _ in results.values() if score.status == "failed"]

    warm_up()
    return best_seconds(work, repeats)


def suite(name):
    return yaml.safe_load((ROOT / "conf" / "metrics" / f"{name}.yaml").read_text())


def _standard(shape):
    cell = generated_cell(**shape) if shape else adult_cell()
    start = time.process_time()
    seconds = seconds_to_score(cell, suite("standard"), repeats=1 if shape else 3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return {"seconds": seconds, "gigabytes": peak, "cpu_in_all": time.process_time() - start}


def standard(**shape):
    """The suite's cost on Adult or a generated table, in a process of its own for the memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        figures = pool.submit(_standard, shape).result()
    report(f"standard on {shape or 'Adult'}", **figures)
    return figures

"""What the tables and the report cost. Each is timed in a new process, imports and all."""

import shutil
import subprocess
import sys
import time
from dataclasses import replace

from browsing import chromium, opened
from speed.timing import best_seconds, report
from studies import scheme, shuffled_columns, split_of, stored_cells

from support import ROOT, adult, synthboard
from synthboard.store.folder import Store
from synthboard.store.frames import save_dataset
from synthboard.store.records import ScoreOrigin

METRICS = [
    *("column_shapes", "association_similarity", "sqs", "duplicated_lines", "protection_level"),
    *("copy_risk", "near_copy_risk", "dcr_share", "membership_inference", "leak"),
]
BOARD = """
import sys
from studies import Board, Store, scheme
from synthboard.store.snapshot import take_snapshot
board = Board(take_snapshot(Store.open(sys.argv[1])), scheme())
"""
REPORT = BOARD + "from synthboard.report.build import write_report; write_report(board)"


def run(script, folder):
    subprocess.run([sys.executable, "-c", script, folder], cwd=ROOT / "tests", check=True)


def save(folder, cells):
    store = Store.at(folder)
    store.create()
    store.save_weighting(scheme("balanced"))
    for cell in cells:
        origins = dict.fromkeys(cell.scores, ScoreOrigin("none", {}, "1", 0)) | cell.origins
        store.save_cell(replace(cell, origins=origins))


def test_a_report_of_5_datasets_8_entrants_and_3_seeds(tmp_path):
    # Each dataset is Adult in another row order. Only the first entrant is really scored, which
    # spares the set-up; the others have their own samples, and the report does all its work.
    cells, store = [], Store.at(tmp_path)
    for number in range(5):
        split = split_of(adult(), seed=number)
        samples = [shuffled_columns(split.train, n) for n in range(8)]
        [first] = stored_cells(tmp_path, f"d{number}", split, {"g0": samples[0]}, METRICS)
        for n, made in enumerate(samples):
            own = replace(first, generator=f"g{n}", sample_key=f"{number}-{n}")
            save_dataset(store.samples_folder(own.sample_key), made)
            cells += [replace(own, seed=seed) for seed in range(3)]
    save(tmp_path, cells)

    def from_nothing():
        shutil.rmtree(tmp_path / "private" / "cache", ignore_errors=True)
        run(REPORT, tmp_path)

    first = best_seconds(from_nothing, 2)
    again = best_seconds(lambda: run(REPORT, tmp_path), 2)
    megabytes = (tmp_path / "report.html").stat().st_size / 1e6
    report("report of 120 cells", seconds=first, seconds_again=again, megabytes=megabytes)
    assert first < 15
    assert megabytes < 15
    with chromium() as browser:
        start = time.perf_counter()
        with opened(browser, tmp_path / "report.html") as page:
            page.wait_for_selector(".chart svg")
            opening = time.perf_counter() - start
    report("opening it", seconds=opening)
    assert opening < 2


def test_what_the_report_adds_to_a_one_cell_run(tmp_path):
    def one_cell(wanted):
        shutil.rmtree(tmp_path / "results", ignore_errors=True)
        synthboard("run", "dataset=penguins", "generator=cart", f"report={wanted}", cwd=tmp_path)

    without, with_it = (best_seconds(lambda w=wanted: one_cell(w)) for wanted in (False, True))
    report("one-cell run", without_report=without, with_report=with_it)
    assert with_it - without <= 2

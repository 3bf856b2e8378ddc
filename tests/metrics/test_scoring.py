import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from attacked import dealt, scored, with_roles
from threadpoolctl import threadpool_info, threadpool_limits

from support import mixed_table
from synthboard.common.errors import InputError
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.registry import MetricRequest, packaged_metrics, request
from synthboard.metrics.scoring import score_dataset
from synthboard.tabular.dataset import Dataset, Split


def run(*functions, threads=1):
    dataset = Dataset.of(mixed_table(30))
    requests = [
        MetricRequest(str(i), metric(pillar="fidelity")(f)) for i, f in enumerate(functions)
    ]
    results = score_dataset(Split(dataset), dataset, requests, threads=threads)
    return [score for score, _ in results.values()]


@pytest.mark.slow
def test_threads_change_no_number():
    table = with_roles(mixed_table(2900), keys=("colour", "flag"), sensitive=("label",))
    cell = dealt(table, [1200, 1200, 500])
    one, several = (scored(*cell, *packaged_metrics(), threads=n) for n in (1, 4))
    assert list(one) == list(several)
    for id, (score, details) in one.items():
        assert score.status != "failed", score.note
        assert score == several[id][0]
        if details is not None:
            pd.testing.assert_frame_equal(details, several[id][1], check_exact=True)


def test_a_metrics_failure_is_its_own():
    def skips(tables):
        raise NotApplicable("nothing here")

    scores = run(
        lambda tables: 1 / 0,
        lambda tables: Measurement(np.nan, 1),
        lambda tables: Measurement(1, 2),
        skips,
        lambda tables: Measurement(3, 1),
        threads=2,
    )
    assert [score.status for score in scores] == [*["failed"] * 3, "not_applicable", "ok"]
    assert scores[0].cause == "ZeroDivisionError: division by zero"
    assert scores[0].note.startswith("ZeroDivisionError.") and "by zero" not in scores[0].note


@pytest.mark.parametrize("threads", [1, 2])
def test_native_pools_have_one_thread_while_scoring_and_are_then_restored(threads):
    def widest(tables=None):
        return Measurement(max(pool["num_threads"] for pool in threadpool_info()), 1)

    packaged_metrics()
    with threadpool_limits(2):
        assert [score.value for score in run(widest, widest, threads=threads)] == [1, 1]
        assert widest().value == 2


@pytest.mark.parametrize("threads", [1, 2])
def test_library_warnings_neither_show_nor_fail_a_metric(threads):
    def noisy(tables):
        warnings.warn("from a library", stacklevel=1)
        return Measurement(np.isinf(np.ones(1) / 0).sum(), 1)

    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        assert [score.status for score in run(noisy, noisy, threads=threads)] == ["ok", "ok"]


@pytest.mark.slow
def test_warming_up_loads_every_search_kernel_and_starts_no_thread():
    script = """
import psutil
from synthboard.metrics import registry, scoring
from synthboard.tabular.neighbours import kernels, matching
registry.packaged_metrics()
before = psutil.Process().num_threads()
scoring.warm_up()
assert psutil.Process().num_threads() == before
assert kernels.search.compiled.signatures and matching.match.compiled.signatures
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_request_has_its_defaults_and_refuses_typos():
    assert request("new_row_synthesis").options == {"tolerance": 0.01}
    with pytest.raises(InputError, match="Did you mean 'dcr_share'"):
        request("dcr_shar")
    with pytest.raises(InputError, match="Did you mean 'tolerance'"):
        request("new_row_synthesis", {"tolerence": 0})
    with pytest.raises(InputError, match="not a metric"):
        request("mine", "math.sqrt")

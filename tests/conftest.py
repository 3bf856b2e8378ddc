"""Settings for all tests, and the rule that divides `make check` from `make test`.

`make check` runs the tests that call functions on small tables. A test is marked `slow` if it
starts another process (a sweep, a command, a browser or TeX), needs torch, SDV or SDMetrics, or
computes for over a second, as a simulation does. A test that uses one of `SLOW_FIXTURES` is marked
for you. `make check` lists its longest tests, so one that lacks its mark soon shows.
"""

import gc
import os
import re
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import DATA

# A working directory for sweeps, a study that was really run, and Chromium.
SLOW_FIXTURES = {"project", "lab", "browser"}
SLOW_FILE = re.compile(r"^pytestmark = .*mark\.slow", re.MULTILINE)

os.environ["SYNTHBOARD_DATA"] = str(DATA)
# What a user has built must not decide what a glob takes in.
os.environ["SYNTHBOARD_ENVIRONMENTS"] = str(Path(__file__).parents[1] / "build" / "no-environments")
# Some containers turn the bytecode cache off, and each process would compile our source anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# With torch and SDV imported, a full garbage collection takes most of a second.
# The benchmarks, which run without xdist, keep Python's default.
if "PYTEST_XDIST_WORKER" in os.environ:
    gc.set_threshold(100_000)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the tests that would skip")


def pytest_itemcollected(item):
    if SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")


def pytest_ignore_collect(collection_path, config):
    """Merely importing a file of slow tests may load torch, which takes seconds."""
    if config.option.markexpr == "not slow" and collection_path.match("test_*.py"):
        return bool(SLOW_FILE.search(collection_path.read_text("utf-8"))) or None
    return None


def pytest_fixture_setup():
    _forget_test_name()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call():
    _forget_test_name()


def _forget_test_name():
    """A sweep reuses the last one's fork server only while no environment variable has changed."""
    os.environ.pop("PYTEST_CURRENT_TEST", None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failing_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failing_if_skipped((yield), collector.config)


def _failing_if_skipped(report, config):
    """In CI, a missing dataset, browser or compiler must not pass for a success."""
    if report.skipped and config.getoption("--no-skips") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr[-1]}"
    return report

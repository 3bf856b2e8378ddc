import json
import subprocess
import sys

import pytest

from synthboard.execution.processes.step_log import CUT_NOTICE, MAX_LOG_BYTES

pytestmark = pytest.mark.slow

# In a process of its own, since a supervisor forks, and ends all of its children.
SUPERVISOR = """
import itertools, json, os, sys
from synthboard.execution.processes.supervision import supervise

def step():
    for number in itertools.islice(itertools.count(), json.loads(sys.argv[2])):
        os.write(1, b"%09d%s\\n" % (number, b"x" * 990))
    return {}

lifeline, _ = os.pipe()
print(supervise(step, sys.argv[1], json.loads(sys.argv[3]), 0, None, lifeline, id).status)
"""


def chatter(log, lines, seconds=None):
    command = [sys.executable, "-c", SUPERVISOR, log, json.dumps(lines), json.dumps(seconds)]
    return subprocess.check_output(command, text=True, timeout=120).strip()


def test_a_log_that_is_cut_many_times_keeps_every_line_of_its_start_and_end(tmp_path):
    log = tmp_path / "log"
    assert chatter(log, 100_000) == "ok"
    assert log.stat().st_size <= MAX_LOG_BYTES
    start, end = log.read_bytes().split(CUT_NOTICE)
    assert [int(line[:9]) for line in start.splitlines()[:1000]] == list(range(1000))
    last = [int(line[:9]) for line in end.splitlines()[1:]]
    assert len(last) >= 1000
    assert last == list(range(100_000 - len(last), 100_000))


def test_a_step_that_never_stops_printing_meets_its_time_limit(tmp_path):
    log = tmp_path / "log"
    assert chatter(log, None, seconds=0.3) == "timeout"
    assert log.stat().st_size <= MAX_LOG_BYTES

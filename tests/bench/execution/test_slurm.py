"""What is done about each ending of a task. `make slurm` checks the same on a real SLURM."""

from types import SimpleNamespace

import pytest

from synthboard.execution import slurm
from synthboard.execution.job_folder import JobFolder


class Scripted:
    """Each job passes through its states, one for each look at the queue."""

    def __init__(self, folder, scripts):
        self.folder, self.scripts, self.submitted = folder, scripts, []

    def submit(self, numbers, on_submitted):
        paths = SimpleNamespace(result_pickle=self.folder.path / "absent", stderr="its.log")
        for number in numbers:
            self.submitted.append(number)
            on_submitted(number, SimpleNamespace(paths=paths))

    def states(self, tasks):
        states = {number: self.scripts[number].pop(0) for number in tasks}
        for number, state in states.items():
            if mark := {"RUNNING": "started", "COMPLETED": "done"}.get(state):
                self.folder.mark(number, mark)
        return states


def test_only_lost_tasks_are_submitted_again_and_only_once(tmp_path, monkeypatch):
    monkeypatch.setattr(slurm, "FIRST_POLL_SECONDS", 0.001)
    scripts = [
        "FAILED FAILED RUNNING COMPLETED",
        "PENDING PENDING PENDING PENDING RUNNING COMPLETED",
        "RUNNING CANCELLED CANCELLED",
        "PENDING UNKNOWN UNKNOWN",
        "RUNNING NODE_FAIL NODE_FAIL RUNNING NODE_FAIL NODE_FAIL",
        "RUNNING PREEMPTED PENDING RUNNING COMPLETED",
        "RUNNING OUT_OF_MEMORY OUT_OF_MEMORY",
        "FAILED FAILED FAILED FAILED",
    ]
    cluster, failures = Scripted(JobFolder(tmp_path), [each.split() for each in scripts]), {}
    sweep = slurm.ClusterSweep(cluster, cluster.folder, lambda n, s, _: failures.update({n: s}))
    sweep.run(list(range(len(scripts))))
    assert cluster.submitted[len(scripts) :] == [0, 7, 4]
    assert failures == {4: "failed", 6: "out_of_memory"}
    assert (sweep.cancelled, sweep.never_started) == (2, ["its.log"])


@pytest.mark.parametrize(
    ("config", "size"),
    [
        ("MaxArraySize            = 3\nMaxJobCount = 9", 3),
        ("MaxArraySize = 5000\nSchedulerParameters = defer,max_array_tasks=100", 100),
        ("MaxArraySize = 0", 1),
        ("", 1001),
    ],
)
def test_arrays_keep_to_the_clusters_limit(config, size):
    assert slurm.array_size(config) == size

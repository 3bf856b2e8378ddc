"""Submits jobs to SLURM as arrays, and follows each task to its own end.

Hydra's launcher gives up at the first task that fails, while others are still queued, and can't
tell a cancelled task from a lost one. So it only supplies the settings and each task's body.
"""

import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from synthboard.common.errors import InputError
from synthboard.execution.job_folder import JobFolder
from synthboard.store.records import CellStatus

MAX_ATTEMPTS = 2
# The queue is asked less and less often, since the controller is shared.
FIRST_POLL_SECONDS, LAST_POLL_SECONDS = 1.0, 30.0
DEFAULT_ARRAY_SIZE = 1001
# States that no second attempt would change, and the setting to raise.
LIMIT_STATES: dict[str, tuple[CellStatus, str]] = {
    "TIMEOUT": ("timeout", "hydra.launcher.timeout_min"),
    "DEADLINE": ("timeout", "its deadline"),
    "OUT_OF_MEMORY": ("out_of_memory", "hydra.launcher.mem_gb"),
}
LOST_STATES = {"BOOT_FAIL", "COMPLETED", "FAILED", "NODE_FAIL", "PREEMPTED"}
# A task that is cancelled while it waits in an array leaves no record.
CANCELLED_STATES = {"CANCELLED", "UNKNOWN"}


class Cluster:
    """Talks to SLURM, through submitit and its own commands."""

    def __init__(self, launcher: Any) -> None:
        self._launcher = launcher

    def submit(self, numbers: list[int], on_submitted: Callable[[int, Any], None]) -> None:
        from hydra.core.singleton import Singleton

        size = array_size(_output("scontrol", "show", "config") or "")
        arrays = [numbers[start : start + size] for start in range(0, len(numbers), size)]
        for array in arrays:
            state = Singleton.get_state()
            calls = [([f"job_number={n}"], "hydra.sweep.dir", n, str(n), state) for n in array]
            try:
                tasks = self._executor(len(arrays)).map_array(
                    self._launcher, *zip(*calls, strict=True)
                )
            except (RuntimeError, ValueError) as error:
                reason = str(error).strip().splitlines()[0]
                raise InputError(f"SLURM did not take the jobs. {reason}") from None
            for number, task in zip(array, tasks, strict=True):
                on_submitted(number, task)

    def states(self, tasks: dict[int, Any]) -> dict[int, str]:
        """Returns the state of each task, or nothing while the controller doesn't answer."""
        user = f"--user={os.getuid()}"
        listed = _output("squeue", "--all", "--array", "--states=all", "-h", "-o", "%i %T", user)
        if listed is None:
            return {}
        queue = dict(line.split() for line in listed.splitlines())
        # The controller soon forgets a finished task. Accounting, where there is any, doesn't.
        return {n: queue.get(t.job_id) or t.state.split()[0] for n, t in tasks.items()}

    def _executor(self, arrays: int) -> Any:
        import submitit
        from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf

        common = {field.name for field in fields(BaseQueueConf)}
        given = {k if k in common else f"slurm_{k}": v for k, v in self._launcher.params.items()}
        folder, timeouts = given.pop("submitit_folder"), given.pop("slurm_max_num_timeout")
        # SLURM applies this limit to each array.
        given["slurm_array_parallelism"] = max(given["slurm_array_parallelism"] // arrays, 1)
        executor = submitit.AutoExecutor(folder, "slurm", slurm_max_num_timeout=timeouts)
        executor.update_parameters(**given)
        return executor


class ClusterSweep:
    """Follows the tasks of a sweep. It submits one again, once, if SLURM says that it was lost."""

    def __init__(
        self,
        cluster: Cluster,
        job_folder: JobFolder,
        record_failure: Callable[[int, CellStatus, str], None],
    ) -> None:
        self._cluster, self._folder, self._record_failure = cluster, job_folder, record_failure
        self._attempts = Counter[int]()
        # By job number, the tasks that SLURM may still run.
        self.queued: dict[int, Any] = {}
        self.cancelled = 0
        # The logs of tasks that died before they reached their cell.
        self.never_started: list[str] = []

    def run(self, numbers: list[int]) -> None:
        self._cluster.submit(numbers, self.queued.__setitem__)
        wait, before = FIRST_POLL_SECONDS, dict[int, str]()
        while self._still_queued_after(wait):
            states = self._cluster.states(self.queued)
            # Seen twice, since a task that requeues itself passes through an ended state.
            ended = {n: state for n, state in states.items() if state == before.get(n)}
            self._forget_finished()
            lost = [n for n in ended.keys() & self.queued.keys() if self._handle_end(n, ended[n])]
            if lost:
                self._cluster.submit(sorted(lost), self.queued.__setitem__)
            before = {n: state for n, state in states.items() if n not in lost}
            wait = min(wait * 1.2, LAST_POLL_SECONDS)

    def _still_queued_after(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self._forget_finished() and time.monotonic() < deadline:
            time.sleep(min(seconds, FIRST_POLL_SECONDS))
        return bool(self.queued)

    def _forget_finished(self) -> bool:
        for number in self._folder.marked("done"):
            self.queued.pop(number, None)
        return bool(self.queued)

    def _handle_end(self, number: int, state: str) -> bool:
        """Handles a task that ended without a record. Returns whether to submit it again."""
        if state not in {*LIMIT_STATES, *LOST_STATES, *CANCELLED_STATES}:
            return False
        task, started = self.queued.pop(number), number in self._folder.marked("started")
        self._folder.unmark(number, "started")
        self._attempts[number] += 1
        if state not in CANCELLED_STATES and _ran_out_of_time(task):
            state = "TIMEOUT"
        if state in CANCELLED_STATES:
            self.cancelled += 1
        elif state in LIMIT_STATES:
            status, setting = LIMIT_STATES[state]
            self._record_failure(number, status, f"SLURM stopped it ({setting}).")
        elif self._attempts[number] < MAX_ATTEMPTS:
            return True
        elif started:
            self._record_failure(number, "failed", f"Its SLURM task died twice ({state}).")
        else:
            self.never_started.append(str(task.paths.stderr))
        return False


def array_size(config: str) -> int:
    """Reads the most tasks in one array from `scontrol show config`."""
    limits = re.findall(r"(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+)", config)
    return max(min(map(int, limits), default=DEFAULT_ARRAY_SIZE), 1)


def _ran_out_of_time(task: Any) -> bool:
    """Whether submitit ended the task near its time limit, which SLURM sees as completion."""
    from submitit.core.utils import FailedJobError, UncompletedJobError

    if not task.paths.result_pickle.exists():
        return False
    try:
        error_text = task.result().return_value
    except Exception as error:
        return isinstance(error, UncompletedJobError) and not isinstance(error, FailedJobError)
    if error_text:
        raise OSError(error_text)
    return False


def _output(*command: str) -> str | None:
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except FileNotFoundError:
        raise InputError(f"There is no {command[0]} here. Run this on a SLURM cluster.") from None
    return None if done.returncode else done.stdout

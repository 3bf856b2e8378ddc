"""What a run leaves behind when it is told to stop, and what passes between it and a program."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

import synthboard
from support import QUICK, command, processes_in, wait_until
from synthboard.cli.signals import interrupt_on_signals
from synthboard.common.subprocesses import child_process
from synthboard.common.terminal import plain_text
from synthboard.execution.processes import cgroup
from synthboard.store.folder import Store

COUNT_A_KILL = """
import json, os, pathlib, signal, sys
events = pathlib.Path("groups/job/memory.events")
events.write_text(f"oom_kill {int(events.read_text().split()[-1]) + 1}")
"""
# The kill that is counted while it runs is a neighbour's.
PROGRAM = rf"""{COUNT_A_KILL}
json.dump(os.environ.get("PYTHONPATH"), open("path.json", "w"))
sys.exit("\x1b]0;title\x07\x1b[2J\x1b[1;31mno luck\x1b[0m")
"""
KILLED = f"{COUNT_A_KILL}os.kill(os.getpid(), signal.SIGKILL)"


def configure(name, config):
    Path(f"conf/generator/{name}.yaml").write_text(json.dumps(config))


def configure_program(name, script):
    Path(f"{name}.py").write_text(script)
    arguments = ["{python}", f"{name}.py", "{output}", "{seed}"]
    configure(name, {"_target_": "synthboard.generators.command.Command", "arguments": arguments})


def test_generate_leaves_no_real_rows_and_no_child_when_its_terminal_closes(project):
    (project / "faults").touch()
    (temporary := project / "tmp").mkdir()
    words = ["dataset=mine", "generator=bootstrap", "generator.fault=hang", "--output", "out.csv"]
    window, terminal = os.openpty()
    release = subprocess.Popen(
        command("generate", *words),
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TMPDIR": str(temporary), "TERM": "dumb"},
        # Tests that were started with `nohup` would hand that down.
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    os.close(terminal)
    wait_until((project / "hanging").exists)
    assert list(temporary.rglob("*.parquet"))
    os.close(window)
    release.send_signal(signal.SIGHUP)
    assert release.wait(60) == 130
    assert list(temporary.iterdir()) == []
    wait_until(lambda: not processes_in(project), seconds=30)


@pytest.fixture
def own_handlers(monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda descriptor: False)
    before = {number: signal.getsignal(number) for number in (signal.SIGHUP, signal.SIGTERM)}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_second_signal_does_not_stop_the_tidying(own_handlers, number):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    interrupt_on_signals()
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(number)
    signal.raise_signal(number)


def test_a_command_under_nohup_goes_on(own_handlers):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    interrupt_on_signals()
    assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN


def test_an_interrupted_installer_or_program_ends_with_all_that_it_started(project):
    starter = ["sh", "-c", "sleep 600 & echo started; wait"]
    with pytest.raises(KeyboardInterrupt), child_process(starter, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == "started\n"
        raise KeyboardInterrupt
    wait_until(lambda: not processes_in(project), seconds=30)


def test_a_program_gets_the_users_python_path_and_its_failure_is_told_plainly(
    project, monkeypatch, capsys
):
    configure_program("noisy", PROGRAM)
    configure_program("starved", KILLED)
    # SLURM gives each task a group of its own, and limits the memory of the job's above it.
    (project / "groups/job/task").mkdir(parents=True)
    (project / "groups/job/memory.events").write_text("oom 0\noom_kill 3\n")
    (project / "membership").write_text("0::/job/task\n")
    monkeypatch.setattr(cgroup, "MOUNT", project / "groups")
    monkeypatch.setattr(cgroup, "MEMBERSHIPS", project / "membership")
    monkeypatch.setenv("PYTHONPATH", "users/own")
    study = synthboard.run([*QUICK, "generator=starved,noisy", "jobs=1"], "study")

    # With our standard library on its path, a Python of another version would not even start.
    assert json.loads(Path("path.json").read_text()) == "users/own"
    statuses = study.cells().set_index("generator")["status"].to_dict()
    assert statuses == {"noisy": "failed", "starved": "out_of_memory"}
    store, told = Store.open("study"), capsys.readouterr().err
    assert "exited with status 1. no luck" in told
    assert "\x1b" not in told + "".join(store.log_path(c).read_text() for c in store.cells())


def test_kills_are_also_counted_in_the_first_version_of_control_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroup, "MOUNT", tmp_path)
    monkeypatch.setattr(cgroup, "MEMBERSHIPS", tmp_path / "membership")
    assert cgroup.memory_kills() == 0
    (tmp_path / "membership").write_text("5:cpu:/other\n4:memory:/slurm/job_7\n0::/\n")
    (group := tmp_path / "memory/slurm/job_7").mkdir(parents=True)
    (group / "memory.oom_control").write_text("oom_kill_disable 0\nunder_oom 0\noom_kill 2\n")
    assert cgroup.memory_kills() == 2


@pytest.mark.parametrize(
    "code",
    ["\x1b[?1049h", "\x1b]52;c;eA==\x1b\\", "\x1bPq#0\x1b\\", "\x9b2J", "\x1bc", "\x08\r\x1b"],
)
def test_no_kind_of_escape_code_is_left(code):
    assert plain_text(f"größer\t{code}\nthan") == "größer\t\nthan"

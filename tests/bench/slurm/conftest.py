"""A real one-node SLURM. `make slurm` gives it a network of its own, with nothing but loopback."""

import fcntl
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import wait_until

SET_FLAGS, SET_ADDRESS, UP = 0x8914, 0x8916, 0x1
CONFIG = """
ClusterName=check
SlurmctldHost={host}(127.0.0.1)
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=1 RealMemory=2000
PartitionName=all Nodes=ALL Default=YES
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SchedulerParameters=sched_interval=1,batch_sched_delay=0
JobRequeue=0
KillWait=2
MaxArraySize=3
"""


def raise_loopback():
    with socket.socket() as control:
        fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
        # SLURM resolves no address on a machine that has only 127.0.0.1.
        second = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton("127.0.0.2"))
        fcntl.ioctl(control, SET_ADDRESS, second)


@pytest.fixture(scope="session", autouse=True)
def cluster():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this with `make slurm`"
    raise_loopback()
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(CONFIG.format(host=socket.gethostname(), folder=folder))
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        subprocess.run(["mungekey", "--create", f"--keyfile={folder}/munge.key"], check=True)
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        daemons = [subprocess.Popen(["munged", "-F", f"--socket={folder}/munge.socket", *files])]
        try:
            wait_until((folder / "munge.socket").exists, seconds=30)
            daemons += [subprocess.Popen([program, "-D"]) for program in ("slurmctld", "slurmd")]
            wait_until(lambda: "idle" in subprocess.getoutput("sinfo"), seconds=60)
            yield
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()

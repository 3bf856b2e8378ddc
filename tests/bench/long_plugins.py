"""A user's generators that report progress, keep checkpoints and ask for a GPU."""

import json
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import synthboard
from synthboard.execution import fit_monitor

fit_monitor.REPORT_SECONDS = fit_monitor.CHECKPOINT_SECONDS = 0.0
fit_monitor.CHECKPOINT_SHARE = 1e9


@dataclass
class Counter:
    """Logs each epoch in `epochs.log`. It dies once, at the epoch that the file `die` names."""

    epochs: int = 6
    pause: float = 0.0
    claimed: int | None = None

    iterations: ClassVar[str] = "epochs"
    small_variant: ClassVar[str] = "bootstrap"

    def fit(self, data, schema, seed):
        fit, self.data = synthboard.current_fit(), data
        first, self.total = json.loads(fit.checkpoint.read_text()) if fit.checkpoint else (0, 0)
        for epoch in range(first, self.epochs):
            if Path("die").exists() and Path("die").read_text() == str(epoch):
                Path("die").unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(self.pause)
            self.total += len(data) + epoch
            with Path("epochs.log").open("a") as log:
                print(epoch, file=log)
            state = None if Path("full").exists() else json.dumps([epoch + 1, self.total])
            fit.progress(epoch + 1, self.claimed or self.epochs, lambda p, s=state: p.write_text(s))

    def sample(self, rows, seed):
        return self.data.sample(rows, replace=True, random_state=seed % 1000 + self.total)


@dataclass
class Seated:
    """Waits for `company` cells to be running, and gives the GPUs that it sees as its device."""

    company: int = 1
    enable_gpu: bool = True

    gpu_memory_gb: ClassVar[float] = 10

    def fit(self, data, schema, seed):
        self.data, self.details = data, {"device": os.environ.get("CUDA_VISIBLE_DEVICES", "all")}
        Path(f"{seed}.seated").touch()
        while len(list(Path().glob("*.seated"))) < self.company:
            time.sleep(0.02)

    def sample(self, rows, seed):
        return self.data.sample(rows, replace=True, random_state=seed)


def torch_variables():
    return {name: value for name, value in os.environ.items() if "TORCH" in name}


VARIABLES_AT_IMPORT = torch_variables()


class Witness:
    """Writes down torch's environment variables, as they were at its import and at its fit."""

    imports = (__name__,)

    def fit(self, data, schema, seed):
        self.data = data
        Path("variables.json").write_text(json.dumps([VARIABLES_AT_IMPORT, torch_variables()]))

    def sample(self, rows, seed):
        return self.data.sample(rows, replace=True, random_state=seed)

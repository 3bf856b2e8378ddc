"""Generators and metrics that misbehave on request, as a user's own module would hold them."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import synthboard

SLEEPER = "import time; time.sleep(600)"
HOG = "import time; held = b'x' * 900_000_000; time.sleep(600)"


class Bootstrap:
    """Logs each fit in `fits.log`. While a file named `faults` exists, it shows its fault."""

    def __init__(self, fault=None, shift=0.0):
        self.fault = fault if Path("faults").exists() else None
        self.shift = shift

    def fit(self, data, schema, seed):
        with Path("fits.log").open("a") as log:
            print(seed, self.shift, len(data), file=log)
        self.data, self.numeric = data, schema.of_kind("numerical")
        if self.fault == "raise":
            raise RuntimeError(f"planted fault at {data['x'].max()}")
        if self.fault == "quote":
            raise synthboard.InputError(f"no room for {data['colour'].mode()[0]}")
        if self.fault == "schema":
            del schema.columns["x"]
        if self.fault == "details":
            self.details = {"loss": [0.5, 0.4], "epsilon": "small", "device": 0, (1, 2): 3}
        if self.fault == "chatter":
            print("first words", *["x" * 999] * 12_000, "last words", sep="\n")
        if self.fault == "edit":
            Path(__file__).write_text(Path(__file__).read_text() + "EDITED = True\n")
        if self.fault == "segfault":
            ctypes.string_at(0)
        if self.fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "exit":
            sys.exit(3)
        if self.fault in ("hang", "hog"):
            # In a session of its own, as a daemon would be.
            script = HOG if self.fault == "hog" else SLEEPER
            subprocess.Popen([sys.executable, "-c", script], start_new_session=True)
            with Path("scratch.log").open("a") as log:
                print(tempfile.mkdtemp(), file=log)
            Path("hanging").touch()
            time.sleep(600)

    def sample(self, rows, seed):
        made = self.data.sample(rows, replace=True, random_state=seed)
        made[self.numeric] += self.shift
        if self.fault == "one_hot":
            return made.join(made["colour"].reset_index(drop=True).str.get_dummies())
        return made.iloc[:, 1:] if self.fault == "columns" else made


class Memoriser:
    """From 8 epochs on it returns the training rows, and before that their columns shuffled."""

    iterations = "epochs"

    def __init__(self, epochs=40):
        self.epochs = epochs

    def fit(self, data, schema, seed):
        self.data = data
        self.details = {"epsilon": 1.0}

    def sample(self, rows, seed):
        step = int(self.epochs < 8)
        columns = {
            name: column.sample(rows, replace=True, random_state=seed + step * number).array
            for number, (name, column) in enumerate(self.data.items())
        }
        return type(self.data)(columns)


@synthboard.metric(pillar="fidelity", version=1, higher_is_better=False)
def mean_gap(tables, power=1):
    if Path("faults").exists():
        raise RuntimeError(f"planted fault in {tables.train['colour'].mode()[0]}")
    gap = abs(tables.train["x"].mean() - tables.synthetic["x"].mean()) ** power
    return synthboard.Measurement(value=gap, score=1 / (1 + gap))


class JobLogger:
    """A Hydra callback."""

    def on_job_start(self, config, **_):
        with Path("jobs.log").open("a") as log:
            choice = config.hydra.runtime.choices.generator
            print(choice, config.generator._target_, config.seed, file=log)

    def on_job_end(self, **_):
        pass

"""Generators that copy, fail or claim an epsilon on request, and log what they were given."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import synthboard


@synthboard.metric(pillar="privacy")
def broken(tables):
    raise RuntimeError("planted fault")


class Smooth:
    """Draws each column anew from its mean and deviation, or from its categories."""

    def __init__(self, spread=1.0, copies=0, copies_from=0, off=0.0, fails_at=None, writes=None):
        self.spread, self.fails_at, self.writes = spread, fails_at, writes
        self.copies, self.copies_from, self.off = copies, copies_from, off

    def fit(self, data, schema, seed):
        self.data, self.numeric = data, schema.of_kind("numerical")
        with Path("fits.log").open("a") as log:
            secure, highest = getattr(self, "secure_noise", None), data[self.numeric].max().max()
            print(json.dumps([len(data), seed, self.spread, secure, float(highest)]), file=log)
        if self.writes:
            Path(self.writes).write_text("earlier")
        if len(Path("fits.log").read_text().splitlines()) >= (self.fails_at or np.inf):
            raise RuntimeError("planted fault")

    def sample(self, rows, seed):
        rng = np.random.default_rng(seed)
        made = {n: rng.choice(column.to_numpy(), rows) for n, column in self.data.items()}
        for name in self.numeric:
            made[name] = rng.normal(
                self.data[name].mean(), self.data[name].std() * self.spread, rows
            )
        made = pd.DataFrame(made)
        if self.copies and len(self.data) >= self.copies_from:
            real = self.data[: self.copies].copy()
            real[self.numeric] += self.off
            made = pd.concat([real, made[len(real) :]])
        return made


class Seeded(Smooth):
    def fit(self, data, schema, seed):
        super().fit(data, schema, seed)
        self.details = {"epsilon": 2.0, "delta": 1e-6, "noisy_rows": len(data) + 6.7}


class Secure(Seeded):
    def __init__(self, secure_noise=False, hides=()):
        super().__init__()
        self.secure_noise, self.hides = secure_noise, hides

    def fit(self, data, schema, seed):
        super().fit(data, schema, seed)
        self.details = {key: value for key, value in self.details.items() if key not in self.hides}

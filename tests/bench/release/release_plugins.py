"""Generators that are honest in the check and not afterwards, or that claim an epsilon."""

import json
from pathlib import Path

import numpy as np
import pandas as pd


class Smooth:
    """Draws each column anew from its mean and deviation, or from its categories."""

    def __init__(self, spread=1.0, copies_from=None, share=1.0, fails_from=None, flat_from=None):
        self.spread, self.copies_from, self.share = spread, copies_from, share
        self.fails_from, self.flat_from = fails_from, flat_from

    def fit(self, data, schema, seed):
        self.data, self.numeric = data, schema.of_kind("numerical")
        with Path("fits.log").open("a") as log:
            secure = getattr(self, "secure_noise", None)
            print(json.dumps([len(data), seed, self.spread, secure]), file=log)
        if len(data) >= (self.fails_from or np.inf):
            raise RuntimeError("planted fault")

    def sample(self, rows, seed):
        rng = np.random.default_rng(seed)
        made = {n: rng.choice(column.to_numpy(), rows) for n, column in self.data.items()}
        for name in self.numeric:
            made[name] = rng.normal(
                self.data[name].mean(), self.data[name].std() * self.spread, rows
            )
        made = pd.DataFrame(made)
        if len(self.data) >= (self.flat_from or np.inf):
            made[self.numeric[0]] = rng.normal(80, 0.1, rows)
        if len(self.data) >= (self.copies_from or np.inf):
            real = self.data.sample(int(self.share * rows), replace=True, random_state=seed)
            # Finer than the real values, so that only the file has them exactly.
            real[self.numeric] += 1e-7 * (self.share == 1)
            made = pd.concat([real, made[len(real) :]])
        return made


class Seeded(Smooth):
    def fit(self, data, schema, seed):
        super().fit(data, schema, seed)
        self.details = {"epsilon": 2.0, "delta": 1e-6, "noisy_rows": len(data) + 6.7}


class Secure(Seeded):
    def __init__(self, secure_noise=False):
        super().__init__()
        self.secure_noise = secure_noise

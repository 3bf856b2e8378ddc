"""A generator and a metric that say all that they can of the real rows."""

from pathlib import Path

import synthboard


class Teller:
    def __init__(self, fails=False, favourite="", fill=0.0, login="", notes=""):
        self.fails = fails

    def fit(self, data, schema, seed):
        with Path("fits.log").open("a") as log:
            print(seed, file=log)
        told = data.to_csv()
        print(told)
        if self.fails:
            raise ValueError(told)
        self.data = data
        self.details = {"seen": told, "loss": {told: [1.0]}, "device": told, "epsilon": 2.0}
        self.details |= {"delta": told, "tuned": {"fill": told}, "stopped_at": told}

    def sample(self, rows, seed):
        return self.data.sample(rows, replace=True, random_state=seed)


@synthboard.metric(pillar="fidelity")
def telling(tables, greeting=""):
    told = tables.train.to_csv().upper()
    return synthboard.Measurement(0.5, 0.5, tables.train, note=told, warnings=[told])


@synthboard.metric(pillar="fidelity")
def refusing(tables):
    raise synthboard.NotApplicable(tables.train.to_csv())


@synthboard.metric(pillar="fidelity")
def broken(tables):
    raise synthboard.InputError(tables.train.to_csv())

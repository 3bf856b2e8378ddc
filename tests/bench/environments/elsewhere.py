"""Classes that work only in the tests' environment, as a user's own module would hold them."""

import importlib.util
import os
import time

import dpmm  # noqa: F401
import numpy as np

from synthboard import Schema


class Resample:
    iterations = "epochs"

    def __init__(self, epochs=3, fault=None):
        self.epochs, self.fault = epochs, fault
        if fault == "hang":
            time.sleep(600)

    def fit(self, data, schema: Schema, seed):
        print("numpy", np.__version__, "hydra", importlib.util.find_spec("hydra"), schema.numeric)
        if self.fault == "raise":
            raise KeyError(f"planted at {data['x'].max()}")
        if self.fault == "exit":
            os._exit(3)
        self.data, self.details = data, {"loss": {"made up": np.ones(self.epochs, np.float32)}}

    def sample(self, rows, seed):
        return self.data.sample(rows, replace=True, random_state=seed)


class Metered:
    """Fits one of our adapters of dpmm, and adds up the rho of the Gaussian noise that it draws."""

    def __init__(self, name, settings):
        self.name, self.settings = name, settings

    def fit(self, data, schema, seed):
        from dpmm.models.base.mechanisms import cdp_rho

        from synthboard.generators.outside.worker import marginals

        drawn = []

        class Counting(np.random.RandomState):
            def normal(self, mean, sigma, size):
                drawn.append(0.5 / sigma**2)
                return super().normal(mean, sigma, size)

        np.random.RandomState = Counting
        getattr(marginals, self.name)(**self.settings).fit(data, schema, seed)
        whole = cdp_rho(self.settings["epsilon"], self.settings["delta"])
        self.details = {"share": sum(drawn) / (whole - self.settings["rho_spent"])}

    def sample(self, rows, seed):
        raise NotImplementedError

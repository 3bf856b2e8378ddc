"""A study reuses a sample until a version rises, so samples may change only with one.

That is the generator's own `version`, or a stage's in `common/packaged.py`. After raising
one or adding a generator, record its samples by running this file:

    PYTHONPATH=tests python tests/generators/test_versions.py

No other author's package is installed for this. An echo takes its place, and the adapter that calls
it is known by its statements. If an edit to an adapter changes no sample, or a pinned library has
moved the draws, keep the version and give the config's name after the command.
"""

import ast
import inspect
import json
import sys
import tempfile
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from support import ROOT
from synthboard.common.keys import key_of
from synthboard.common.packaged import STAGE_VERSIONS
from synthboard.common.plugins import locate
from synthboard.config.composer import Composer
from synthboard.config.settings import Protection
from synthboard.execution.steps.synthesis import synthesise
from synthboard.execution.steps.tuning import tune
from synthboard.generators.outside import packaged
from synthboard.generators.outside.worker import common
from synthboard.planning.generator_config import build
from synthboard.planning.suite import metric_spec
from synthboard.store.folder import Store
from synthboard.store.records import CellConfig
from synthboard.tabular.dataset import Dataset, Relationship, TypedTable
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.schema import Schema

pytestmark = pytest.mark.slow

RECORD = Path(__file__).with_name("versions.json")
ROWS = 80
# Another processor rounds otherwise. That moves a value a little, and now and then tips a draw.
TOLERANCE, MOST_TIPPED = 0.01, 2
TOKENS = {"width": 8, "layers": 1, "feed_forward": 4, "sampling_steps": 3}
SHORT = {"epochs": 1, "batch_size": 100, "embedding_dim": 8}
GAN = SHORT | {"generator_dim": [8], "discriminator_dim": [8]}
# Where the optimiser of a bounded distribution ends depends on the processor.
NORMAL = {"default_distribution": "norm"}
HMA_DEFAULTS = "sdv.multi_table.HMASynthesizer.DEFAULT_SYNTHESIZER_KWARGS"
HMA_PARAMETERS = "sdv.multi_table.hma.DEFAULT_EXTENDED_COLUMNS_DISTRIBUTION"
SEEDED_DRAW = """import csv, random, sys
header, *rows = csv.reader(open(sys.argv[1]))
made = random.Random(int(sys.argv[2])).choices(rows, k=int(sys.argv[3]))
csv.writer(open(sys.argv[4], "w")).writerows([header, *made])"""
CHEAP = {
    "boosted": {"rounds": 4, "bins": 8, "target_models": 2},
    "arf": {"trees": 3, "max_rounds": 2},
    "command": {
        "arguments": ["{python}", "-c", SEEDED_DRAW, "{train}", "{seed}", "{rows}", "{output}"]
    },
    "copulagan": GAN | NORMAL,
    "ctgan": GAN,
    "tvae": SHORT | {"compress_dims": [8], "decompress_dims": [8]},
    "gaussian_copula": NORMAL,
    "dp_vae": {"epochs": 1, "epsilon": 20.0, "hidden": 8},
    "aim": {"epsilon": 20.0},
    "mst": {"epsilon": 20.0},
    "tabddpm": {"steps": 8, "width": 8, "hidden": [8], "timesteps": 4},
    "tabdiff": TOKENS | {"epochs": 4},
    "tabsyn": TOKENS | {"epochs": 3, "vae_epochs": 3},
}
CHEAP |= {f"{name}_small": CHEAP[name] for name in ("tabddpm", "tabdiff", "tabsyn")}
GENERATORS = sorted(path.stem for path in (ROOT / "conf/generator").glob("*.yaml"))
# Every generator's samples go through the fitting stage.
STAGES = [stage for stage in STAGE_VERSIONS if stage != "fitting"]


@cache
def table():
    # The legacy generator's streams are frozen, so a new NumPy gives the same rows.
    rng, count = np.random.RandomState(0), 200
    x = rng.normal(50, 10, count).round(2)
    frame = pd.DataFrame(
        {
            "x": x,
            "gappy": np.where(rng.rand(count) < 0.15, np.nan, rng.poisson(x / 2)),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.randint(700, size=count), "D"),
            "colour": rng.choice(["red", "green", None, "rare"], count, p=[0.5, 0.38, 0.1, 0.02]),
            "label": np.where(x + rng.normal(0, 5, count) > 52, "yes", "no"),
        }
    )
    kinds = {"x": "numerical", "gappy": "numerical", "day": "datetime"}
    kinds |= {"colour": "categorical", "label": "categorical"}
    return Dataset.of(typed_table(frame, kinds, target="label"))


def ruled():
    """The same table, with a sum and a weekday."""
    frame = table().main.frame
    extra = {"sum": frame["x"] + frame["gappy"], "weekday": frame["day"].dt.day_name()}
    return Dataset.of(typed_table(frame.assign(**extra), table().main.schema.columns))


def linked():
    """One modelled column in each table, since HMA orders several by their hashes."""
    x = table().main.frame["x"]
    frames = {
        "parents": pd.DataFrame({"x": x[:8], "id": range(8)}),
        "children": pd.DataFrame({"x": x[8:48], "id": range(40), "parent": x[8:48] // 1 % 8}),
    }
    tables = {
        name: TypedTable(
            frame.astype(dict.fromkeys(frame.columns[1:], int)).reset_index(drop=True),
            Schema(dict.fromkeys(frame, "id") | {"x": "numerical"}),
            "id",
        )
        for name, frame in frames.items()
    }
    return Dataset(tables, (Relationship("parents", "children", "parent"),), "parents")


class Echo:
    """Resamples the rows that a package would get, in a way that all else it would get decides."""

    def __init__(self, environment, target, settings):
        # A privacy budget is computed, and its last digits are the processor's.
        given = {k: f"{v:.4g}" if isinstance(v, float) else v for k, v in settings.items()}
        self.given, self.details, self.setup_seconds = [given], {}, 0

    def fit(self, data, schema, seed):
        self.data = data
        self.given += [list(data), list(map(str, data.dtypes)), schema.columns, schema.target, seed]

    def sample(self, rows, seed):
        seed = int(key_of(self.given, seed), 16) % 2**32
        return self.data.sample(rows, replace=True, random_state=seed)


class Memoriser:
    iterations = "epochs"

    def __init__(self, epochs=4):
        self.epochs = epochs

    def fit(self, data, schema, seed):
        self.model = maker("copy" if self.epochs > 2 else "uniform")()
        self.model.fit(data, schema, seed)

    def sample(self, rows, seed):
        return self.model.sample(rows, seed + self.epochs)


@cache
def config_of(name):
    overrides = [f"generator={name}", *(["generator.arguments=[]"] if name == "command" else [])]
    return Composer().compose(overrides).settings.generator | CHEAP.get(name, {})


def maker(name):
    return partial(build, config_of(name))


def best_noise():
    search = {"noise": 1.0, "_search_": {"noise": {"low": 0.1, "high": 1.0}}}
    config = CellConfig(
        generator=config_of("noisy_copy") | search,
        weighting={"fidelity": {"wasserstein": 1}},
        tune_trials=7,
    )
    job = SimpleNamespace(
        cell=SimpleNamespace(seed=0, config=config),
        fit=SimpleNamespace(search_key=""),
        metrics={"wasserstein": metric_spec("wasserstein", {})},
        forced_run=None,
    )
    with tempfile.TemporaryDirectory() as folder:
        return tune(Store(Path(folder)), job, table())[0]


def samples(name):
    def made(make, train=None, tuned=None, **protection):
        rows = len(train) if train else ROWS
        return synthesise(make, train or table(), 0, rows, Protection(**protection), 1, tuned)[0]

    with patch.object(packaged, "RemoteGenerator", Echo):
        match name:
            case "lifting":
                return made(maker("independent"), linked())
            case "hma":
                with patch.dict(HMA_DEFAULTS, NORMAL), patch(HMA_PARAMETERS, "norm"):
                    return made(maker(name), linked())
            case "keeping rules":
                return made(
                    partial(build, config_of("independent") | {"keep_rules": True}), ruled()
                )
            case "filtering":
                return made(maker("independent"), similarity="high", outliers="high")
            case "early stopping":
                return made(Memoriser, early_stopping=True)
            case "tuning":
                return made(maker("noisy_copy"), tuned=best_noise())
        return made(maker(name))


def fingerprint(dataset):
    """One number for each row, which a change in any of its values moves."""
    numbers = []
    for each in dataset.tables.values():
        columns = [_as_numbers(each.frame[n], kind) for n, kind in each.schema.columns.items()]
        numbers += list(np.column_stack(columns) @ np.sqrt(np.arange(len(columns)) + 1))
    return [round(float(number), 3) for number in numbers]


def _as_numbers(column, kind):
    if kind == "categorical":
        return np.array([int(key_of(str(value)), 16) % 97 / 10 for value in column])
    if kind == "datetime":
        column = (column - pd.Timestamp("2020-01-01")).dt.days / 100
    return column.astype(float).fillna(-7).to_numpy() / 10


def adapter_key(name):
    """Of the statements that call the package. Comments, docstrings and imports don't count."""
    kind = None if name in STAGES else locate(config_of(name)["_target_"])
    if not hasattr(kind, "adapter"):
        return ""
    own = import_module(f"{packaged.WORKER_PACKAGE}.{kind.adapter.partition('.')[0]}")
    trees = [ast.parse(inspect.getsource(module)) for module in (own, common)]
    return key_of([list(_words(tree)) for tree in trees])


def _words(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if not (is_docstring or isinstance(node, ast.Import | ast.ImportFrom)):
        yield type(node).__name__
        yield from (v for _, v in ast.iter_fields(node) if isinstance(v, str | int | float))
        for child in ast.iter_child_nodes(node):
            yield from _words(child)


def versions_of(name):
    if name in STAGES:
        return [STAGE_VERSIONS[name], STAGE_VERSIONS["fitting"]]
    # A class that only inherited its version would not have one to raise.
    return [vars(locate(config_of(name)["_target_"]))["version"], STAGE_VERSIONS["fitting"]]


def entry(name):
    rows = fingerprint(samples(name))
    return {"versions": versions_of(name), "adapter": adapter_key(name), "rows": rows}


def are_alike(rows, recorded):
    if len(rows) != len(recorded):
        return False
    return (np.abs(np.subtract(rows, recorded)) > TOLERANCE).sum() <= MOST_TIPPED


@pytest.mark.parametrize("name", [*GENERATORS, *STAGES])
def test_samples_change_only_with_a_version(name):
    recorded, now = json.loads(RECORD.read_text()).get(name, {}), entry(name)
    assert now["versions"] == recorded.get("versions"), __doc__
    assert are_alike(now["rows"], recorded["rows"]), "its samples have changed: raise its version"
    assert now["adapter"] == recorded["adapter"], f"its adapter has changed. {__doc__}"


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [("cart", "min_leaf", 11), ("noisy_copy", "noise", 0.02), ("argn", "max_epochs", 99)],
)
def test_a_slight_change_is_noticed(name, setting, value, monkeypatch):
    monkeypatch.setitem(config_of(name), setting, value)
    assert not are_alike(entry(name)["rows"], json.loads(RECORD.read_text())[name]["rows"])


if __name__ == "__main__":
    old = json.loads(RECORD.read_text())
    # Samples stay as recorded unless a version has risen or they are named, so none changes unseen.
    new = {
        name: old[name]
        if name in old and old[name]["versions"] == versions_of(name) and name not in sys.argv
        else entry(name)
        for name in [*GENERATORS, *STAGES]
    }
    lines = [f"  {json.dumps(n)}: {json.dumps(e, separators=(',', ':'))}" for n, e in new.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")

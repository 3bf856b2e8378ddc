import inspect
import subprocess
import sys
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sdv import single_table

from support import ROOT, mixed_table
from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.generators.model import Model
from synthboard.generators.sdv.models import CopulaGan, Ctgan, GaussianCopula, Tvae
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.digest import frame_digest
from synthboard.tabular.kinds.infer import typed_table

MODELS = {"gaussian_copula": GaussianCopula, "ctgan": Ctgan, "tvae": Tvae, "copulagan": CopulaGan}
pytestmark = pytest.mark.slow


def digests(seed):
    train, found = Dataset.of(mixed_table(80)), []
    for kind in MODELS.values():
        settings = {} if kind is GaussianCopula else {"epochs": 1, "batch_size": 20}
        model = Model(partial(kind, **settings), train, seed)
        found.append(str(frame_digest(model.sample(80, seed).main.frame)))
    return found


def fitted(make, table):
    return Model(make, Dataset.of(table), seed=0)


def test_equal_seeds_agree_across_processes_and_different_seeds_differ():
    script = "import runpy, sys; print(*runpy.run_path(sys.argv[1])['digests'](1))"
    command = [sys.executable, "-c", script, __file__]
    elsewhere = subprocess.check_output(command, cwd=ROOT / "tests", text=True).split()
    first, second = digests(0), digests(1)
    assert second == elsewhere
    assert len({*first, *second}) == 8


@pytest.mark.parametrize("name", MODELS)
def test_the_class_and_its_config_hold_every_sdv_default(name):
    kind = MODELS[name]
    parameters = inspect.signature(getattr(single_table, kind.synthesizer)).parameters
    sdv = {
        k: list(p.default) if isinstance(p.default, tuple) else p.default
        for k, p in parameters.items()
    }
    sdv = {k: v for k, v in sdv.items() if k not in ("metadata", "locales", "verbose")}
    if "default_distribution" in sdv:
        # SDV's None stands for these.
        sdv |= {"default_distribution": "beta", "numerical_distributions": {}}
    config = {k: v for k, v in Composer().plain("generator", name).items() if k[0] != "_"}
    assert asdict(kind()) == config == sdv


def test_the_sampling_seed_changes_which_values_are_missing():
    model = fitted(GaussianCopula, mixed_table(200))
    first, again, other = (model.sample(200, seed).main.frame for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert not first["gappy"].isna().equals(other["gappy"].isna())


@pytest.mark.parametrize("kind", [Ctgan, Tvae])
def test_neural_models_keep_their_loss_curve_and_device(kind):
    details = fitted(
        lambda: kind(epochs=3, batch_size=20, enable_gpu=False), mixed_table(60)
    ).details
    assert details["device"] == "cpu"
    assert {len(curve) for curve in details["loss"].values()} == {3}


def test_extreme_numbers_and_far_dates_survive():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "huge": 2**62 + rng.integers(0, 50, 100),
            "vast": rng.uniform(1, 2, 100) * 1e300,
            "tiny": rng.uniform(1, 2, 100) * 1e-300,
            "day": np.datetime64("1066-10-14", "us") + rng.integers(0, 900, 100).astype("m8[D]"),
        }
    )
    table = typed_table(frame, dict.fromkeys(["huge", "vast", "tiny"], "numerical"))
    made = fitted(lambda: GaussianCopula(default_distribution="norm"), table).sample(100, 0)
    for name, column in made.main.frame.items():
        assert column.dtype == table.frame[name].dtype
        assert column.nunique() > 20
        assert column.between(table.frame[name].min(), table.frame[name].max()).all()
    assert (made.main.frame["day"].dt.normalize() == made.main.frame["day"]).all()


def test_constraints_hold_in_the_samples():
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 200), "D")
    city = rng.choice(["Oslo", "Bergen", "Lyon", "Nice"], 200)
    frame = pd.DataFrame(
        {
            "start": start,
            "end": start + pd.to_timedelta(rng.integers(1, 4, 200), "D"),
            "city": city,
            "country": np.where(np.isin(city, ["Oslo", "Bergen"]), "NO", "FR"),
        }
    )
    constraints = (
        {"type": "Inequality", "low_column_name": "start", "high_column_name": "end"},
        {"type": "FixedCombinations", "column_names": ["city", "country"]},
    )
    table = typed_table(frame)

    def broken(schema):
        made = fitted(GaussianCopula, replace(table, schema=schema)).sample(500, 0).main.frame
        return (made["end"] < made["start"]).any(), len(
            made.value_counts(["city", "country"]).loc[lambda n: n > 0]
        ) > 4

    assert broken(table.schema) == (True, True)
    assert broken(replace(table.schema, constraints=constraints)) == (False, False)


def test_a_huge_categorical_column_is_refused_before_it_is_encoded():
    frame = pd.DataFrame({"code": [f"k{n}" for n in range(30_000)], "x": range(30_000)})
    with pytest.raises(InputError, match=r"30,000 of them in 'code'.*dataset\.max_rows"):
        fitted(Tvae, typed_table(frame, {"code": "categorical", "x": "numerical"}))


def test_a_batch_size_that_ctgan_would_trip_over_is_refused():
    with pytest.raises(InputError, match=r"divisible by generator\.pac"):
        Ctgan(batch_size=64)

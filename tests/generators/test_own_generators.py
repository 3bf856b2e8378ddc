"""What all the generators written here have in common."""

import os
import subprocess
import sys
from dataclasses import asdict, fields, replace

import numpy as np
import pandas as pd
import pytest
import yaml

from support import CASES, ROOT, mixed_table
from synthboard.common.errors import InputError
from synthboard.generators.check import check_generator
from synthboard.generators.contract import checked_output
from synthboard.generators.private.dp_vae import DpVae
from synthboard.generators.smote import Smote
from synthboard.generators.trees.arf import Arf
from synthboard.generators.trees.boosted import Boosted
from synthboard.generators.trees.cart import Cart
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load

PACKAGED = {"cart": Cart, "arf": Arf, "smote": Smote, "boosted": Boosted, "dp_vae": DpVae}
CHEAP = {
    "cart": Cart(),
    "arf": Arf(trees=4, max_rounds=2),
    "smote": Smote(),
    "boosted": Boosted(rounds=2, target_models=1),
    "dp_vae": DpVae(epsilon=100, epochs=1),
}
NOT_PRIVATE = [name for name in CHEAP if name != "dp_vae"]
AWKWARD = [
    *("all_categorical", "all_numeric", "constant_columns", "dates_plain", "duplicate_rows"),
    *("huge_integers", "leading_zero_codes", "literal_na", "mixed_utc_offsets", "nullable_int"),
    *("odd_column_names", "rows_60", "singleton_class"),
]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::FutureWarning")


def sampled(generator, table, rows=None):
    generator = replace(generator)
    generator.fit(plain_frame(table.frame), table.schema, 0)
    return generator.sample(rows or len(table), 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", PACKAGED)
def test_passes_the_public_check(name):
    check_generator(CHEAP[name])


@pytest.mark.parametrize("name", PACKAGED)
def test_yaml_holds_the_defaults_and_a_valid_search_space(name):
    config = yaml.safe_load((ROOT / f"conf/generator/{name}.yaml").read_text())
    kind = PACKAGED[name]
    assert config.pop("_target_") == f"{kind.__module__}.{kind.__name__}"
    for setting, space in config.pop("_search_").items():
        for value in space.get("choices") or (space["low"], space["high"]):
            assert type(getattr(kind(**{setting: value}), setting)) is type(config[setting])
    assert config == asdict(kind())


@pytest.mark.parametrize("kind", PACKAGED.values())
def test_a_negative_setting_is_refused_by_name(kind):
    for setting in (field.name for field in fields(kind) if field.type is not bool):
        with pytest.raises(InputError, match=f"generator.{setting} must be"):
            kind(**{setting: -1})


@pytest.mark.slow
@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("name", CHEAP)
def test_awkward_tables_keep_their_types(name, case):
    target = "y" if case == "all_numeric" else "label"
    table = load(DatasetConfig(path=str(CASES / f"{case}.csv"), target=target)).dataset.main
    table = table.modelled()
    made, real = sampled(CHEAP[name], table), plain_frame(table.frame)
    checked_output(made, table, len(table))
    # A private generator leaves empty what it could not learn.
    learned = [column for column in real if name != "dp_vae" or made[column].notna().any()]
    assert list(made) == list(real)
    assert made.dtypes[learned].equals(real.dtypes[learned])
    for column in table.schema.categorical:
        assert made[column].dropna().isin(real[column]).all()


@pytest.mark.parametrize("name", NOT_PRIVATE)
def test_numbers_keep_range_and_precision(name):
    rng = np.random.default_rng(0)
    columns = {
        "cents": rng.normal(0, 5, 200).round(2),
        "tiny": rng.random(200) * 1e-300,
        "vast": rng.uniform(0, 1, 200) * 1.7e308,
        "wide": rng.integers(-(2**63), 2**63 - 1, 200),
        "odd": 2**53 + 1 + 2 * rng.integers(500, size=200),
        "day": np.datetime64("0900-01-01", "us") + rng.integers(10**6, size=200).astype("m8[D]"),
    }
    table = typed_table(pd.DataFrame(columns), dict.fromkeys(list(columns)[:-1], "numerical"))
    made = sampled(CHEAP[name], table)
    for column, real in table.frame.items():
        assert made[column].between(real.min(), real.max()).all()
        assert made[column].nunique() > 60
    assert made["cents"].equals(made["cents"].round(2))
    assert (made["odd"] % 2 == 1).all()
    assert made["day"].equals(made["day"].dt.normalize())


@pytest.mark.slow
@pytest.mark.parametrize("name", CHEAP)
@pytest.mark.parametrize("column", ["colour", "gappy", "constant"])
@pytest.mark.parametrize("rows", [1, 3])
def test_a_single_column_of_very_few_rows(name, column, rows):
    whole = mixed_table()
    table = typed_table(whole.frame[[column]][:rows], {column: whole.schema.columns[column]})
    assert sampled(CHEAP[name], table, 10).shape == (10, 1)


@pytest.mark.slow
@pytest.mark.parametrize("generator", [Cart(), Arf(), Smote(), Boosted(rounds=40)], ids=repr)
def test_learns_relations_that_are_not_linear(generator):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 1500).round(3)
    columns = {
        "x": x,
        "square": (x**2 + rng.normal(0, 0.05, 1500)).round(3),
        "if_high": np.where(x > 0.3, rng.normal(size=1500), np.nan),
        "band": np.array(["b", "d", "a", "c"])[((x + 1) * 1.99).astype(int)],
    }
    made = sampled(generator, typed_table(pd.DataFrame(columns), target="band"))
    assert made["square"].corr(made["x"] ** 2) > 0.8
    assert (made["if_high"].notna() == (made["x"] > 0.3)).mean() > 0.9
    assert (made["band"].isin(["a", "c"]) == (made["x"] > 0)).mean() > 0.9


@pytest.mark.parametrize("generator", [Cart(), Boosted(rounds=30)], ids=repr)
def test_a_thousand_categories_keep_their_meaning(generator):
    rng = np.random.default_rng(0)
    town = rng.integers(1000, size=5000)
    region = rng.integers(2, size=1000)
    frame = pd.DataFrame({"town": town, "region": region[town]})
    made = sampled(generator, typed_table(frame, dict.fromkeys(frame, "categorical")))
    assert (region[made["town"]] == made["region"]).mean() > 0.95


@pytest.mark.slow
def test_equal_seeds_give_equal_rows_in_another_process(tmp_path):
    script = (
        "import runpy, sys; here = runpy.run_path(sys.argv[1]); table = here['mixed_table']()\n"
        "for each in here['CHEAP'].values(): print(here['sampled'](each, table).to_csv(), end='')"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": str(ROOT / "tests")}
    printed = subprocess.check_output(
        [sys.executable, "-c", script, __file__], env=environment, cwd=tmp_path, text=True
    )
    assert printed == "".join(sampled(each, mixed_table()).to_csv() for each in CHEAP.values())


@pytest.mark.slow
def test_importing_a_generator_loads_no_heavy_library():
    modules = ", ".join(kind.__module__ for kind in PACKAGED.values())
    script = f"import sys, {modules}; print({{'sklearn', 'torch', 'numba'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

"""Tables that break the libraries under us, through every generator and the standard suite."""

import pandas as pd
import pytest

import synthboard
from support import CASES
from synthboard.cli.main import main
from synthboard.config.composer import Composer
from synthboard.generators.model import Model
from synthboard.planning.generator_config import build
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load

pytestmark = pytest.mark.slow

SPECIAL = ("infinities", "rows_5", "dcr_real", "dcr_synthetic", "hma_shops", "hma_orders")
ORDINARY = sorted(path.stem for path in CASES.glob("*.csv") if path.stem not in SPECIAL)
SET_ASIDE = {"id_columns": ["row_id"], "near_unique_text": ["note"]}
ONE_EPOCH = {"epochs": 1, "batch_size": 60}
GENERATORS = {"tvae": ONE_EPOCH, "copulagan": ONE_EPOCH, "noisy_copy": {}, "uniform": {}}


def target_of(case):
    return "y" if case == "all_numeric" else "label"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One sweep for all the tests below, which therefore run in one worker."""
    folder = tmp_path_factory.mktemp("cases")
    (folder / "dataset").mkdir()
    for case in ORDINARY:
        formats = "date_formats: {day: '%Y%m%d'}" * (case == "yyyymmdd_int")
        text = f"path: '{CASES / case}.csv'\ntarget: '{target_of(case)}'\n{formats}"
        (folder / "dataset" / f"{case}.yaml").write_text(text)
    grid = [f"dataset={','.join(ORDINARY)}", "generator=gaussian_copula,independent", "jobs=1"]
    return synthboard.run(grid, folder / "study", config_dir=folder)


def test_every_case_is_modelled_and_scored(study):
    cells = study.cells().set_index(["dataset", "generator"])
    assert cells["error"].to_dict() == dict.fromkeys(cells.index, "")
    assert len(cells) == 2 * len(ORDINARY)
    assert cells["composite"].between(0, 1).all()
    scores = study.scores().set_index(["dataset", "generator", "metric"]).sort_index()
    assert not (scores["status"] == "failed").any()
    for case in ORDINARY:
        header = pd.read_csv(CASES / f"{case}.csv", nrows=0).columns.drop(SET_ASIDE.get(case, []))
        assert list(study.samples(case, "gaussian_copula")) == list(header)
        scored = study.details(case, "gaussian_copula", "column_shapes")["column"]
        assert set(scored) == set(header)

    assert len(study.details("all_categorical", "independent", "pair_trends")) == 3
    assert scores.loc[("duplicate_rows", "independent", "leak"), "value"] == 0
    assert "noisy" in cells.loc[("rows_60", "independent"), "warnings"]
    constants = study.samples("constant_columns", "gaussian_copula").filter(like="const")
    assert constants.drop_duplicates().to_numpy().tolist() == [[7, 2.5, "same"]]
    days = study.samples("yyyymmdd_int", "gaussian_copula")["day"]
    assert days.dt.year.between(2019, 2023).all()


@pytest.mark.parametrize("case", [case for case in ORDINARY if case != "wide_71_columns"])
def test_samples_keep_their_types(case):
    dataset = load(DatasetConfig(path=str(CASES / f"{case}.csv"), target=target_of(case))).dataset
    real = dataset.main.modelled()
    for name, settings in GENERATORS.items():
        config = Composer().plain("generator", name) | settings
        made = Model(lambda config=config: build(config), dataset, 0).sample(300, 1).main.frame
        assert [dtype.kind for dtype in made.dtypes] == [dtype.kind for dtype in real.frame.dtypes]
        for column in real.schema.categorical:
            assert set(made[column].dropna()) <= set(real.frame[column].dropna()), (name, column)


def test_a_column_that_the_copula_collapses_is_scored_as_it_is_and_named():
    dataset = load(DatasetConfig(path=str(CASES / "all_numeric.csv"), target="y")).dataset
    model = Model(lambda: build(Composer().plain("generator", "gaussian_copula")), dataset, 0)
    (warning,) = model.warnings(model.sample(120, 0))
    assert "'y'" in warning
    assert "generator.default_distribution" in warning


@pytest.mark.parametrize(("case", "message"), [("infinities", "ratio"), ("rows_5", "Too few rows")])
def test_hopeless_tables_are_refused(case, message, capsys, tmp_path):
    assert main(["run", "--data", str(CASES / f"{case}.csv"), "--out", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err

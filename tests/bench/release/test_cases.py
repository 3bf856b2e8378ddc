"""Tables whose releases gave something away or spoilt a column, with real generators."""

import numpy as np
import pandas as pd
import pytest
from release_cases import CHECKS, read

from support import CASES
from synthboard.generators.model import fit_and_sample
from synthboard.generators.references import Copy
from synthboard.generators.trees.boosted import Boosted
from synthboard.release.destination import plan_destination
from synthboard.release.identifiers.filling import fill_identifiers
from synthboard.release.identifiers.screening import screen_columns
from synthboard.release.rare_values import without_rare_values
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load, load_frame
from synthboard.tabular.writing.originals import originals

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("generator", [Boosted, Copy])
@pytest.mark.parametrize("case", CHECKS)
def test_each_has_its_right_result(case, generator, tmp_path):
    """Without the attacks, so that even a copier is seen to have nothing rare to copy."""
    config, rng = (
        DatasetConfig(path=str(CASES / "release" / f"{case}.csv")),
        np.random.default_rng(0),
    )
    screened = screen_columns(load(config).dataset, [], False, rng)
    real = without_rare_values(screened.dataset, rng).dataset
    result = fill_identifiers(
        fit_and_sample(generator, real, 0).samples, real, screened, rng, is_private=False
    )
    plan_destination(tmp_path / "new.csv", real, originals(config, real)).write(result.dataset, "")
    CHECKS[case](read(config.path), read(tmp_path / "new.csv"))


def test_boosted_counts_people_without_a_release():
    visits = pd.read_csv(CASES / "release" / "midwives.csv")
    alone = visits["diagnosis"] == "kuru"
    visits.loc[alone, "weight"] = np.linspace(300, 320, alone.sum()).round(1)
    real = load_frame(visits, DatasetConfig()).dataset
    made = fit_and_sample(Boosted, real, 0, rows=5000).samples.main.frame
    assert "kuru" not in set(made["diagnosis"]) and made["weight"].max() < 110

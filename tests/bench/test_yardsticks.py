"""The default composite must put the references where common sense puts them."""

import pandas as pd
import pytest

import synthboard
from support import data_file
from synthboard.store.folder import Store
from synthboard.store.frames import load_split
from synthboard.tabular.dataset import plain_frame

pytestmark = pytest.mark.slow

COPULA = "gaussian_copula"


def test_the_yardsticks_come_out_right_on_adult(tmp_path):
    data_file("adult/adult.data")
    generators = f"generator={COPULA},fresh,copy,noisy_copy,independent,uniform"
    overrides = ["dataset=adult", "split=thirds", generators, "report=false", "jobs=1"]
    study = synthboard.run(overrides, tmp_path)
    board = study.leaderboard().set_index("generator")
    composite = board["composite"]
    assert composite["fresh"] >= 0.95
    assert composite["fresh"] > composite[COPULA] > composite.drop(["fresh", COPULA]).max()
    assert (board.loc[["copy", "noisy_copy"], "privacy"] < 0.05).all()
    assert (board.loc[["copy", "noisy_copy"], "leak"] == 1).all()
    assert board["rank"].dropna().to_dict() == {COPULA: 1}

    store = Store.open(tmp_path)
    split = load_split(store, store.cells()[0])
    train, holdout = plain_frame(split.train.main.frame), plain_frame(split.holdout.main.frame)
    sample = study.samples("adult(split=thirds)", COPULA)

    def with_pasted(share):
        count = round(share * len(train))
        mixed = pd.concat([train.head(count), sample.tail(len(sample) - count)])
        # The catalogue's bounds say that 99999 is a real capital gain, and no code for a gap.
        known = {"columns": split.train.main.schema.columns, "missing_codes": {"capital_gain": []}}
        result = synthboard.evaluate(train, mixed, holdout, target="income", metrics=[], **known)
        return result.composite("balanced")

    assert with_pasted(0) == pytest.approx(composite[COPULA], abs=1e-12)
    assert composite[COPULA] > with_pasted(0.05) > with_pasted(0.25) > with_pasted(0.5)

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from drawn import assert_fits, texts_of
from studies import board_of, stored_cells

from synthboard.common.errors import InputError
from synthboard.report.distribution_plot import distribution_plot
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.kinds.infer import typed_table

FRAME = pd.DataFrame(
    {
        "pay": [*np.linspace(1000, 9000, 199).round(), 987654],
        "job": ["clerk"] * 120 + ["nurse"] * 70 + ["cook"] * 8 + ["astronaut"] * 2,
        "note": [f"note {n}" for n in range(200)],
    }
)
KINDS = {"pay": "numerical", "job": "categorical", "note": "text"}


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    def dataset(frame):
        return Dataset.of(typed_table(frame, {name: KINDS[name] for name in frame}, None))

    folder, modelled = tmp_path_factory.mktemp("study"), FRAME[["pay", "job"]]
    gaps = modelled.assign(pay=modelled["pay"].mask(FRAME.index < 50), job="clerk")
    samples = {"copy": dataset(modelled), "gaps": dataset(gaps)}
    return board_of(stored_cells(folder, "d", Split(dataset(FRAME)), samples, []), folder=folder)


def test_shares_are_each_entrants_own_and_a_rare_category_is_pooled_even_for_a_copy(board):
    drawn = distribution_plot(board, "job")
    assert drawn.real.to_dict() == {"clerk": 0.6, "nurse": 0.35, "(other)": 0.05}
    assert drawn.entrants.to_dict("list") == {"gaps": [1, 0, 0], "copy": [0.6, 0.35, 0.05]}
    assert "astronaut" not in drawn.frame().to_csv() + " ".join(texts_of(drawn.figure()))


def test_an_outlier_never_shows_and_an_entrants_own_gaps_do(board):
    drawn = distribution_plot(board, "pay")
    assert max(map(float, drawn.edges)) <= 9000
    assert drawn.entrants.loc["(missing)"].to_dict() == {"gaps": 0.25, "copy": 0}
    assert drawn.real.iloc[:-1].min() >= 5 / 200
    assert_fits(drawn.figure())


@pytest.mark.parametrize(
    ("column", "seed", "message"),
    [("note", None, "nor shown"), ("pai", None, "Did you mean 'pay'"), ("pay", 7, "Unknown seed")],
)
def test_what_cannot_be_shown_is_refused(board, column, seed, message):
    with pytest.raises(InputError, match=message):
        distribution_plot(board, column, seed)


def test_cells_without_rows_are_passed_over_with_a_word(board):
    first, second = board.snapshot.cells
    folder, rowless = board.snapshot.store.root, replace(second, has_rows=False)
    assert (
        "Left out gaps"
        in distribution_plot(board_of([first, rowless], folder=folder), "pay").notes[0]
    )
    with pytest.raises(InputError, match="holds no rows"):
        distribution_plot(board_of([rowless], folder=folder), "pay")

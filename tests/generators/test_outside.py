"""What lies between the harness and another environment. None is built here."""

import numpy as np
import pandas as pd
import pytest

from support import mixed_table
from synthboard import InputError, Schema, check_generator
from synthboard.generators.command import Command
from synthboard.generators.outside.marginals import Aim
from synthboard.generators.outside.simple_table import SimpleTable
from synthboard.generators.outside.worker import messages
from synthboard.generators.outside.worker.marginals import _unpooled
from synthboard.tabular.dataset import plain_frame


class Through:
    """Resamples rows that have been simplified, and have crossed the wire."""

    def __init__(self, as_words):
        self.as_words = as_words

    def fit(self, data, schema, seed):
        self.table = SimpleTable(data, schema, self.as_words)

    def sample(self, rows, seed):
        frame = messages.unpack_frame(messages.pack_frame(self.table.frame))
        return self.table.restored(frame.sample(rows, replace=True, random_state=seed))


@pytest.mark.parametrize("as_words", [False, True])
def test_a_simple_table_keeps_the_contract(as_words):
    check_generator(Through(as_words))


def test_the_wire_changes_no_value():
    frame = plain_frame(mixed_table().frame)
    pd.testing.assert_frame_equal(
        messages.unpack_frame(messages.pack_frame(frame)), frame, check_exact=True
    )


def test_words_that_would_break_a_sentence_come_back_whole():
    values = ["a, b", "a b", "it is", "None", "missing", "", None]
    data = pd.DataFrame({"what is, it": values})
    table = SimpleTable(data, Schema({"what is, it": "categorical"}), as_words=True)
    words = table.frame["what it"]
    assert not words.str.contains(r",|\bis\b|^None$|^$").any()
    made = table.restored(pd.DataFrame({"what it": [*words, "new"]})).iloc[:, 0]
    assert made.fillna("gap").tolist() == [*values[:-1], "gap", "new"]


def test_a_first_code_that_alone_is_rare_comes_back():
    codes = _unpooled(pd.Series([0, 1, 2]), np.array([False, True, True]), np.random.RandomState(0))
    assert codes.tolist() == [1, 2, 0]
    whole = _unpooled(pd.Series([1, 0]), np.array([True, True]), np.random.RandomState(0))
    assert whole.tolist() == [1, 0]


def test_aim_refuses_rounds_that_would_overspend():
    table = mixed_table()
    with pytest.raises(InputError, match="at least the number of columns"):
        Aim(rounds=2).fit(plain_frame(table.frame), table.schema, 0)


@pytest.mark.parametrize(("name", "message"), [("epsilom", "never reach"), ("seed", "fills in")])
def test_a_program_refuses_a_setting_that_it_would_not_get(name, message):
    with pytest.raises(InputError, match=message):
        Command(["{python}", "{epsilon}", "{seed}", "{output}"], **{name: 1})

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from support import mixed_table
from synthboard.common.errors import InputError
from synthboard.store.frames import load_dataset, save_dataset
from synthboard.tabular.dataset import Dataset, plain_frame
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.kinds.infer import typed_table

REAL = mixed_table(60)


def conformed(values, real, kind):
    like = typed_table(pd.DataFrame({"a": real}), {"a": kind})
    return conform(pd.DataFrame({"a": values}), like)


@pytest.mark.parametrize(
    "disguise",
    [
        lambda frame: frame,
        lambda frame: frame.astype(object),
        lambda frame: frame.astype(str).mask(frame.isna()),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype({"count": float, "flag": float, "constant": "float32"}),
        lambda frame: frame.assign(
            day=frame["day"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
        ),
        lambda frame: frame.iloc[:, ::-1].assign(extra=1).set_axis(frame.index + 5),
    ],
)
def test_the_same_values_give_the_same_table(disguise):
    assert_frame_equal(conform(disguise(plain_frame(REAL.frame)), REAL).frame, REAL.frame)


@pytest.mark.parametrize(
    ("values", "real", "kind", "expected"),
    [
        ([1, 2.5], [1, 2], "numerical", [1, 2.5]),
        ([2.0**60], [2**60 + 1], "numerical", [2**60]),
        (["1.0", 2, 2.5], [1, 2], "categorical", [1, 2, 2.5]),
        ([True, False], [0, 1], "categorical", [1, 0]),
        ([1, 0, 2], [True, False], "categorical", [1, 0, 2]),
        (["TRUE", 0], [True, False], "categorical", [True, False]),
        ([1.0, "2.0", 3], ["1", "2", "x"], "categorical", ["1", "2", "3"]),
        ([2139, 10001.0, 5], ["02139", "10001"], "categorical", ["02139", "10001", "5"]),
        ([7, "07", "NA"], ["007", "07"], "categorical", ["7", "07", "NA"]),
        (["YES", "Red"], ["yes", "red"], "categorical", ["yes", "Red"]),
        (["18.00.00"], ["18:00:00"], "categorical", ["18:00:00"]),
        (["x", None], [None, None], "categorical", ["x", None]),
        ([None, None], ["a", "b"], "categorical", [None, None]),
        ([None, None], [1, 2], "categorical", [None, None]),
        ([None, None], [True, False], "categorical", [None, None]),
        ([None, None], [1.5, 2], "numerical", [None, None]),
        ([np.nan, np.nan], ["2020-01-01"], "datetime", [None, None]),
        (["2020-01-01"], ["2020-01-01T00:00Z"], "datetime", [pd.Timestamp("2020", tz="UTC")]),
        ([1.0, "2"], [1, 2], "id", [1, 2]),
    ],
)
def test_values_are_typed_never_repaired_and_can_be_stored(values, real, kind, expected, tmp_path):
    table = conformed(values, real, kind)
    save_dataset(tmp_path, Dataset.of(table))
    for frame in (table.frame, load_dataset(tmp_path).main.frame):
        assert [None if pd.isna(value) else value for value in frame["a"]] == expected


def test_no_rows_keep_their_kinds():
    frame = conform(plain_frame(REAL.frame).iloc[:0], REAL).frame
    assert [dtype.kind for dtype in frame.dtypes] == [dtype.kind for dtype in REAL.frame.dtypes]


@pytest.mark.parametrize(
    ("values", "real", "kind", "message"),
    [
        ([1, np.inf], [1.5], "numerical", "row 1: 'inf' is infinite"),
        ([1, "many"], [1.5], "numerical", "row 1: 'many' is text"),
        ([1, "many"], [1, 2], "categorical", "row 1: 'many' is text"),
        ([1.5], ["2020-01-01"], "datetime", "row 0: '1.5' is not a date"),
    ],
)
def test_what_cannot_be_typed_is_refused(values, real, kind, message):
    with pytest.raises(InputError, match=message):
        conformed(values, real, kind)


def test_missing_columns_are_named():
    with pytest.raises(InputError, match="Missing columns: 'x', 'flag'"):
        conform(REAL.frame.drop(columns=["x", "flag"]), REAL)

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from support import CASES
from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load


def case(name, **settings):
    return load(DatasetConfig(path=str(CASES / f"{name}.csv"), **settings))


def as_written(name):
    return pd.read_csv(CASES / f"{name}.csv", dtype=str, keep_default_na=False)


def typed(values, kind=None):
    table = typed_table(pd.DataFrame({"a": values}), {"a": kind} if kind else None)
    return table.schema.columns["a"], table.frame["a"]


SET_ASIDE = {
    "id_columns": {"row_id": "id"},
    "near_unique_text": {"note": "text"},
    "hma_shops": {"shop_id": "id"},
    "hma_orders": {"order_id": "id"},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({p.stem for p in CASES.glob("*.csv")} - {"infinities"}))
def test_every_column_is_modelled_but_ids_and_free_text(name):
    source = case(name)
    schema = source.dataset.main.schema
    assert list(schema.columns) == list(as_written(name))
    aside = {column: schema.columns[column] for column in schema.of_kind("id", "text")}
    assert aside == SET_ASIDE.get(name, {})
    assert all(f"'{column}'" in " ".join(source.notes) for column in aside)
    assert schema == typed_table(as_written(name)).schema


def test_a_target_is_never_set_aside():
    assert case("id_columns", target="row_id").dataset.main.schema.columns["row_id"] == "numerical"
    assert case("near_unique_text", target="note").dataset.main.schema.target == "note"


def test_infinities_are_refused_or_read_as_missing():
    with pytest.raises(InputError, match=r"'ratio', row 5 \(and 2 more\).*missing=\[inf,-inf\]"):
        case("infinities")
    assert case("infinities", missing=["inf", "-inf"]).dataset.main.frame["ratio"].isna().sum() == 3


def test_huge_integers_are_exact():
    frame = case("huge_integers").dataset.main.frame
    for name in ("big", "near_max"):
        assert frame[name].tolist() == list(map(int, as_written("huge_integers")[name]))
    assert typed(["9007199254740993.0", "", "1"], "numerical")[1][0] == 9007199254740993
    assert typed(["1e-300", "1.5e308", "-2"])[1].tolist() == [1e-300, 1.5e308, -2]
    assert typed(np.array([2**64 - 1, 2**64 - 2], np.uint64))[1][1] == str(2**64 - 2)


@pytest.mark.parametrize("name", ["leading_zero_codes", "literal_na"])
def test_codes_and_words_stay_as_written(name):
    frame, written = case(name).dataset.main.frame, as_written(name)
    for column in written.columns[2:4]:
        assert frame[column].astype(object).fillna("").tolist() == written[column].tolist()


def test_markers_are_missing_among_numbers_and_dates():
    assert typed(["1.5", "NA", "?", " ", "null"])[1].isna().sum() == 4
    assert typed(["2020-01-01", "NA", "?", "0000-00-00"])[1].isna().sum() == 3
    assert case("nullable_int").dataset.main.frame["visits"].dtype == "Int64"


def test_a_declared_marker_matches_any_spelling_of_its_number(load_text):
    frame = load_text("a;b\n-200,0;x\n-200;?\n1,5;x\n", missing=["-200", "?"]).dataset.main.frame
    assert frame.isna().sum().tolist() == [2, 1]


def test_offsets_become_utc():
    expected = pd.to_datetime(as_written("mixed_utc_offsets")["seen_at"], utc=True).dt.as_unit("us")
    assert case("mixed_utc_offsets").dataset.main.frame["seen_at"].equals(expected)


def test_compact_dates_need_their_format():
    assert "%Y%m%d" in case("yyyymmdd_int").notes[0]
    days = case("yyyymmdd_int", date_formats={"day": "%Y%m%d"}).dataset.main.frame["day"]
    assert days.dt.strftime("%Y%m%d").tolist() == as_written("yyyymmdd_int")["day"].tolist()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1066-10-14", "9999-12-31"], ["1066-10-14", "9999-12-31"]),
        (["14/10/1066", "1/2/2020 7:05"], ["1066-10-14", "2020-02-01T07:05"]),
        (
            ["1/31/2020 1:05 PM", "2/1/2020 12:00:01 AM"],
            ["2020-01-31T13:05", "2020-02-01T00:00:01"],
        ),
        (["2020-01-01 01:00:00 +0530", "5 Mar 2020"], ["2019-12-31T19:30", "2020-03-04T18:30"]),
        (["2020-01-01T00:00:00.123456789", None], ["2020-01-01T00:00:00.123456", "NaT"]),
        ([datetime.date(1500, 1, 2), "2020/1/2"], ["1500-01-02", "2020-01-02"]),
    ],
)
def test_dates_in_any_year_and_spelling(written, meant):
    kind, column = typed(written)
    assert kind == "datetime"
    np.testing.assert_array_equal(column.to_numpy("M8[us]"), np.array(meant, "M8[us]"))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.array([1.5, None, 2], "Float32"), [1.5, None, 2]),
        (np.array([0.1, 0.2], np.float32), [0.1, 0.2]),
        (np.array([0.5, 1.5], np.float16), [0.5, 1.5]),
        ([Decimal("1.5"), 2, "3", None, pd.NA], [1.5, 2, 3, None, None]),
        ([True, "false", None], [True, False, None]),
        ([1, "x", 1.0, 2.5], ["1", "x", "1", "2.5"]),
        (["yes", "YES", "yes", "No"], ["yes", "yes", "yes", "No"]),
        (pd.array(["a", None], "string[pyarrow]"), ["a", None]),
        (pd.Categorical(["b", None], ["unused", "b"]), ["b", None]),
        (pd.cut([1, 9], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
        (pd.to_timedelta([90, 0.5], "s"), [90, 0.5]),
        (pd.period_range("2020-01", periods=2, freq="M"), [600, 601]),
        (pd.arrays.SparseArray([0.0, 1.5]), [0, 1.5]),
        ([[1], {"a": 1}], ["[1]", "{'a': 1}"]),
        ([b"a", b"b"], ["a", "b"]),
    ],
)
def test_any_dtype(values, expected):
    assert [None if pd.isna(value) else value for value in typed(values)[1]] == expected


def test_declared_codes_are_never_merged():
    assert typed(["250.1", "250.10"], "categorical")[1].tolist() == ["250.1", "250.10"]


def test_free_text_beside_a_common_placeholder():
    assert typed(["none"] * 200 + [f"call me on {i}" for i in range(30)])[0] == "text"


def test_distinct_measurements_are_no_ids():
    rng = np.random.default_rng(0)
    assert typed(np.sort(rng.choice(10**6, 200, replace=False)))[0] == "numerical"
    assert typed(rng.choice(1000, 200, replace=False))[0] == "id"


def test_names_become_text_and_the_frame_is_left_alone():
    frame = pd.DataFrame({0: [1.5, 2.5], 1: ["a", "b"]}, index=[7, 7])
    table = typed_table(frame, {0: "numerical"}, target=1)
    assert (table.schema.columns, table.schema.target) == (
        {"0": "numerical", "1": "categorical"},
        "1",
    )
    table.frame.loc[0, "0"] = 9.0
    assert frame[0].tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "lable"}, "target column 'lable'. Did you mean 'label'"),
        ({"columns": {"color": "id"}}, "Did you mean 'colour'"),
        ({"columns": {"x": "numeric"}}, "Did you mean 'numerical'"),
        ({"columns": {"colour": "numerical"}}, "row 2 .*'blue' is text"),
        ({"columns": {"colour": "datetime"}}, "row 2 .*'blue' is not a date"),
        ({"date_formats": {"x": "%Q"}}, "Bad date format"),
        ({"drop": ["z"]}, "`drop`"),
        ({"key_pairs": [["x"]]}, "two columns"),
        ({"decimal": "dot"}, "point, comma"),
        ({"separator": "::"}, "dataset.separator"),
        ({"encoding": "klingon"}, "dataset.encoding"),
        ({"skip_rows": 500}, "dataset.skip_rows"),
        ({"max_rows": 0}, "dataset.max_rows"),
        ({"embedded": "penguins"}, "exactly one"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        case("control", **settings)

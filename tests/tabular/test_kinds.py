"""Times, months, zones, orders and missing codes: read, read again in samples, and written back."""

import datetime

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from support import CASES
from synthboard.common.errors import InputError, ShareableError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import TypedTable, plain_frame
from synthboard.tabular.describe import describe
from synthboard.tabular.exchange import as_written, read_like, write_table
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.kinds.typed import check_typed
from synthboard.tabular.loading import load, load_frame

EVERYDAY = CASES / "everyday"


def case(name, **settings):
    return load(DatasetConfig(path=str(EVERYDAY / name), **settings))


def read(values, **settings):
    return load_frame(pd.DataFrame({"a": values}), DatasetConfig(**settings)).dataset.main


def read_kinds(columns):
    return load_frame(pd.DataFrame(columns), DatasetConfig()).dataset.main.schema.columns


def like(values, real):
    return listed(conform(pd.DataFrame({"a": values}), read(real)).frame)


def listed(frame):
    return [None if pd.isna(value) else value for value in frame["a"]]


def moments(*texts, zone="UTC"):
    return [pd.Timestamp(text, tz=zone) for text in texts]


@pytest.mark.parametrize(
    ("values", "kind", "counts"),
    [
        (["00:00", "09:05", "23:59", None], "time", [0, 545, 1439, None]),
        (["9:05:01", "0:00:00", "13:00:00.25"], "time", [32701, 0, 46800.25]),
        (["12:05 AM", "12:05 PM", "1:00 PM"], "time", [5, 725, 780]),
        (["36:15:00", "-01:30:00", "00:10:00"], "duration", [2175, -90, 10]),
        (["59:30", "1:02:10", "3:45"], "duration", [3570, 3730, 225]),
        (["1:02.5", "0:59.25", "2:00"], "duration", [62.5, 59.25, 120]),
        (["PT1H30M", "PT45S", "PT0S"], "duration", [5400, 45, 0]),
        (["1h 30m", "45m", "26h"], "duration", [90, 45, 1560]),
        (["0h 37m", "4h 0m", "1h 2m"], "duration", [37, 240, 62]),
        (["PT0H37M", "PT4H0M", "PT1H2M"], "duration", [37, 240, 62]),
        (list(pd.to_timedelta(["1D 2h", "-1h", "5s"])), "duration", [93600, -3600, 5]),
        (["1970-01", "2024-04", "1969-12", None], "month", [0, 651, -1, None]),
        (["Apr 2024", "May 2024", "Jan 1970"], "month", [651, 652, 0]),
        (["April 2024", "May 2024", "June 2024"], "month", [651, 652, 653]),
        (list(pd.period_range("2024-04", periods=2, freq="M")), "month", [651, 652]),
    ],
)
def test_counted_kinds_are_numbers_that_return_in_their_own_form(values, kind, counts, tmp_path):
    table = read(values)
    assert (table.declared_kind("a"), table.schema.columns["a"]) == (kind, "numerical")
    assert listed(table.frame) == counts
    assert (
        listed(as_written(TypedTable.from_description(table.frame, table.description()))) == values
    )
    table.frame["b"] = 1
    for suffix in ("csv", "parquet"):
        write_table(table, path := tmp_path / f"t.{suffix}")
        assert listed(read_like(path, table).frame) == counts


@pytest.mark.parametrize(
    "values",
    [["09:00", "13:00"] * 20, ["2009-10", "2010-11", "2011-12"], ["5m", "10m", "100m"]],
)
def test_slots_seasons_and_distances_are_categories(values):
    assert read(values).declared_kind("a") == "categorical"


def test_a_unit_may_touch_its_number():
    assert listed(read([f"{n * n}m" for n in range(20, 50)]).frame)[:2] == [400, 441]
    assert like(["7m", "8m"], [f"{n * n}m" for n in range(20, 50)]) == [7, 8]
    for ids in ([f"{n}m" for n in range(100, 200)], [f"{n * n}x" for n in range(20, 50)]):
        assert read_kinds({"a": ids, "b": 0.5})["a"] == "id"


def test_a_sample_may_spell_its_times_otherwise_but_not_as_bare_numbers():
    real = ["09:05", "13:00", "23:59"]
    assert like(["1:00:30 pm", "09:05:00", "NA"], real) == [780.5, 545, None]
    assert like([datetime.time(9, 5)], real) == [545]
    assert like(["2024-05-01"], ["2024-04", "2024-06", "2024-07"]) == [652]
    assert like(["9:00:00"], ["09:00", "13:00"] * 20) == ["09:00"]
    with pytest.raises(InputError, match=r"row 0: '0\.5' is not a time of day"):
        like([0.5], real)
    with pytest.raises(InputError, match="row 30: 'noon' is not a time of day"):
        read([*(f"10:{n:02}" for n in range(30)), "noon"])


def test_bounds_and_constraints_of_times_are_in_their_steps():
    frame = pd.DataFrame({"a": ["08:00", "09:00", "10:00"], "b": ["08:00:01", "9:30:00", "11:00"]})
    before = {"type": "Inequality", "low_column_name": "a", "high_column_name": "b"}
    config = DatasetConfig(constraints=[before], public={"a": ["00:00", "12:00"]})
    table = load_frame(frame, config).dataset.main
    assert (table.frame["b"] - table.frame["a"]).tolist() == [1, 1800, 3600]
    assert table.schema.public == {"a": [0, 43200]}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("20220123T153000", "2022-01-23 15:30"),
        ("20220123_1530", "2022-01-23 15:30"),
        ("20220123T153000Z", "2022-01-23 15:30Z"),
        ("20220123T153000+0100", "2022-01-23 14:30Z"),
        ("2022/08/20 03:21:03 PM GMT+8", "2022-08-20 07:21:03Z"),
        ("2022-08-20 15:00 UTC-03:30", "2022-08-20 18:30Z"),
        ("2022-08-20 15:00:00 EDT", "2022-08-20 19:00Z"),
        ("2022-08-20 15:00:00 Europe/Berlin", "2022-08-20 13:00Z"),
        ("2022-08-20T15:00+02:00[Europe/Berlin]", "2022-08-20 13:00Z"),
        ("Sat, 20 Aug 2022 15:00:00 GMT", "2022-08-20 15:00Z"),
        ("Sat Aug 20 2022 15:00:00 GMT+0200 (Central European Summer Time)", "2022-08-20 13:00Z"),
        ("2022-08-20 15:00:00 IST", "2022-08-20 15:00"),
    ],
)
def test_timestamps(written, meant):
    assert listed(read([written, None]).frame) == [pd.Timestamp(meant), None]


def test_fourteen_digits_are_a_timestamp_and_a_doubtful_zone_among_others_is_refused():
    stamps = read([20220123153000, 20220124000000, 20230101235959])
    assert stamps.frame["a"][0] == pd.Timestamp("2022-01-23 15:30")
    with pytest.raises(InputError, match=r"row 1: .* unknown or ambiguous"):
        read(["2022-08-20 15:00 GMT", "2022-08-20 15:00 IST"])


def test_the_everyday_times():
    for name in ("compact_timestamp.csv", "zone_gmt8.csv"):
        assert case(name).dataset.main.schema.columns["when"] == "datetime"
    assert str(as_written(case("zone_gmt8.csv").dataset.main)["when"][0]) == (
        "2022-08-20 15:21:03+08:00"
    )
    days = case("unpadded_day.csv", metadata=str(EVERYDAY / "unpadded_day.json")).dataset.main
    assert days.frame["when"][1] == pd.Timestamp("2022-02-07")
    table = case("period.parquet").dataset.main
    (month,) = [name for name in table.frame if table.declared_kind(name) == "month"]
    assert as_written(table)[month].equals(pd.read_parquet(EVERYDAY / "period.parquet")[month])


def test_a_sample_without_its_zone_is_in_the_real_one():
    real = case("zoned_train.csv").dataset.main
    copy = read_like(EVERYDAY / "zoned_copy_without_offset.csv", real)
    assert_frame_equal(copy.frame, real.frame)
    seasons = ["2024-01-01 12:00+01:00", "2024-07-01 12:00+02:00"]
    assert like(["2024-08-01 12:00"], seasons) == moments("2024-08-01 10:00")
    assert like(["2024-08-01 12:00Z"], seasons) == moments("2024-08-01 12:00")
    tokyo = moments("2024-01-01 12:00", zone="Asia/Tokyo")
    assert like(moments("2024-01-01 12:00", zone=None), tokyo) == tokyo
    with pytest.raises(InputError, match="has no zone, and the real column has several"):
        like(["2024-08-01 12:00"], ["2024-01-01 12:00+01:00", "2024-01-01 12:00-05:00"])


def test_a_sample_takes_the_real_century_and_order_of_day_and_month():
    births = [f"25/03/{year % 100:02}" for year in range(1930, 2001, 5)]
    assert like(["01/02/40", "01/02/45"], births) == moments("1940-02-01", "1945-02-01", zone=None)
    assert like(["01/02/2020"], ["03/25/2020"]) == moments("2020-01-02", zone=None)


def test_a_sample_takes_the_real_missing_markers():
    real = case("r_na_train.csv").dataset.main
    marked, blank = (
        read_like(EVERYDAY / f"r_na_{n}.csv", real) for n in ("synthetic", "same_rows_blank")
    )
    assert_frame_equal(marked.frame, blank.frame)
    assert like(["NA", None], ["NA", "ZA", None]) == ["NA", None]
    assert like(["ZA", None], ["NA", "ZA"]) == ["ZA", "NA"]


def test_missing_codes_are_noticed_told_and_written_back():
    source, written = case("coded_missing.csv"), pd.read_csv(EVERYDAY / "coded_missing.csv")
    table = source.dataset.main
    for name in ("hours", "bmi"):
        assert table.frame[name].isna().equals(written[name] == -99)
        assert any(f"'{name}' has -99" in note for note in source.notes)
    assert_frame_equal(as_written(table), written)
    assert_frame_equal(conform(written, table).frame, table.frame)
    kept = case("coded_missing.csv", missing_codes={"hours": []}).dataset.main.frame
    assert kept["hours"].min() == -99


@pytest.mark.parametrize(
    ("usual", "odd", "gaps"),
    [
        (range(0, 200_000, 5000), [-99, -99, -98, -98], 4),
        (range(0, 200_000, 5000), [9999999], 1),
        (range(1000, 9000, 50), [-9, -9, -9, -8, -8], 5),
        (range(0, 9000, 50), [-9, *[-8] * 4], 5),
        (range(100, 900, 5), [-1] * 5, 5),
        (range(30), [-1] * 9, 0),
        (range(-4, 30), [-8] * 9, 0),
        (range(1, 500, 7), [-99], 1),
        (range(20), [99, 99], 2),
        (range(60, 99), [99, 99], 0),
        (range(-95, 95, 5), [-99, -99], 0),
        (range(100, 900, 20), [999, 999], 0),
        (range(20), [500, 500], 0),
        ([f"2020-01-{day}" for day in range(10, 30)], ["9999-12-31"], 1),
        ([f"01/{day}/2020" for day in range(10, 30)], ["01/01/1900"] * 2, 2),
        ([f"{year}-01-01" for year in range(1901, 1990)], ["1900-01-01"] * 2, 0),
    ],
)
def test_what_is_taken_for_a_code(usual, odd, gaps):
    values = [*usual, *usual, *odd]
    table = read(values)
    assert table.frame["a"].isna().sum() == gaps
    for sample in (pd.DataFrame({"a": values}), as_written(table)):
        assert_frame_equal(conform(sample, table).frame, table.frame)


def test_codes_are_declared_by_column_and_told_if_they_match_nothing(from_yaml):
    written = pd.read_csv(EVERYDAY / "coded_missing_99.csv")
    text = """
    missing: [77.7]
    missing_codes: {school: 99, x: [-1]}
    replace: {bmi: {-99: null, 1234: 5}}
    """
    source = load(from_yaml(text, path=str(EVERYDAY / "coded_missing_99.csv")))
    frame = source.dataset.main.frame
    assert frame["age"].equals(written["age"])
    assert frame["school"].isna().equals(written["school"] == 99)
    assert frame["bmi"].isna().equals(written["bmi"] == -99)
    assert [note.split("'")[-2] for note in source.notes] == ["77.7", "-1", "1234"]


def test_orders_come_from_the_dtype_the_config_or_the_metadata():
    sizes = pd.Categorical(["L", "S", "M"], ["S", "M", "L", "XL"], ordered=True)
    table = read(sizes)
    assert table.schema.orders == {"a": ["S", "M", "L", "XL"]}
    assert read(["L", "S"], orders={"a": ["S", "L"]}).schema.orders == {"a": ["S", "L"]}
    assert read([2.5, 1.0], columns={"a": "ordinal"}).schema.orders == {"a": [1, 2.5]}
    likert = case("likert.csv", metadata=str(EVERYDAY / "likert.json")).dataset
    assert likert.main.schema.orders["q0"] == [1, 2, 3, 4, 5]
    seen = likert.with_tables({"table": table}).for_generator().main
    assert seen.schema.orders == {"a": ["S", "M", "L"]}
    with pytest.raises(InputError, match="'M', which its order lacks"):
        read(["L", "M"], orders={"a": ["S", "L"]})


@pytest.mark.parametrize("name", ["time_of_day.csv", "period.parquet", "coded_missing.csv"])
def test_a_description_reads_the_same_rows_with_no_guess(name, from_yaml):
    again = load(from_yaml(describe(DatasetConfig(path=str(EVERYDAY / name)))))
    assert again.notes == []
    assert_frame_equal(again.dataset.main.frame, case(name).dataset.main.frame)


def test_typed_rows_are_checked_without_a_guess():
    for name in ("time_of_day.csv", "zoned_train.csv", "r_na_train.csv", "coded_missing.csv"):
        table = case(name).dataset.main
        for frame in (plain_frame(table.frame), plain_frame(table.frame).astype(object)):
            assert_frame_equal(check_typed(frame, table).frame, table.frame)
    odd = pd.DataFrame({"a": ["YES", " no", "NA"]})
    assert listed(check_typed(odd, read(["yes", "no", None])).frame) == ["YES", " no", "NA"]
    for value in ("1,5", "NA", np.inf):
        with pytest.raises(ShareableError) as caught:
            check_typed(pd.DataFrame({"a": [value]}), read([1.5]))
        assert str(value) in str(caught.value) and f"'{value}'" not in caught.value.shared


def test_small_negative_codes_near_the_real_values_are_pointed_out():
    path = str(CASES / "reading" / "minus_one.csv")
    work, email = load(DatasetConfig(path=path)).notes
    assert "'work_hours' has -1 in 140 row(s)" in work
    assert "'email_hours' has -3 and -1 in 210 row(s)" in email
    settled = load(DatasetConfig(path=path, missing_codes={"work_hours": [-1], "email_hours": []}))
    assert settled.notes == []
    assert settled.dataset.main.frame.isna().sum().tolist() == [140, 0, 0]


def test_negative_values_that_run_on_into_the_others_get_no_note():
    degrees = np.random.default_rng(0).normal(6, 4, 900).round().clip(-8, None)
    assert (degrees < 0).sum() > 20
    assert load_frame(pd.DataFrame({"degrees": degrees}), DatasetConfig()).notes == []


def test_impossible_times_and_months_are_named_however_many_rounding_made():
    with pytest.raises(InputError, match=r"'arrived', row 2 \(and 5 more\): '07:60' is not a"):
        load(DatasetConfig(path=str(CASES / "reading" / "minute_60.csv")))
    months = [f"{year}-{month:02}" for year in range(2010, 2020) for month in range(1, 14)]
    with pytest.raises(InputError, match="'2010-13' is not a month"):
        load_frame(pd.DataFrame({"month": months}), DatasetConfig())


def test_codes_that_only_resemble_times_stay_categories():
    codes = [f"{shelf}:{place:02}" for shelf in (1, 2) for place in range(100)] * 3
    source = load_frame(pd.DataFrame({"slot": codes}), DatasetConfig())
    assert source.dataset.main.schema.columns == {"slot": "categorical"}

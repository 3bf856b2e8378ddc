"""The files of statistical programs give the table that their CSV would."""

import datetime
import gzip
import shutil

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from support import CASES
from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig, TableConfig
from synthboard.tabular.exchange import as_written, read_like
from synthboard.tabular.loading import load
from synthboard.tabular.reading.files import read_file

FILES = CASES / "everyday"
PLAIN = pd.read_csv(FILES / "plain.csv")
AGREEMENT = {1: "disagree", 2: "neutral", 3: "agree"}


def table(path):
    return load(DatasetConfig(path=str(path))).dataset.main


def raw(path):
    return read_file(path, TableConfig())


@pytest.mark.parametrize("name", ["plain.arff", "plain.dta"])
def test_the_table_is_the_csvs(name):
    ours, expected = table(FILES / name), table(FILES / "plain.csv")
    assert_frame_equal(ours.frame, expected.frame, check_exact=True)
    assert ours.schema == expected.schema


@pytest.mark.parametrize("writer", ["sav", "por", "xport"])
def test_the_other_formats_give_it_too(writer, tmp_path):
    path = tmp_path / f"t.{writer.replace('xport', 'XPT')}"
    getattr(pyreadstat, f"write_{writer}")(PLAIN, path)
    assert_frame_equal(
        table(path).frame.rename(columns=str.lower), table(FILES / "plain.csv").frame
    )


def test_sas_labels_come_from_the_catalogue_beside_the_file(tmp_path):
    assert list(table(CASES / "sas" / "plain.sas7bdat").frame["zone"]) == list(PLAIN["zone"])
    packed = tmp_path / "survey.sas7bdat.gz"
    packed.write_bytes(gzip.compress((CASES / "sas" / "plain.sas7bdat").read_bytes()))
    assert set(table(packed).frame["zone"]) == {1, 2, 3}
    shutil.copy(CASES / "sas" / "plain.sas7bcat", tmp_path / "formats.sas7bcat")
    assert list(table(packed).frame["zone"]) == list(PLAIN["zone"])


def test_stata_as_pandas_writes_it(tmp_path):
    frame = pd.DataFrame(
        {
            "view": pd.Categorical(["agree", None, "disagree"], AGREEMENT.values()),
            "dose": np.array([0.1, np.nan, 2.7], "float32"),
            "day": pd.to_datetime(["2020-02-29", None, "1955-01-01"]),
            "city": ["Łódź", "", "Łódź"],
        }
    )
    frame.to_stata(tmp_path / "t.dta", write_index=False, convert_dates={"day": "td"}, version=118)
    view = raw(tmp_path / "t.dta").frame["view"]
    assert view.dtype == pd.CategoricalDtype(["disagree", "agree"], ordered=True)
    read = table(tmp_path / "t.dta").frame
    assert read.iloc[1].isna().all()
    assert list(read.iloc[0]) == ["agree", 0.1, datetime.datetime(2020, 2, 29), "Łódź"]


def test_statas_months_and_labelled_refusals(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"view": [1, 9, 3], "age": [30, 41, 999], "month": [703, None, -1]}),
        path := tmp_path / "t.dta",
        variable_value_labels={"view": AGREEMENT | {9: "Refused"}, "age": {999: "Don't know"}},
        variable_format={"month": "%tm"},
    )
    read = table(path)
    assert read.schema.orders["view"] == ["disagree", "agree"]
    assert read.frame.isna().sum().tolist() == [1, 1, 1]
    assert read.declared_kind("month") == "month"
    assert as_written(read)["month"].astype(str).tolist() == ["2018-08", "NaT", "1959-12"]
    config = DatasetConfig(path=str(path), missing_codes={"view": []})
    kept = load(config).dataset.main
    assert read_like(path, kept, config).frame["view"].tolist() == ["disagree", "Refused", "agree"]


def test_statas_lettered_missing_values(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"view": [1, "a", 3]}),
        tmp_path / "t.dta",
        variable_value_labels={"view": AGREEMENT | {"a": "refused"}},
        missing_user_values={"view": ["a"]},
    )
    assert list(table(tmp_path / "t.dta").frame["view"].isna()) == [False, True, False]


def test_spss_labels_measures_and_missing_codes(tmp_path):
    columns = {
        "view": [3, 9, 1, 2],
        "party": [1, 2, 3, 3],
        "age": [31, 97, -8, -9],
        "sex": ["m", "f", "x", "f"],
    }
    pyreadstat.write_sav(
        pd.DataFrame(columns),
        tmp_path / "t.sav",
        variable_value_labels={
            "view": AGREEMENT | {9: "refused"},
            "party": {1: "other", 2: "other", 3: "green"},
            "age": {97: "97 or more"},
            "sex": {"m": "male", "f": "female"},
        },
        missing_ranges={"view": [9], "age": [{"lo": -9, "hi": -1}], "sex": ["x"]},
        variable_measure={"view": "ordinal", "party": "nominal"},
    )
    read = raw(tmp_path / "t.sav")
    assert read.frame.astype(object).where(read.frame.notna(), None).to_dict("list") == {
        "view": ["agree", None, "disagree", "neutral"],
        "party": ["other (1)", "other (2)", "green", "green"],
        "age": [31, 97, None, None],
        "sex": ["male", "female", None, "female"],
    }
    assert read.frame["view"].dtype == pd.CategoricalDtype(AGREEMENT.values(), ordered=True)
    assert not read.frame["party"].cat.ordered
    assert read.notes[1].endswith("only some have labels: 'age'.")
    assert "missing in 'view', 'age', 'sex'" in read.notes[2]
    assert read.labels["view"] == {"1": "disagree", "2": "neutral", "3": "agree", "9": ""}
    assert read.labels["age"] == {"-9": "", "-8": ""}


def test_a_missing_code_among_spss_dates(tmp_path):
    # SPSS counts seconds from the first day of the Gregorian calendar.
    day = (datetime.date(2020, 2, 29) - datetime.date(1582, 10, 14)).total_seconds()
    pyreadstat.write_sav(
        pd.DataFrame({"day": [day, 0]}),
        tmp_path / "t.sav",
        variable_format={"day": "DATE11"},
        missing_ranges={"day": [0]},
    )
    assert list(table(tmp_path / "t.sav").frame["day"]) == [pd.Timestamp("2020-02-29"), pd.NaT]


def test_names_stored_as_labelled_codes_are_set_aside(tmp_path):
    names = pd.Categorical([f"Person {n}" for n in range(len(PLAIN))])
    PLAIN.assign(name=names).to_stata(tmp_path / "t.dta", write_index=False)
    assert "name" not in table(tmp_path / "t.dta").schema.modelled().columns


@pytest.mark.parametrize("suffix", ["parquet", "feather"])
def test_arrow_files_keep_orders_and_months(suffix, tmp_path):
    frame = pd.DataFrame(
        {
            "view": pd.Categorical(["agree", "disagree"], AGREEMENT.values(), ordered=True),
            "month": pd.period_range("2024-04", periods=2, freq="M"),
        }
    )
    getattr(frame, f"to_{suffix}")(tmp_path / f"t.{suffix}")
    assert_frame_equal(raw(tmp_path / f"t.{suffix}").frame.reset_index(drop=True), frame)


def test_arff_as_weka_allows_it(load_text):
    text = """% A comment
@RELATION my data
@ATTRIBUTE\t'net pay'\tINTEGER [0, 9]
@attribute place{'São Paulo', "a,b", 7} % a comment
@attribute day DATE "yyyy-MM-dd"
@attribute word string
@DATA
2.5, 'São Paulo', 2020-02-29, 'it\\'s'
% Another
?, ?, ?, ?
3,"a,b",2021-01-01,'5%'
"""
    frame = load_text(text, "t.arff").dataset.main.frame
    assert list(frame) == ["net pay", "place", "day", "word"]
    assert list(frame.iloc[0]) == [2.5, "São Paulo", datetime.datetime(2020, 2, 29), "it's"]
    assert frame.iloc[1].isna().all()
    assert list(frame.iloc[2, [1, 3]]) == ["a,b", "5%"]


@pytest.mark.parametrize(
    ("rows", "weighted"),
    [
        ("1.5\t'a % b'\tno\n2.5\t\t5%\t?\t", 0),
        ("1.5 'a % b' no\n2.5 , 5% ,", 0),
        ("1.5,'a % b',no % it's {2}, a comment\n2.5,'5%',? %", 0),
        ("1.5,'a % b',no,{2}\n2.5,5%,?, { 0.5 } % light", 2),
        ("{0 1.5, 1 'a % b'}, {3}\n{0\t2.5, 1 5%, 2 ?} % sparse", 1),
    ],
    ids=["tabs", "spaces", "comments", "weights", "sparse"],
)
def test_arff_rows_as_weka_allows_them(rows, weighted, load_text):
    head = "@relation t\n@attribute x real\n@attribute w string\n@attribute y {no,yes}\n"
    source = load_text(f"{head}@data % rows\n{rows}", "t.arff")
    frame = source.dataset.main.frame
    assert frame.astype(object).where(frame.notna(), None).to_numpy().tolist() == [
        [1.5, "a % b", "no"],
        [2.5, "5%", None],
    ]
    told = [note.split()[0] for note in source.notes if "weight" in note]
    assert told == ([str(weighted)] if weighted else [])


@pytest.mark.parametrize(
    ("categories", "rows", "read"),
    [
        ("{no\tyes}", "1.5,no% a, b\n2.5,'yes'%", ["no", "yes"]),
        ("{5%,9%}", "1.5,5% % a\n2.5,9%", ["5%", "9%"]),
    ],
)
def test_an_arff_comment_may_touch_a_value_that_can_have_no_percent_sign(
    categories, rows, read, load_text
):
    text = f"@relation t\n@attribute x real\n@attribute y {categories}\n@data\n{rows}"
    assert list(load_text(text, "t.arff").dataset.main.frame["y"]) == read


def test_sparse_arff_omits_zeros_and_first_categories(load_text):
    text = "@relation t\n@attribute x real\n@attribute y {no,yes}\n@data\n{0 1.5}\n{1 yes}\n{}\n"
    frame = load_text(text, "t.arff").dataset.main.frame
    assert frame.to_dict("list") == {"x": [1.5, 0, 0], "y": ["no", "yes", "no"]}


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("t.dta", "a,b\n1,2\n", "Stata file.*plain text"),
        ("t.dta", (FILES / "plain.dta").read_bytes()[:-900], "Stata file"),
        ("t.sav", "", "SPSS file"),
        ("t.sas7bdat", (CASES / "sas" / "plain.sas7bdat").read_bytes()[:-900], "SAS file"),
        ("t.arff", "a,b\n1,2\n", "needs @relation"),
        ("t.arff", "@relation t\n@attribute a {x}\n@data\nx\n5%\n", "Line 5 is not valid"),
        ("t.arff", "@relation t\n@attribute a real\n@data\n1,2\n", "Line 4 is not valid"),
        ("t.arff", "@relation t\n@attribute a {" + "x," * 60 + "\n@data\n", "Line 2 declares"),
        ("t.arff", "@relation t\n@attribute a real\n@data\n", "no rows"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused_by_name(name, contents, message, load_text):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load_text(contents, name)

"""One table, saved in many ways, is read as one table."""

import bz2
import gzip
import io
import lzma
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from support import CASES, data_file
from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "amount": rng.normal(900, 2500, 60).round(2),
        "units": np.where(rng.random(60) < 0.2, np.nan, rng.integers(1, 90000, 60)),
        "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 700, 60), "D"),
        "paid": rng.random(60) < 0.5,
        "city": rng.choice(["Zürich", "Paris, TX", 'The "Hague"', "NA"], 60),
        "branch": rng.choice(["007", "07", "7"], 60),
    }
)
CLEAN = FRAME.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


def csv(frame=FRAME, **options):
    return frame.to_csv(index=False, **options)


def with_amounts(spell, **options):
    return csv(FRAME.assign(amount=FRAME["amount"].map(spell)), **options)


def zipped(name, text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


def feather():
    buffer = io.BytesIO()
    FRAME.set_axis(FRAME.index[::-1].tolist()).to_feather(buffer)
    return buffer.getvalue()


def arrow_stream():
    buffer, table = io.BytesIO(), pa.Table.from_pandas(FRAME)
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(buffer, table.schema, options=options) as stream:
        stream.write_table(table, max_chunksize=25)
    return buffer.getvalue()


def workbook(**options):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as book:
        pd.DataFrame({"About": ["An export"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False, **options)
    return buffer.getvalue()


SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": csv(sep=";", decimal=","),
    "tabs": csv(sep="\t"),
    "pipes": csv(sep="|"),
    "all quoted": csv(quoting=1),
    "windows line ends": csv(lineterminator="\r\n"),
    "mac line ends": csv(lineterminator="\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": csv(sep="\t").encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308", 3),
    "padded": csv(sep=";", quoting=1).replace(";", "; ").replace("Zürich", " Zürich\0"),
    "title": "Sales\nExported,2024-05-01\n\n" + CLEAN,
    "padded title": "Sales,,,,,\n,,,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + csv(sep=";"),
    "units": f"{HEADER}\nEUR,pieces,,,,\n{BODY}",
    "totals": CLEAN + "1234.5,99,,,Total,\n",
    "footnotes": CLEAN + "1234.5,99,,,Total,\nSource: sales, returns\nProvisional,,,,,\n",
    "backslashes before quotes": CLEAN.replace('""Hague""', '\\"Hague\\"'),
    "empty rows": f"{HEADER}\n\n  \n,,,,,\n{BODY},,,,,\n\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "trailing separator below the header": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "thousands": with_amounts("{:,.2f}".format),
    "thousands points": with_amounts(
        lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")), sep=";", float_format="%d"
    ),
    "thousands spaces": with_amounts(lambda x: f"{x:,.2f}".replace(",", "\u202f")),
    "brackets": with_amounts(lambda x: f"({-x})" if x < 0 else str(x)),
    "currency": with_amounts(lambda x: f"-${-x:,}" if x < 0 else f"${x:,}"),
    "markers": csv(na_rep="#N/A"),
    "day first": csv(date_format="%d/%m/%Y"),
    "month first": csv(date_format="%m/%d/%y"),
    "dotted dates": csv(date_format="%d.%m.%Y %H:%M"),
    "named months": csv(date_format="%B %d, %Y"),
    "booleans": CLEAN.replace("True", "TRUE", 5).replace("False", "false"),
}
FORMATS = {
    "t.csv.gz": lambda: gzip.compress(CLEAN.encode(), mtime=0),
    "t.CSV.BZ2": lambda: bz2.compress(CLEAN.encode()),
    "t.tsv.xz": lambda: lzma.compress(csv(sep="\t").encode()),
    "t.csv.zst": lambda: pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "t.zip": lambda: zipped("folder/t.csv", CLEAN),
    "t.parquet": lambda: FRAME.set_axis(FRAME.index[::-1].tolist()).to_parquet(),
    "t.feather": feather,
    "t.arrow": feather,
    "t.arrows": arrow_stream,
    "stream.arrow": arrow_stream,
    "t.xlsx": workbook,
    "offset.xlsx": lambda: workbook(startrow=3, startcol=2),
    "t.jsonl": lambda: FRAME.to_json(orient="records", lines=True, date_format="iso"),
    "t.json": lambda: FRAME.to_json(orient="records", date_format="iso"),
}


def assert_is_the_table(source):
    expected = typed_table(FRAME)
    assert_frame_equal(source.dataset.main.frame, expected.frame, check_exact=True)
    assert source.dataset.main.schema == expected.schema


def test_the_table_keeps_its_values():
    frame = typed_table(FRAME).frame
    assert list(map(str, frame.dtypes[:3])) == ["float64", "Int64", "datetime64[us]"]
    assert_frame_equal(frame.astype(FRAME.dtypes), FRAME)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(spelling, load_text):
    assert_is_the_table(load_text(SPELLINGS[spelling]))


@pytest.mark.parametrize("name", FORMATS)
def test_formats(name, load_text):
    assert_is_the_table(load_text(FORMATS[name](), name))


def test_a_sqlite_file_with_one_table(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a b?.db")) as database:
        FRAME.astype({"paid": str}).to_sql('odd "name"', database, index=False)
    assert_is_the_table(load(DatasetConfig(path=str(tmp_path / "a b?.db"))))


@pytest.mark.parametrize(
    ("spelling", "told"),
    [
        ("title", "starts in row 4"),
        ("totals", "Row 62 holds totals"),
        ("units", "Row 2 looks like units"),
        ("windows-1252", "dataset.encoding"),
        ("currency", "without its $"),
    ],
)
def test_guesses_are_told(spelling, told, load_text):
    assert told in " ".join(load_text(SPELLINGS[spelling]).notes)


def test_a_file_without_a_header_loses_no_row(load_text):
    source = load_text(BODY)
    assert len(source.dataset) == len(FRAME)
    assert "dataset.names" in source.notes[0]
    assert_is_the_table(load_text(BODY, names=list(FRAME)))


@pytest.mark.parametrize("names", [["0", "1"], ["2019", "2020"], ["", "x"], ["kind", "2020"]])
def test_headers_that_look_like_data(names, load_text):
    source = load_text(csv(FRAME[["units", "amount"]].set_axis(names, axis=1)))
    assert list(source.dataset.main.frame) == [name or "column_1" for name in names]
    assert len(source.dataset) == len(FRAME)


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", HEADER, "no rows of data"),
        ("t.csv", "a,b\n1,x\n\n2,y,z\n3,x\n", "Row 4 has 3 fields where the table has 2"),
        ("t.csv", CLEAN + BODY * 3 + "1,2\n", "Row 242 has 2 fields"),
        ("t.csv", 'a,b\n1,x\n2,"y\n3,z\n', "Row 3 opens a quote"),
        ("t.csv", ",".join(f"c{i}" for i in range(2001)) + "\n1\n", "limit is 2,000"),
        ("t.csv", "a;b\n1,234;x\n5;y\n", "row 2: '1,234' is ambiguous.*dataset.decimal"),
        ("t.csv", "a,b\n01/02/2020,x\n03/03/2021,y\n", "both day-first.*dataset.day_first"),
        ("t.csv", "a,b\n2020-01-01,x\n2020-02-30,y\n", "row 3: '2020-02-30' is not a date"),
        ("t.csv", CLEAN + "about 5,1,2021-01-01,True,NA,7\n", "row 62: 'about 5' is text"),
        ("t.csv", CLEAN + "5,1,soon,True,NA,7\n", "row 62: 'soon' is not a date"),
        ("t.csv", "a\n" + "\n".join(f"name {i}" for i in range(30)), "nothing to model"),
        ("t.csv", np.random.default_rng(0).bytes(4000), ""),
        ("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-40], "Can't be read"),
        ("t.parquet", "a,b\n1,2\n", "Can't be read"),
        ("t.feather", "a,b\n1,2\n", "Can't be read"),
        ("t.xlsx", "a,b\n1,2\n", "workbook"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "Line 2 is not valid JSON"),
        ("t.json", "[1, 2]", "Row 1 is not a JSON object"),
        ("t.json", '[{"a": ' + "[" * 5000 + "]" * 5000 + "}]", "more than 100 deep"),
        ("t.jsonl", '{"a": 1}\n' + '{"a": ' * 5000 + "1" + "}" * 5000, " 2 nests lists or objects"),
        ("t.jsonl", '{"a": 1}\n' + '{"a": ' * 101 + "1" + "}" * 101, "Row 2 nests lists"),
        ("t.jsonl", '{"a": 1}\n{"a": ' + "7" * 5000 + "}", "Line 2 has a whole number of more"),
        ("t.json", '[{"a": ' + "7" * 5000 + "}]", "4,300 digits.*in quotes"),
        ("t.arrows", arrow_stream()[:-200], "Can't be read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused_by_name(name, contents, message, load_text):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load_text(contents, name)


def test_a_mistyped_path_gets_the_nearest_name(tmp_path):
    (tmp_path / "customers.csv").write_text(CLEAN)
    with pytest.raises(InputError, match=r"No such file.*Did you mean 'customers\.csv'"):
        load(DatasetConfig(path=str(tmp_path / "custmers.csv")))


@pytest.mark.parametrize(
    ("text", "settings", "first"),
    [
        ("a;b\n1,234;x\n5,678;y\n1;y\n", {"decimal": "comma"}, 1.234),
        ("a;b\n1,234;x\n5,678;y\n1;y\n", {"decimal": "point"}, 1234),
        ("a;b\n1.234;0,5\n5.678;1\n1;2\n", {}, 1234),
        ("a;b\n1.234;0.5\n5.678;1\n1;2\n", {}, 1.234),
        ("a,b\n01/02/2020,x\n", {"day_first": True}, pd.Timestamp("2020-02-01")),
        ("a,b\n01/02/2020,x\n", {"day_first": False}, pd.Timestamp("2020-01-02")),
        ("a  b\n1.5   x\n2.5 y\n", {"separator": "space"}, 1.5),
        ("a,b\nŁódź,x\n".encode("cp1250"), {"encoding": "cp1250"}, "Łódź"),
        ("a,b\nRED,1\nred,2\n", {"replace": {"a": {"RED": "red"}}}, "red"),
    ],
)
def test_settings_and_other_columns_settle_doubts(text, settings, first, load_text):
    assert load_text(text, **settings).dataset.main.frame["a"][0] == first


def test_a_sheet_can_be_named(load_text):
    assert list(load_text(workbook(), "t.xlsx", sheet="Notes").dataset.main.frame) == ["About"]
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        load_text(workbook(), "t.xlsx", sheet="Dta")


def read_public(name):
    return load(DatasetConfig(path=str(data_file(name)))).dataset.main


def test_both_air_quality_files_agree_up_to_the_csvs_rounding():
    text, book = (read_public(f"awkward/AirQualityUCI.{end}") for end in ("csv", "xlsx"))
    assert text.schema == book.schema
    assert text.frame.shape == (9357, 15)
    assert text.frame["Date"][0] == pd.Timestamp("2004-03-10")
    assert_frame_equal(text.frame[["Date", "Time"]], book.frame[["Date", "Time"]])
    assert text.frame["CO(GT)"].equals(book.frame["CO(GT)"])
    assert_frame_equal(*(each.frame.iloc[:, 2:].astype(float) for each in (text, book)), atol=0.51)


def test_public_files_need_no_settings():
    bank = read_public("bank/bank-full.csv")
    expected = pd.read_csv(data_file("bank/bank-full.csv"), sep=";")
    assert_frame_equal(bank.frame.astype(expected.dtypes), expected)

    penguins = read_public("penguins/penguins_raw.csv")
    assert penguins.schema.of_kind("datetime", "id") == ["Individual ID", "Date Egg"]
    assert penguins.frame["Body Mass (g)"].isna().sum() == 2

    stays = read_public("diabetes130/diabetic_data.csv")
    assert stays.schema.of_kind("id", "text") == ["encounter_id", "patient_nbr"]
    assert {"250.83", "V57", "?"} <= set(stays.frame["diag_1"].cat.categories)
    assert "None" in stays.frame["A1Cresult"].cat.categories


@pytest.mark.parametrize("years", [range(1940, 2001), range(1995, 2027)])
def test_two_digit_years_stay_in_one_run(years, load_text):
    text = "born,n\n" + "".join(f"25/03/{year % 100:02},1.5\n" for year in years)
    assert list(load_text(text).dataset.main.frame["born"].dt.year) == list(years)


def test_phone_numbers_are_set_aside(load_text):
    text = "phone,gain\n" + "".join(f"+4917{n * 7919:08},+{n * 13}\n" for n in range(1, 40))
    assert load_text(text).dataset.main.schema.columns == {"phone": "id", "gain": "numerical"}


def test_files_joined_end_to_end_have_one_header(load_text):
    part = "kind,size\na,1.5\nb,2.5\n"
    source = load_text(part * 3)
    assert list(source.dataset.main.frame["size"]) == [1.5, 2.5] * 3
    assert "repeats the header" in " ".join(source.notes)


def test_numbers_that_may_be_a_spreadsheets_dates_are_pointed_out(load_text):
    text = "day,pay\n" + "".join(f"{44300 + n * 7 % 40},{n % 40 * 2000}\n" for n in range(60))
    (note,) = [note for note in load_text(text).notes if "spreadsheet" in note]
    assert "'day'" in note


def test_a_repeated_heading_is_renamed_as_pandas_does_it(load_text):
    path = CASES / "reading" / "same_heading.csv"
    source = load(DatasetConfig(path=str(path)))
    assert_frame_equal(source.dataset.main.frame.astype(int), pd.read_csv(path))
    assert "renamed: 'score.1'" in source.notes[0]
    frame = load_text("a,a,a.1,a\n1.5,2.5,3.5,4.5\n").dataset.main.frame
    assert frame.iloc[0].to_dict() == {"a": 1.5, "a.2": 2.5, "a.1": 3.5, "a.3": 4.5}


def test_arrow_columns_of_one_name_keep_their_own_types(load_text):
    buffer = io.BytesIO()
    pq.write_table(pa.table([[1.5, 2.5], ["x", "y"]], names=["a", "a"]), buffer)
    frame = load_text(buffer.getvalue(), "t.parquet").dataset.main.frame
    assert frame.to_dict("list") == {"a": [1.5, 2.5], "a.1": ["x", "y"]}


@pytest.mark.filterwarnings("error")
def test_the_first_version_of_feather():
    path = CASES / "reading" / "feather_v1.feather"
    frame = load(DatasetConfig(path=str(path))).dataset.main.frame
    assert frame.head(3).to_dict("list") == {"a": [28, 43, 47], "b": ["y", "x", "x"]}

"""Text files and workbooks as people save them: every row is read, and nothing but rows."""

import csv
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from support import CASES
from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load
from synthboard.tabular.reading.quoting import with_standard_quotes

ROWS = "place,supply,share\n" + "".join(f"p{n % 4},{n * 7}.5,{n}.25\n" for n in range(30))


def load_case(name, **settings):
    return load(DatasetConfig(path=str(CASES / "everyday" / name), **settings))


def test_stray_quotes_between_tabs_are_text():
    source = load_case("stray_quotes.tsv")
    assert source.dataset.main.frame["b"].value_counts().to_dict() == {"y": 38, '"x': 2}
    assert "part of the text" in " ".join(source.notes)


def test_ditto_marks_swallow_no_rows(load_text):
    frame = load_text('a\tb\n1.5\tx\n2.5\t"\n3.5\ty\n4.5\t"\n').dataset.main.frame
    assert list(frame["b"]) == ["x", '"', "y", '"']


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_stray_quotes_between_commas_are_refused(line_end, load_text):
    text = (CASES / "everyday" / "stray_quotes.tsv").read_text().replace("\t", ",")
    with pytest.raises(InputError, match="Row 7 opens a quote"):
        load_text(text.replace("\n", line_end))


def test_backslashes_may_escape_quotes():
    labels = load_case("backslash_quotes.csv").dataset.main.frame["label"]
    assert list(labels) == [f'a "q{n % 3}", b' for n in range(40)]


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text('a"\\, \n', max_size=5), min_size=3, max_size=3), max_size=4),
    st.sampled_from(",\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_standard_quoting_is_left_alone(rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([["a", "b", "c"], *rows])
    data = text.getvalue().encode()
    assert with_standard_quotes(data, separator) == (data, [])


def test_spanish_is_not_taken_for_polish():
    cities = load_case("windows_1252.csv").dataset.main.frame["city"]
    assert set(cities) == {"España", "Niño", "Peña"}


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "Łódź Gdańsk Kraków"),
        ("cp1251", "Москва Казань Омск"),
        ("cp1253", "Αθήνα Πάτρα Βόλος"),
        ("cp1254", "İstanbul Muğla Eskişehir"),
        ("cp1255", "ירושלים חיפה אילת"),
        ("cp1256", "القاهرة دبي الرياض"),
        ("gb18030", "北京 上海 广州"),
        ("big5", "臺北 高雄 臺中"),
        ("cp949", "서울 부산 대구"),
        ("cp932", "東京 大阪 さいたま"),
    ],
)
def test_code_pages(encoding, words, load_text):
    cities = words.split() * 20
    text = "city,age\n" + "".join(f"{city},{n}.5\n" for n, city in enumerate(cities))
    assert list(load_text(text.encode(encoding)).dataset.main.frame["city"]) == cities


def test_footnotes_are_no_rows():
    source = load_case("footnotes.csv")
    assert len(source.dataset) == 150
    assert "last 12 row(s), from row 153" in " ".join(source.notes)


@pytest.mark.parametrize(
    ("ending", "rows"),
    [
        ("\nEstimates\n", 30),
        ("\nSee tables 1, 2, 3, and 4\n", 30),
        ("* provisional,,\nRevised in May,,\n", 30),
        ("p9,,\n\nSource: census,,\n", 31),
        ("Atlantis,,\n", 31),
        ("\np1,,\n", 31),
    ],
)
def test_only_what_is_set_off_is_a_footnote(ending, rows, load_text):
    assert len(load_text(ROWS + ending).dataset) == rows


@pytest.mark.parametrize("ending", ["north,12\n", "\nA remark\np1,2.5,3.5\n"])
def test_a_short_row_that_is_no_footnote_is_refused(ending, load_text):
    with pytest.raises(InputError, match=r"Row 3[23] has [12] fields"):
        load_text(ROWS + ending)


def test_units_are_left_out_with_or_without_skip_rows():
    found, told = (load_case("units_after_skip.csv", skip_rows=n) for n in (None, 2))
    assert_frame_equal(found.dataset.main.frame, told.dataset.main.frame)
    assert told.dataset.main.frame["supply"][0] == 754


@pytest.mark.parametrize("units", ["hh:mm,kg", ",-"])
def test_dashes_and_formats_of_times_are_units(units, load_text):
    source = load_text(f"at,load\n{units}\n" + "".join(f"10:{n},{n}.5\n" for n in range(10, 40)))
    assert len(source.dataset) == 30


def test_a_first_row_of_missing_values_is_no_row_of_units(load_text):
    assert len(load_text(ROWS.replace("\n", "\n,NA,NA\n", 1)).dataset) == 31


def test_a_hidden_sheet_is_read_only_by_name():
    assert list(load_case("hidden_sheet.xlsx").dataset.main.frame) == ["x", "g", "v"]
    assert list(load_case("hidden_sheet.xlsx", sheet="old").dataset.main.frame) == list("pqrs")


def test_each_row_has_its_merged_value():
    source = load_case("merged_cells.xlsx")
    firsts = pd.read_excel(CASES / "everyday" / "merged_cells.xlsx")["v"]
    assert firsts.isna().sum() == 150
    assert list(source.dataset.main.frame["v"]) == list(firsts.ffill())
    assert "50 merged" in " ".join(source.notes)


def test_a_merged_title_or_note_is_no_data(load_text):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Sales"], ["a", "b", "c"], *[[n + 0.5, "x", "y"] for n in range(9)], [], ["Net"]]:
        book.active.append(row)
    for cells in ("A1:C1", "B3:C4", "A13:C13"):
        book.active.merge_cells(cells)
    book.save(saved)
    frame = load_text(saved.getvalue(), "t.xlsx").dataset.main.frame
    assert list(frame["c"]) == ["x"] * 2 + ["y"] * 7

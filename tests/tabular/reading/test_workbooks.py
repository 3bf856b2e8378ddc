"""Merged cells, and stray ones far from the table."""

import datetime
import re
from string import ascii_uppercase

import pytest
from oversized import edited, ods, ods_cell, ods_row, xlsb, xlsx
from pandas.testing import assert_frame_equal

from synthboard.common.errors import InputError

ROWS = [
    ["ward", "day", "dose"],
    ["north", datetime.date(2024, 1, 31), 1.5],
    [None, datetime.date(2024, 2, 1), 2.5],
    [],
    ["south", datetime.date(2024, 2, 2), 3.5],
]
SHEET = "xl/worksheets/sheet1.xml"
COVERED = "<table:covered-table-cell/>"
WARDS = (
    ods_row(ods_cell("Doses", columns_spanned=3), COVERED, COVERED)
    + ods_row(ods_cell("ward"), ods_cell("early"), ods_cell("late"))
    + ods_row(ods_cell("north", rows_spanned=3), ods_cell(1.5), ods_cell(2.5))
    + ods_row(COVERED, ods_cell(3.5, columns_repeated=2), times=2)
    + ods_row(ods_cell("south"), ods_cell(4.5, columns_spanned=2), COVERED)
)
DOSES = [["north", 1.5, 2.5], ["north", 3.5, 3.5], ["north", 3.5, 3.5], ["south", 4.5, 4.5]]


@pytest.mark.parametrize("cell", ["Z20", "A1048576", "C106", "Z1048576", "XFD1048576"])
def test_a_stray_cell_is_left_out_and_its_row_is_told(cell, load_text):
    clean = load_text(xlsx(ROWS, ["A2:A3"]), "t.xlsx").dataset.main.frame
    assert list(clean["ward"]) == ["north", "north", "south"]
    source = load_text(xlsx(ROWS, ["A2:A3"], **{cell: "x"}), "t.xlsx")
    assert_frame_equal(source.dataset.main.frame, clean)
    assert f"from row {cell.lstrip(ascii_uppercase)}, hold only stray" in " ".join(source.notes)


def test_a_table_away_from_the_corner_keeps_its_merged_cells_and_row_numbers(load_text):
    rows = [[], [], *([None, None, *row] for row in ROWS)]
    book = xlsx(rows, ["C4:C5"], XFD1048576=1)
    frame = load_text(book, "t.xlsx", skip_rows=2).dataset.main.frame
    assert frame.drop(columns="day").to_dict("list") == {
        "ward": ["north", "north", "south"],
        "dose": [1.5, 2.5, 3.5],
    }
    with pytest.raises(InputError, match="'dose', row 900000: 'lost' is text"):
        load_text(
            xlsx(rows, C900000="east", E900000="lost"), "t.xlsx", columns={"dose": "numerical"}
        )


def test_a_far_cell_is_found_in_other_writers_markup(load_text):
    def rewritten(xml):
        xml = re.sub(rb'<c (r="\w+") ([^>/]*)', rb"<c \2 \1", xml)
        xml = xml.replace(b"</row>", b'<c r="ZZ2" s="0"/></row>', 1).replace(b"xmlns=", b"xmlns:x=")
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml)

    book = edited(xlsx(ROWS, XFD1048576="x"), SHEET, rewritten)
    assert list(load_text(book, "t.xlsx").dataset.main.frame["dose"]) == [1.5, 2.5, 3.5]


def test_a_binary_workbook_is_read_with_or_without_a_stray_cell(load_text):
    rows = {2: {1: "ward", 2: "dose"}, 3: {1: 1, 2: 1.5}, 5: {1: 0, 2: 2.5}}
    for stray in ({}, {1048575: {16383: "x"}}):
        book = xlsb(rows | stray, ["north", "south"])
        source = load_text(book, "t.xlsb")
        frame = source.dataset.main.frame
        assert frame.to_dict("list") == {"ward": ["south", "north"], "dose": [1.5, 2.5]}
    assert "from row 1048576" in " ".join(source.notes)
    with pytest.raises(InputError, match="cut short"):
        load_text(edited(book, "xl/worksheets/sheet1.bin", lambda data: data[:-8]), "t.xlsb")


def test_a_lone_value_near_the_table_and_a_whole_row_far_below_it_are_kept(load_text):
    for cells in ({"C105": 4.5}, {"A5000": "east", "C5000": 4.5}):
        frame = load_text(xlsx(ROWS, **cells), "t.xlsx").dataset.main.frame
        assert list(frame["dose"]) == [1.5, 2.5, 3.5, 4.5]


def test_a_row_with_a_value_in_an_unnamed_column_of_the_table_is_kept(load_text):
    assert len(load_text("a,,c\n1,x,2\n3,y,4\n,z,\n").dataset) == 3


def test_opendocuments_merged_cells_give_their_value_to_those_they_span(load_text):
    about = ods_row(ods_cell("About", rows_spanned=9, columns_spanned=2))
    source = load_text(ods(**{"Notes": about, "R&amp;D": WARDS}), "t.ods")
    assert source.dataset.main.frame.to_numpy().tolist() == DOSES
    assert "2 merged cell(s)" in " ".join(source.notes)


def test_opendocuments_runs_of_empty_cells_take_no_room(load_text):
    gap = ods_row(ods_cell(columns_repeated=16384), times=1048569)
    stray = ods_row(ods_cell(columns_repeated=16383), ods_cell("x"))
    for rest in (gap, gap + stray):
        source = load_text(ods(Data=WARDS + rest), "t.ods")
        assert source.dataset.main.frame.to_numpy().tolist() == DOSES
    assert "from row 1048576" in " ".join(source.notes)

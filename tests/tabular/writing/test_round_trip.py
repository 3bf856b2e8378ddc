"""A real table that is written as a release would be must come back byte for byte."""

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load
from synthboard.tabular.writing.delimited import Dialect, delimited_bytes
from synthboard.tabular.writing.originals import originals
from synthboard.tabular.writing.typed import write_parquet, write_sqlite, write_workbook

RNG = np.random.default_rng(0)
MOMENTS = pd.Timestamp("2019-01-01") + pd.to_timedelta(RNG.integers(0, 10**11, 60), "ms")
BERLIN = MOMENTS.tz_localize("UTC").tz_convert("Europe/Berlin")
AMOUNTS = RNG.normal(500, 3000, 60)
COLUMNS = {
    **{
        form: MOMENTS.strftime(form)
        for form in (
            *("%Y-%m-%d", "%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%y", "%d-%b-%Y", "%A, %B %-d, %Y"),
            *("%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %-I:%M %p", "%Y%m%d%H%M%S", "%Y-%m-%d %H:%M:%S.%f"),
            *("%Y-%m-%d 00:00:00", "%Y-%m-%d %H:%M+09:00", "%Y-%m-%d %H:%M GMT+8"),
            *("%H:%M", "%b %Y"),
        )
    },
    "upper case": MOMENTS.strftime("%d%b%Y").str.upper(),
    "milliseconds": MOMENTS.strftime("%Y-%m-%d %H:%M:%S.%f").str[:-3],
    "summer time": BERLIN.strftime("%Y-%m-%d %H:%M:%S%z"),
    "zone's name": BERLIN.strftime("%Y-%m-%d %H:%M %Z"),
    **{form: map(form.format, AMOUNTS) for form in ("{:.2f}", "{:,.1f}", "{:.0f} kg", "{:.3e}")},
    "shortest": AMOUNTS.round(2).astype(str),
    "whole floats": AMOUNTS.round().astype(str),
    "accounts": [f"${a:,.2f}" if a > 0 else f"(${-a:,.2f})" for a in AMOUNTS],
    "percent": [f"{abs(a) / 100:.1f}%" for a in AMOUNTS],
    "truths": np.where(AMOUNTS > 0, "TRUE", "FALSE"),
    "grades": np.where(AMOUNTS > 0, "1.0", "2.0"),
    "codes": np.where(AMOUNTS > 0, "007", "042"),
    "huge": [str(2**62 + n * n) for n in range(60)],
}


FRAME = pd.DataFrame({name: list(values) for name, values in COLUMNS.items()})


def read(path, **settings):
    config = DatasetConfig(path=str(path), group_by=False, **settings)
    dataset = load(config).dataset
    return dataset, originals(config, dataset)


def rewritten(path, **settings):
    dataset, found = read(path, **settings)
    return delimited_bytes(dataset.main, found["table"], Dialect.of(found["table"]))[0]


@pytest.mark.slow
@pytest.mark.parametrize("gap", ["", "NA"])
def test_each_column_keeps_its_format_and_its_gaps(gap, tmp_path):
    frame = FRAME.copy()
    frame.iloc[5::9] = gap
    frame.assign(last="x").to_csv(tmp_path / "real.csv", index=False)
    (tmp_path / "new.csv").write_bytes(rewritten(tmp_path / "real.csv"))
    real, new = (
        pd.read_csv(tmp_path / n, dtype=str, na_filter=False) for n in ("real.csv", "new.csv")
    )
    assert {name: new[name][0] for name in real if not real[name].equals(new[name])} == {}


@pytest.mark.parametrize(
    ("text", "encoding", "settings"),
    [
        ("größe;ort\r\n1.234,50;Köln\r\n7,25;Zürich\r\n-;Köln\r\n", "cp1252", {}),
        ("size\tplace\n1.5\tKöln, West\n2.5\tZürich\n", "utf-16", {}),
        ('size,place\n1.5,"Köln, ""West"""\n2.5,"two\nlines"\n3.5,a\n4.5,b\n', "utf-8-sig", {}),
        ('"size","place"\n1.5,"Bonn"\nNA,"Bern"\n2.5,"Bonn"\n', "utf-8", {}),
        ('"size"|"place"\n"1.5"|"Bonn"\n""|"Bern"\n"2.5"|""\n', "utf-8", {}),
        ("size\tplace\n1.5\tKöln\n2.5\tZürich\n", "utf-16-le", {}),
        ("size,place\n1.5,Köln\n2.5,Zürich\n", "utf-8-sig", {"encoding": "utf-8"}),
        ("size,place\n1.5,?\n-1,Bern\n2.5,Bonn\n", "ascii", {"missing": ["?", "-1"]}),
        ("size,place\n" + "".join(f"{n},a\n" for n in [*range(20, 60), -999, -999]), "ascii", {}),
    ],
)
def test_a_file_keeps_its_dialect(text, encoding, settings, tmp_path):
    (tmp_path / "real.csv").write_bytes(text.encode(encoding))
    assert rewritten(tmp_path / "real.csv", **settings) == text.encode(encoding)


def test_a_formula_stays_text_and_a_number_stays_a_number(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "+44 20 7946", "-", "A+"]
    pd.DataFrame({"=head": texts, "n": -1.5e-9}).to_csv(tmp_path / "real.csv", index=False)
    (tmp_path / "new.csv").write_bytes(rewritten(tmp_path / "real.csv"))
    new = pd.read_csv(tmp_path / "new.csv")
    assert new["'=head"].tolist() == [*(f"'{text}" for text in texts[:3]), *texts[3:]]
    assert (new["n"] == -1.5e-9).all()

    write_workbook(*read(tmp_path / "real.csv"), tmp_path / "new.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "new.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(t, "s") for t in ["=head", *texts]]


def test_parquet_keeps_its_types(tmp_path):
    real = pa.table(
        {
            "day": pa.array(MOMENTS.date, pa.date32()),
            "zoned": pa.array(BERLIN, pa.timestamp("ms", "Europe/Berlin")),
            "as text": list(MOMENTS.strftime("%d/%m/%Y")),
            "small": pa.array([None, *AMOUNTS[1:].astype(int)], pa.int32()),
            "single": pa.array(AMOUNTS, pa.float32()),
            "flag": pa.array([None, *(AMOUNTS[1:] > 0)]),
        }
    )
    pq.write_table(real, tmp_path / "real.parquet")
    dataset, found = read(tmp_path / "real.parquet")
    write_parquet(dataset.main, found["table"], tmp_path / "new.parquet")
    assert pq.read_table(tmp_path / "new.parquet").equals(real)


@pytest.mark.parametrize(
    ("write", "name"), [(write_workbook, "new.xlsx"), (write_sqlite, "new.db")]
)
def test_other_formats_are_read_as_the_same_table(write, name, tmp_path):
    chosen = ["%d/%m/%Y", "%H:%M", "summer time", "accounts", "codes", "huge", "truths"]
    frame = FRAME[chosen].copy()
    frame.iloc[5::9, 1:] = ""
    frame.to_csv(tmp_path / "real.csv", index=False)
    dataset, found = read(tmp_path / "real.csv")
    write(dataset, found, tmp_path / name)
    again = read(tmp_path / name)[0].main.frame
    pd.testing.assert_frame_equal(again[chosen[:-1]], dataset.main.frame[chosen[:-1]])
    assert again["truths"].cat.codes.equals(dataset.main.frame["truths"].cat.codes)


def test_a_workbook_keeps_its_sheets_name_and_number_formats(tmp_path):
    formats = ["dd/mm/yyyy", "0.0%", '#,##0.00 "€"', "General"]
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Staff 2024")
    sheet.append(["Payroll"])
    sheet.append([])
    sheet.append(["hired", "bonus", "salary", "x"])
    for moment, amount in zip(MOMENTS, AMOUNTS.round(2), strict=True):
        sheet.append([moment.date(), round(amount / 10**4, 3), amount, amount + 1])
        for cell, shown in zip(sheet[sheet.max_row], formats, strict=True):
            cell.number_format = shown
    sheet["D9"] = "n/a"
    book.save(tmp_path / "real.xlsx")
    write_workbook(*read(tmp_path / "real.xlsx"), tmp_path / "new.xlsx")
    real, new = (
        openpyxl.load_workbook(tmp_path / name)["Staff 2024"] for name in ("real.xlsx", "new.xlsx")
    )
    assert [cell.number_format for cell in new[2]] == formats
    assert [cell.value for cell in new[2]] == [cell.value for cell in real[4]]

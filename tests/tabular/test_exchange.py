import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from support import CASES, mixed_table
from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.describe import describe
from synthboard.tabular.exchange import read_like, read_samples, reuse_warnings, write_table
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load

NAMES = [
    *("constant_columns", "dates_plain", "huge_integers", "id_columns", "leading_zero_codes"),
    *("literal_na", "mixed_utc_offsets", "near_unique_text", "nullable_int", "odd_column_names"),
]


def config_of(name):
    return DatasetConfig(path=str(CASES / f"{name}.csv"), target="label")


def assert_same(table, expected):
    assert table.schema == expected.schema
    assert_frame_equal(table.frame, expected.frame, check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("name", NAMES)
def test_a_written_table_reads_back(name, suffix, tmp_path):
    table = load(config_of(name)).dataset.main
    write_table(table, path := tmp_path / f"t.{suffix}")
    assert_same(read_like(path, table), table)
    assert_same(load(DatasetConfig(path=str(path), target="label")).dataset.main, table)


def test_awkward_values_read_back(tmp_path):
    frame = pd.DataFrame(
        {
            "when": ["0800-12-25", "2020-01-01 00:00:00.000001", None],
            "words": ["a\rb", 'c;"d"', "e\nf"],
            "number": [0.1 + 0.2, 1e-320, 1.7e308],
        }
    )
    write_table(table := typed_table(frame), tmp_path / "t.csv")
    assert_same(read_like(tmp_path / "t.csv", table), table)
    with pytest.raises(InputError, match=r"\.csv or \.parquet"):
        write_table(table, tmp_path / "t.xlsx")


def test_a_file_from_another_tool_needs_none_of_the_real_files_dialect(tmp_path):
    real = mixed_table(50)
    dialect = DatasetConfig(
        separator=";",
        decimal="comma",
        encoding="cp1252",
        skip_rows=2,
        date_formats={"day": "%d.%m.%Y"},
    )
    real.frame.iloc[:, ::-1].rename(columns=str.upper).to_csv(tmp_path / "other.csv")
    assert_same(read_like(tmp_path / "other.csv", real, dialect), real)
    text = real.frame.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y", index=False)
    (tmp_path / "same.csv").write_text("Title\n\n" + text)
    assert_same(read_like(tmp_path / "same.csv", real, dialect), real)


def test_modelled_columns_are_required_and_others_optional(tmp_path):
    real = load(config_of("id_columns")).dataset.main
    real.frame.drop(columns="row_id").to_csv(tmp_path / "s.csv", index=False)
    assert_same(read_like(tmp_path / "s.csv", real), real.modelled())
    real.frame.drop(columns="x").to_csv(tmp_path / "s.csv", index=False)
    with pytest.raises(InputError, match=r"s\.csv: Missing columns: 'x'"):
        read_like(tmp_path / "s.csv", real)


@pytest.mark.parametrize(
    ("name", "column"), [("id_columns", "row_id"), ("near_unique_text", "note")]
)
def test_reused_ids_and_text_are_told_with_their_share(name, column, tmp_path):
    real = load(config_of(name)).dataset.main
    for step, expected in [(4, ["25.0%"]), (0, [])]:
        values = [
            v if step and i % step == 0 else f"new {i}" for i, v in enumerate(real.frame[column])
        ]
        real.frame.assign(**{column: values}).to_csv(tmp_path / "s.csv", index=False)
        warnings = reuse_warnings(read_like(tmp_path / "s.csv", real), real)
        assert [word for warning in warnings for word in warning.split() if "%" in word] == expected


def test_samples_without_any_value_are_counted_or_told(tmp_path):
    real = typed_table(pd.DataFrame({"a": [1.5, 2.5, 3.5], "b": [0.5, 0.25, 0.75]}))
    samples = real.frame.reindex([0, 7, 8, 1])
    samples.to_parquet(tmp_path / "s.parquet", index=False)
    (tmp_path / "s.csv").write_text(samples.to_csv(index=False) + "\n\n")
    whole, warnings = read_samples(tmp_path / "s.parquet", real, DatasetConfig())
    assert (len(whole), warnings) == (4, [])
    short, (warning,) = read_samples(tmp_path / "s.csv", real, DatasetConfig())
    assert len(short) == 2
    assert warning.startswith("2 row(s) amid the file are empty")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_description_loads_the_same_table_with_no_guess(name, from_yaml):
    again = load(from_yaml(describe(config_of(name))))
    assert_same(again.dataset.main, load(config_of(name)).dataset.main)
    assert again.notes == []


@pytest.mark.parametrize(
    "name", ["${oc.env:HOME}", "\\${x", "1e3", "no", "null", "a: b #c", "x\ny"]
)
def test_a_description_takes_any_name(name, tmp_path, from_yaml):
    path = tmp_path / "${x}.csv"
    frame = pd.DataFrame({name: [1, 2] * 20, "other": range(40)})
    frame.to_csv(path, index=False)
    config = from_yaml(describe(DatasetConfig(path=str(path), target=name)))
    assert load(config).dataset.main.schema.target == name


@pytest.mark.parametrize("wrap", [lambda table: table, lambda table: {"tables": {"t": table}}])
def test_sdv_metadata(wrap, tmp_path):
    columns = {
        "x": {"sdtype": "numerical"},
        "colour": {"sdtype": "first_name", "pii": True},
        "day": {"sdtype": "datetime", "datetime_format": "%Y%m%d"},
        "label": {"sdtype": "boolean"},
    }
    (path := tmp_path / "m.json").write_text(json.dumps(wrap({"columns": columns})))
    config = config_of("yyyymmdd_int")
    config.metadata, config.columns = str(path), {"x": "categorical"}
    kinds = load(config).dataset.main.schema.columns
    assert list(kinds.values()) == ["categorical", "text", "datetime", "categorical"]
    path.write_text("{}")
    with pytest.raises(InputError, match="Not SDV metadata"):
        load(config)

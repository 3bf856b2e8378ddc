"""Files past a limit are refused, however small they look. The limit is lowered here."""

import bz2
import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from oversized import OVERSIZED

from synthboard.common.errors import InputError
from synthboard.tabular.config import TableConfig
from synthboard.tabular.reading import limits, unpacking
from synthboard.tabular.reading.cells import cells_of
from synthboard.tabular.reading.files import read_file

LIMIT = 2**21
# A pool must outlive all that it has given out.
COUNTING_POOL = pa.proxy_memory_pool(pa.default_memory_pool())


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", LIMIT)


@pytest.fixture
def arrow_memory():
    """Counts what Arrow reserves during the test."""
    usual = pa.default_memory_pool()
    pa.set_memory_pool(COUNTING_POOL)
    yield COUNTING_POOL
    pa.set_memory_pool(usual)


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_small_file_that_holds_too_much_is_refused(name, tmp_path, low_limit):
    OVERSIZED[name](path := tmp_path / name, int(1.2 * LIMIT))
    assert path.stat().st_size < LIMIT / 10
    with pytest.raises(InputError, match=f"{name}: .*the limit of 2 GiB"):
        read_file(path, TableConfig())


@pytest.mark.parametrize(
    "name", [name for name in OVERSIZED if name.endswith(("parquet", "feather"))]
)
def test_arrows_formats_are_read_up_to_the_limit(name, tmp_path, low_limit):
    OVERSIZED[name](path := tmp_path / name, int(0.9 * LIMIT))
    assert len(read_file(path, TableConfig()).frame) >= 60


def test_a_plain_file_past_the_limit_is_refused(load_text, low_limit):
    with pytest.raises(InputError, match="the limit of 2 GiB"):
        load_text(b"a\n" * LIMIT)


def test_a_compressed_file_is_refused_by_its_start(load_text, low_limit, monkeypatch):
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 2**16)
    monkeypatch.setattr(unpacking, "ESTIMATE_AFTER_BYTES", 2**18)
    part = bz2.compress(b"a\n" * 2**15)
    with pytest.raises(InputError, match=r"Judging by its start.*unpack it"):
        load_text(part * 64, "t.csv.bz2")


def test_a_file_too_large_to_keep_while_it_is_measured_comes_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(unpacking, "KEPT_BYTES", 2500)
    contents = np.random.default_rng(0).bytes(9500)
    with gzip.open(path := tmp_path / "t.csv.gz", "wb") as file:
        file.write(contents)
    assert unpacking.file_contents(path) == (contents, ".csv")


@pytest.mark.slow
@pytest.mark.parametrize(("row", "lengths"), [(2, [0, 17, 0]), (150, [0, 40, 0]), (150, [12] * 3)])
def test_a_row_past_its_limit_is_named(row, lengths, load_text):
    rows = ["a,b,c", *(f"{n}.5,short,text" for n in range(200))]
    rows[row - 1] = ",".join("x" * 10**6 * megabytes for megabytes in lengths)
    with pytest.raises(InputError, match=f"Row {row} is longer than the limit of 16 MiB"):
        load_text("\n".join(rows))


@pytest.mark.slow
def test_a_cell_past_its_limit_is_named_and_can_be_dropped(load_text):
    text = '{"n": 1.5, "note": "short"}\n{"n": 2.5, "note": "' + "x" * 17_000_000 + '"}'
    with pytest.raises(InputError, match=r"'note', row 2: 'x+…' is longer than the limit"):
        load_text(text, "t.jsonl")
    assert len(load_text(text, "t.jsonl", drop=["note"]).dataset) == 2


def test_a_long_cell_is_read_among_the_first_rows_as_it_is_below(load_text):
    long = "1" * 200_000 + "x"
    frame = load_text(f"note,n\n{long},1.5\nshort,2.5\n").dataset.main.frame
    assert list(frame["note"]) == [long, "short"]


@pytest.mark.parametrize(
    "dtype", [object, "category", pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))]
)
def test_one_long_text_among_repeating_ones_takes_only_its_own_room(dtype, arrow_memory):
    texts = ["x" * 1_000_000, None, *["short"] * 1000]
    assert cells_of("note", pd.Series(texts, dtype=dtype)).rows().to_pylist() == texts
    assert 10**6 < arrow_memory.max_memory() < 2 * 10**7


def test_a_heading_past_the_limit_is_refused(load_text):
    with pytest.raises(InputError, match="name of column 2 is longer than the limit of 16 MiB"):
        load_text('{"n": 1.5, "' + "x" * 17_000_000 + '": 2.5}', "t.jsonl")

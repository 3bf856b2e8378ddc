"""Opens a file of any supported format as one untyped table."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import TableConfig
from synthboard.tabular.kinds.names import with_clean_names
from synthboard.tabular.reading.decoding import as_utf8
from synthboard.tabular.reading.delimited import read_delimited
from synthboard.tabular.reading.formats.arff import read_arff
from synthboard.tabular.reading.formats.arrow import read_feather, read_parquet
from synthboard.tabular.reading.formats.json_rows import JSON_SUFFIXES, read_json
from synthboard.tabular.reading.formats.statistical import STATISTICAL_FORMATS, read_statistical
from synthboard.tabular.reading.formats.workbook import WORKBOOK_SUFFIXES, read_workbook
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.sqlite import is_sqlite, read_sqlite

MAX_BYTES = 2**31 - 1
CHUNK_BYTES = 2**26
DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, "zstd"),
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Says where an input error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def existing(path: Path) -> Path:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        beside = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
        near = str(unknown_name("file", path.name, beside)).partition(" Did")[2]
        raise InputError(f"No such file: {path}." + (f" Did{near}" if near else " Check the path."))
    return path


def read_file(path: Path, config: TableConfig, likely_encoding: str | None = None) -> RawTable:
    """`likely_encoding` stands in for a guess, but yields to a file that is plainly Unicode."""
    existing(path)
    with naming(path):
        try:
            raw = _read(path, config, likely_encoding)
        except DAMAGE as error:
            raise InputError(f"Can't be read: {error}. Check or save the file again.") from error
        if raw.frame.empty:
            raise InputError("There are no rows of data. Check that it was saved whole.")
        return replace(raw, frame=with_clean_names(raw.frame))


def _read(path: Path, config: TableConfig, likely_encoding: str | None) -> RawTable:
    if is_sqlite(path):
        return _numbered(RawTable(read_sqlite(path, config.sheet)))
    data, suffix = file_contents(path)
    if (data.startswith(b"PAR1") and data.endswith(b"PAR1")) or suffix == ".parquet":
        return _numbered(RawTable(read_parquet(data)))
    if data.startswith(b"ARROW1\0") or suffix == ".feather":
        return _numbered(RawTable(read_feather(data)))
    if suffix in STATISTICAL_FORMATS:
        return _numbered(read_statistical(data, suffix, path, config))
    if suffix in WORKBOOK_SUFFIXES or data.startswith(b"PK\x03\x04"):
        return read_workbook(data, config)
    data, notes = as_utf8(data, config.encoding, likely_encoding)
    if suffix == ".arff":
        raw = _numbered(RawTable(read_arff(data)))
    elif suffix in JSON_SUFFIXES:
        raw = RawTable(read_json(data))
    else:
        raw = read_delimited(data, config)
    return replace(raw, notes=notes + raw.notes)


def file_contents(path: Path) -> tuple[bytes, str]:
    """The file's bytes and suffix, both as they are under any compression."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive, archive.open(name := _only_member(archive)) as file:
            return _limited(file), Path(name).suffix.lower()
    if suffix in DECOMPRESSORS:
        with DECOMPRESSORS[suffix](path) as file:
            return _limited(file), Path(path.stem).suffix.lower()
    _check_size(path.stat().st_size)
    return path.read_bytes(), suffix


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith("__MACOSX")]
    if len(names) != 1:
        raise InputError(f"The archive holds {len(names)} files. Unpack it and name the table's.")
    return names[0]


def _limited(file: Any) -> bytes:
    contents = io.BytesIO()
    while chunk := file.read(CHUNK_BYTES):
        _check_size(contents.tell() + len(chunk))
        contents.write(chunk)
    return contents.getvalue()


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError("It holds more than the limit of 2 GiB. Save a sample of its rows.")


def _numbered(raw: RawTable) -> RawTable:
    """Rows count from 1 in a file that has no lines."""
    raw.frame.index = pd.RangeIndex(1, len(raw.frame) + 1)
    return raw

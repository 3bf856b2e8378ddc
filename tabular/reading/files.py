"""Opens a file of any supported format as one untyped table."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import TableConfig
from synthboard.tabular.kinds.names import with_distinct_names
from synthboard.tabular.reading.decoding import as_utf8
from synthboard.tabular.reading.delimited import read_delimited
from synthboard.tabular.reading.formats.arff import read_arff
from synthboard.tabular.reading.formats.arrow import is_arrow, is_parquet, read_arrow, read_parquet
from synthboard.tabular.reading.formats.json_rows import JSON_SUFFIXES, read_json
from synthboard.tabular.reading.formats.statistical import STATISTICAL_FORMATS, read_statistical
from synthboard.tabular.reading.formats.workbooks.sheets import is_workbook, read_workbook
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.sqlite import is_sqlite, read_sqlite
from synthboard.tabular.reading.unpacking import file_contents

READ_ERRORS = OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException


@contextmanager
def errors_in(place: object) -> Iterator[None]:
    """Puts the place in front of any input error that is raised within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def require_file(path: Path) -> Path:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        siblings = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
        near = str(unknown_name("file", path.name, siblings)).partition(" Did")[2]
        raise InputError(f"No such file: {path}." + (f" Did{near}" if near else " Check the path."))
    return path


def read_file(path: Path, config: TableConfig, likely_encoding: str | None = None) -> RawTable:
    """Reads a file. `likely_encoding` replaces a guess, unless the file is plainly Unicode."""
    require_file(path)
    with errors_in(path):
        try:
            raw = _read(path, config, likely_encoding)
        except READ_ERRORS as error:
            raise InputError(f"Can't be read: {error}. Check or save the file again.") from error
        if raw.frame.empty:
            raise InputError("There are no rows of data. Check that it was saved whole.")
        frame, renamed = with_distinct_names(raw.frame)
        return replace(raw, frame=frame, notes=raw.notes + renamed)


def _read(path: Path, config: TableConfig, likely_encoding: str | None) -> RawTable:
    if is_sqlite(path):
        return _number_rows(RawTable(read_sqlite(path, config.sheet)))
    data, suffix = file_contents(path)
    if is_parquet(data, suffix):
        return _number_rows(RawTable(read_parquet(data)))
    if is_arrow(data, suffix):
        return _number_rows(RawTable(read_arrow(data)))
    if suffix in STATISTICAL_FORMATS:
        return _number_rows(read_statistical(data, suffix, path, config))
    if is_workbook(data, suffix):
        return read_workbook(data, config)
    data, encoding, notes = as_utf8(data, config.encoding, likely_encoding)
    if suffix == ".arff":
        raw = _number_rows(read_arff(data))
    elif suffix in JSON_SUFFIXES:
        raw = RawTable(read_json(data))
    else:
        raw = read_delimited(data, config)
    return replace(raw, notes=notes + raw.notes, encoding=encoding)


def _number_rows(raw: RawTable) -> RawTable:
    """Numbers the rows from 1, for a file that has no lines."""
    raw.frame.index = pd.RangeIndex(1, len(raw.frame) + 1)
    return raw

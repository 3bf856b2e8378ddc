"""Decides which files a release consists of, and writes either all of them or none."""

import gzip
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from synthboard.common.errors import InputError
from synthboard.store.outputs import Outputs
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.writing.delimited import Dialect, delimited_bytes
from synthboard.tabular.writing.originals import OriginalTable
from synthboard.tabular.writing.typed import write_parquet, write_sqlite, write_workbook

SINGLE_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".parquet")
MULTI_TABLE_WRITERS = {".xlsx": write_workbook, ".sqlite": write_sqlite, ".db": write_sqlite}
SUFFIXES = (*SINGLE_TABLE_SUFFIXES, *MULTI_TABLE_WRITERS)
SHEET_SUFFIX = ".sheet.html"


@dataclass(frozen=True)
class Destination:
    # Each file, with the name of its table; None where one file holds them all.
    files: dict[Path, str | None]
    sheet: Path
    originals: Mapping[str, OriginalTable]

    def check(self, force: bool) -> None:
        self._outputs.check(force)

    def write(self, dataset: Dataset, sheet: str) -> list[str]:
        """Overwrites the files, so call `check` first. Returns the columns that held formulas."""
        escaped = []
        with self._outputs.writing(force=True) as scratch:
            for path, name in self.files.items():
                if name is None:
                    MULTI_TABLE_WRITERS[_suffix(path)](dataset, self.originals, scratch[path])
                else:
                    table, original = dataset.tables[name], self.originals[name]
                    escaped += _write_table(table, original, path, scratch[path])
            scratch[self.sheet].write_text(sheet, "utf-8")
        return escaped

    @property
    def _outputs(self) -> Outputs:
        inputs = {path for file in self.originals.values() for path in file.input_files}
        return Outputs([self.sheet, *self.files], inputs, flag="--output")


def plan_destination(
    output: Path, dataset: Dataset, originals: Mapping[str, OriginalTable]
) -> Destination:
    suffix = _suffix(output)
    files: dict[Path, str | None]
    if suffix in MULTI_TABLE_WRITERS:
        files = {output: None}
    elif not dataset.is_related and suffix in SINGLE_TABLE_SUFFIXES:
        files = {output: dataset.root}
    elif not dataset.is_related:
        raise InputError(
            f"Can't write {output}: its name must end in one of {', '.join(SUFFIXES)}."
        )
    elif output.suffix and not output.is_dir():
        raise InputError(
            f"There are {len(dataset.tables)} related tables. Give --output a folder, or a file "
            f"that ends in one of {', '.join(MULTI_TABLE_WRITERS)}."
        )
    else:
        files = {}
        for name, original in originals.items():
            suffix = _suffix(original.path, SINGLE_TABLE_SUFFIXES) or ".csv"
            # Tables' names are users' text, and must not lead out of the folder.
            files[output / (quote(name, safe=" ") + suffix)] = name
    named_output = output if output.name not in ("", "..") else output.resolve()
    return Destination(files, named_output.with_name(named_output.name + SHEET_SUFFIX), originals)


def _suffix(path: Path | None, known: tuple[str, ...] = SUFFIXES) -> str:
    return next((end for end in known if path and path.name.lower().endswith(end)), "")


def _write_table(
    table: TypedTable, original: OriginalTable, path: Path, scratch: Path
) -> list[str]:
    suffix, dialect = _suffix(path), Dialect.of(original)
    if suffix == ".parquet":
        write_parquet(table, original, scratch)
        return []
    if suffix.startswith(".tsv"):
        dialect = replace(dialect, separator="\t")
    elif suffix.startswith(".csv") and not _suffix(original.path).startswith(".csv"):
        dialect = replace(dialect, separator=";" if dialect.separator == ";" else ",")
    data, escaped = delimited_bytes(table, original, dialect)
    scratch.write_bytes(gzip.compress(data, mtime=0) if suffix.endswith(".gz") else data)
    return escaped

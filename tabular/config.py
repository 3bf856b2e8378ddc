"""The settings under `dataset` and `split`. The command line loads it first, so it stays light."""

import re
from dataclasses import dataclass, field
from typing import Any


@dataclass
class TableConfig:
    """Where one table is, how it is written, and what its columns are."""

    path: str | None = None

    # How the file is laid out. What is left unset is detected.
    encoding: str | None = None
    separator: str | None = None
    skip_rows: int | None = None
    # Column names, for a file that has no header.
    names: list[str] = field(default_factory=list)
    # A workbook's sheet, or a table of a SQLite file.
    sheet: str | None = None
    # The rows and columns that the file must have.
    shape: list[int] | None = None

    # `point` or `comma`.
    decimal: str | None = None
    day_first: bool | None = None
    # Column → strptime format.
    date_formats: dict[str, str] = field(default_factory=dict)
    # Further values that mean "missing", in any column.
    missing: list[str] = field(default_factory=list)
    # Column → the values that mean "missing" in it. An empty list says that none does.
    missing_codes: dict[str, Any] = field(default_factory=dict)
    # Column → {as written: as meant}.
    replace: dict[str, dict[Any, Any]] = field(default_factory=dict)

    # Column → its kind. The rest come from the values.
    columns: dict[str, str] = field(default_factory=dict)
    # Column → its categories, from lowest to highest.
    orders: dict[str, list[Any]] = field(default_factory=dict)
    drop: list[str] = field(default_factory=list)
    target: str | None = None
    keys: list[str] = field(default_factory=list)
    sensitive: list[str] = field(default_factory=list)
    key_pairs: list[list[str]] = field(default_factory=list)
    public: dict[str, list[Any]] = field(default_factory=dict)
    constraints: list[dict[str, Any]] = field(default_factory=list)
    # Under `add`, formulas that the rows obey. Under `remove`, found rules that don't count.
    rules: dict[str, list[str]] = field(default_factory=dict)

    primary_key: str | None = None
    # Columns whose combination no two rows share. Unset, a SQLite file's primary key of several.
    unique: list[str] = field(default_factory=list)
    # Column → the table whose primary key it holds. Unset, a SQLite file's own are used.
    foreign_keys: dict[str, str] | None = None


@dataclass
class DownloadConfig:
    """A publisher's file, or zip archive, that holds the dataset's files."""

    url: str = "???"
    # File name, here or in the download → its SHA-256.
    sha256: dict[str, str] = field(default_factory=dict)
    # File name → its name in the download, where that differs.
    published_as: dict[str, str] = field(default_factory=dict)


@dataclass
class DatasetConfig(TableConfig):
    """The settings of one table, or of several. With `tables`, the roles are the root table's."""

    # In place of `path`: a dataset that an installed package holds, or one on OpenML.
    embedded: str | None = None
    openml_id: int | None = None
    # With this, paths are relative to SYNTHBOARD_DATA, and absent files are fetched.
    download: DownloadConfig | None = None
    # SDV's metadata JSON.
    metadata: str | None = None
    max_rows: int | None = None
    # The column that identifies each row's person. `true` looks for one; `false` and `null` don't.
    group_by: str | int | bool | None = True

    # For `split=published`: the publisher's test file, or how many first rows the papers lost.
    published_holdout: str | None = None
    published_skip_rows: int = 0

    tables: dict[str, TableConfig] = field(default_factory=dict)
    root: str | None = None
    drop_orphans: bool = False

    credit: str | None = None
    licence: str | None = None
    source: str | None = None

    @property
    def is_published(self) -> bool:
        return is_published(vars(self))

    @property
    def group_column(self) -> str | None:
        named = self.group_by is not None and not isinstance(self.group_by, bool)
        return str(self.group_by) if named else None


@dataclass
class SplitConfig:
    # Shares of the rows. The rest is for training.
    holdout: float = 0.2
    fresh: float = 0.0
    # The papers' one split, which the seed doesn't change.
    fixed: bool = False
    # Train on only this many of the training rows. The holdout stays as it is.
    train_rows: int | None = None


def is_published(dataset: dict[str, Any]) -> bool:
    """Whether anyone can read the dataset's rows already, so that no label gives anything away."""
    return bool(dataset.get("embedded") or dataset.get("openml_id"))


def escape_interpolation(value: Any) -> Any:
    """Escapes what OmegaConf would interpolate in values. Keys are left alone."""
    if isinstance(value, dict):
        return {key: escape_interpolation(item) for key, item in value.items()}
    if isinstance(value, list):
        return [escape_interpolation(item) for item in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value

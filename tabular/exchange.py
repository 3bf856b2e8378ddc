"""Writes tables for other tools, and reads the tables that come back from them."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.column_format import SEVERAL_ZONES
from synthboard.tabular.config import DatasetConfig, TableConfig
from synthboard.tabular.dataset import TypedTable, plain_frame
from synthboard.tabular.kinds.configured import notation_of
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.kinds.missing_codes import with_missing_code
from synthboard.tabular.kinds.names import with_names_like
from synthboard.tabular.kinds.time_counts import format_time_counts
from synthboard.tabular.reading.cells import as_text, cells_of
from synthboard.tabular.reading.files import errors_in, read_file
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.metadata import with_metadata
from synthboard.tabular.writing.formulas import escape_formulas, unescape_formulas

LAYOUT_SETTINGS = ("encoding", "separator", "skip_rows", "names", "sheet")


def read_like(
    path: str | Path, like: TypedTable, config: DatasetConfig | None = None
) -> TypedTable:
    """Reads a holdout or a synthetic file of any format, and types it like the real table.

    The modelled columns are required. Id and text columns are kept where the file has them.
    """
    return _read(path, like, config or DatasetConfig())[0]


def read_samples(
    path: Path, train: TypedTable, config: DatasetConfig
) -> tuple[TypedTable, list[str]]:
    """Reads another tool's rows, and returns them with warnings about them."""
    table, row_numbers = _read(path, train, config)
    warnings = []
    if skipped := row_numbers[-1] - row_numbers[0] + 1 - len(row_numbers):
        warnings.append(
            f"{skipped:,} row(s) amid the file are empty or repeat the header, and were left out. "
            "If they are samples with every value missing, save it as Parquet, where they count."
        )
    return table, warnings


def _read(path: str | Path, like: TypedTable, config: DatasetConfig) -> tuple[TypedTable, pd.Index]:
    config = with_metadata(config)
    raw = _read_with_real_names(Path(path).expanduser(), like, config)
    present = like.select_columns([*like.schema.modelled().columns, *raw.frame.columns])
    with errors_in(path):
        return conform(raw.frame, present, notation_of(raw, config)), raw.frame.index


def _read_with_real_names(path: Path, like: TypedTable, config: DatasetConfig) -> RawTable:
    """Detects the file's own layout first, and tries the real file's layout settings second."""
    detected = TableConfig(missing_codes=config.missing_codes)
    configured = replace(detected, **{name: getattr(config, name) for name in LAYOUT_SETTINGS})

    def read(layout: TableConfig) -> RawTable:
        raw = with_formulas_restored(read_file(path, layout, config.encoding), like)
        return replace(raw, frame=with_names_like(raw.frame, like.schema.columns))

    if configured != detected:
        for layout in (detected, configured):
            with suppress(InputError):
                raw = read(layout)
                if set(like.schema.modelled().columns) <= set(raw.frame.columns):
                    return raw
    return read(detected)


def with_formulas_restored(raw: RawTable, like: TypedTable | None = None) -> RawTable:
    """Removes the apostrophes that `write_table` adds, unless the real table has them too."""
    if raw.separator is None:
        return raw
    real: list[object] = []
    if like is not None:
        categories = (like.frame[name].cat.categories for name in like.schema.categorical)
        real = [*like.schema.columns, *chain.from_iterable(categories)]
    return replace(raw, frame=unescape_formulas(raw.frame, set(real)))


def reuse_warnings(synthetic: TypedTable, train: TypedTable) -> list[str]:
    """Warns of real ids and free text in a sample. They are not modelled, so none should recur."""
    warnings = []
    for name in train.schema.of_kind("id", "text"):
        if name not in synthetic.frame.columns:
            continue
        if share := _reused_share(synthetic.frame[name], train.frame[name]):
            what = "ids" if train.schema.columns[name] == "id" else "text"
            percent = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
            warnings.append(
                f"Column '{name}' reuses {what} from the training rows in {percent} of its rows. "
                "Remove or replace it before release."
            )
    return warnings


def as_written(table: TypedTable) -> pd.DataFrame:
    """Returns ordinary values, with times, zones and missing codes as the real file has them."""
    return plain_frame(_in_real_formats(table))


def _in_real_formats(table: TypedTable) -> pd.DataFrame:
    frame = table.frame.copy(deep=False)
    for name, written in table.formats.items():
        if name not in table.schema.numeric:
            continue
        if written.counted:
            frame[name] = format_time_counts(frame[name], written)
        if written.writes_code:
            frame[name] = with_missing_code(frame[name], written.missing[0])
        if written.zone not in (None, SEVERAL_ZONES):
            frame[name] = frame[name].dt.tz_convert(written.zone)
    return frame


def write_table(table: TypedTable, path: str | Path, for_people: bool = False) -> list[str]:
    """Writes CSV or Parquet, according to the path's suffix.

    A CSV `for_people` may be opened in a spreadsheet, so its formulas are escaped. Returns the
    columns that had some.
    """
    path, with_formulas = Path(path), list[str]()
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"Can't write {path}: its name must end in .csv or .parquet.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".parquet":
            _in_real_formats(table).to_parquet(path, index=False)
        else:
            frame = _with_iso_dates(table)
            if for_people:
                texts = table.schema.columns.keys() - set(table.schema.numeric)
                frame, with_formulas = escape_formulas(frame, texts)
            frame.to_csv(path, index=False, lineterminator="\r\n")
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from error
    return with_formulas


def _reused_share(synthetic: pd.Series, train: pd.Series) -> float:
    if synthetic.dtype.kind != train.dtype.kind:
        synthetic, train = (as_text(cells_of("", c)).rows().to_pandas() for c in (synthetic, train))
    return float(synthetic.isin(train.dropna()).mean()) if len(synthetic) else 0.0


def _with_iso_dates(table: TypedTable) -> pd.DataFrame:
    """Pads years before 1000, which pandas doesn't, since no reader would take them for dates."""
    frame = _in_real_formats(table)
    for name in table.schema.of_kind("datetime"):
        frame[name] = as_text(cells_of(name, frame[name])).rows().to_pandas()
    return frame

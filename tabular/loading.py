"""Loads the typed tables that a dataset's config describes."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import ONLY_TABLE, Dataset, DatasetSource
from synthboard.tabular.exchange import read_like, with_formulas_restored
from synthboard.tabular.kinds.configured import columns_with_roles, configured_table
from synthboard.tabular.kinds.names import with_clean_names
from synthboard.tabular.people.grouping import grouped, shared_people_problem
from synthboard.tabular.reading.download import fetch_files
from synthboard.tabular.reading.embedded import embedded_frame
from synthboard.tabular.reading.files import errors_in, read_file
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.metadata import with_metadata
from synthboard.tabular.reading.openml import read_openml
from synthboard.tabular.reading.sqlite import is_sqlite
from synthboard.tabular.related.loading import load_related
from synthboard.tabular.splitting import sample_at_most


def load(config: DatasetConfig, from_split: bool = False) -> DatasetSource:
    """Loads the dataset. `max_rows` takes a sample of entities that no seed changes.

    `from_split` says that the file may be one that `synthboard split` wrote.
    """
    config = with_local_paths(with_metadata(config))
    is_related = _is_related(config)
    dataset, notes = _load_tables(config) if is_related else _load_table(config, from_split)
    holdout = None
    if config.published_holdout is not None:
        if dataset.is_related:
            raise InputError("dataset.published_holdout is for single tables. Unset it.")
        holdout = Dataset.of(read_like(config.published_holdout, dataset.main, config))
        if problem := shared_people_problem(dataset.main, holdout.main):
            raise InputError(f"{config.published_holdout}: {problem}")
    if config.max_rows is not None:
        if config.max_rows < 1:
            raise InputError(f"dataset.max_rows={config.max_rows} must be at least 1.")
        rows, dataset = len(dataset), sample_at_most(dataset, config.max_rows)
        if len(dataset) < rows:
            notes.append(f"Using a fixed sample of {len(dataset):,} of {rows:,} rows.")
        holdout = None if holdout is None else sample_at_most(holdout, config.max_rows)
    return DatasetSource(dataset, holdout, notes, config.published_skip_rows)


def load_frame(frame: pd.DataFrame, config: DatasetConfig) -> DatasetSource:
    """Types a user's DataFrame, just as a file would be typed."""
    dataset, notes = _typed_dataset(RawTable(with_clean_names(frame)), config)
    return DatasetSource(dataset, notes=notes)


def with_local_paths(config: DatasetConfig) -> DatasetConfig:
    origins = [config.path, config.embedded, config.openml_id]
    given = sum(origin is not None for origin in origins)
    if given > 1 or not (given or config.tables):
        raise InputError(
            "Set exactly one of dataset.path, dataset.embedded and dataset.openml_id, "
            "or list related tables under dataset.tables."
        )
    if config.download is None or config.path is None:
        return config
    names = [name for name in (config.path, config.published_holdout) if name is not None]
    path, *holdout = map(str, fetch_files(config.download, names))
    return replace(config, path=path, published_holdout=holdout[0] if holdout else None)


def _is_related(config: DatasetConfig) -> bool:
    database = config.path is not None and is_sqlite(Path(config.path).expanduser())
    return bool(config.tables) or (database and config.sheet is None)


def _load_tables(config: DatasetConfig) -> tuple[Dataset, list[str]]:
    dataset, notes = load_related(config)
    if not dataset.is_related:
        _check_group_column(dataset.main.frame, config)
        table, more_notes = grouped(dataset.main, config)
        return Dataset.of(table), notes + more_notes
    if config.group_column is not None:
        raise InputError(
            "dataset.group_by is for single tables. In related tables, set dataset.root to the "
            "table that has a row per person."
        )
    return dataset, notes


def _load_table(config: DatasetConfig, from_split: bool) -> tuple[Dataset, list[str]]:
    if config.path is not None:
        place, raw = config.path, read_file(Path(config.path).expanduser(), config)
        if from_split:
            raw = with_formulas_restored(raw)
    elif config.embedded is not None:
        place, raw = config.embedded, RawTable(embedded_frame(config.embedded, ONLY_TABLE))
    else:
        frame, config = read_openml(config)
        place, raw = f"OpenML dataset {config.openml_id}", RawTable(frame)
    with errors_in(place):
        return _typed_dataset(raw, config)


def _typed_dataset(raw: RawTable, config: DatasetConfig) -> tuple[Dataset, list[str]]:
    if (people := config.group_column) is not None and people not in columns_with_roles(config):
        _check_group_column(raw.frame.drop(columns=config.drop, errors="ignore"), config)
        config = replace(config, columns=config.columns | {people: "id"})
    table, notes = configured_table(raw, config)
    table, more_notes = grouped(table, config)
    if not table.schema.modelled().columns:
        raise InputError(
            "Every column is an id, free text or empty, so there is nothing to model. "
            "Check dataset.separator, or declare kinds under dataset.columns."
        )
    return Dataset.of(replace(table, primary_key=None)), notes + more_notes


def _check_group_column(frame: pd.DataFrame, config: DatasetConfig) -> None:
    if config.group_column is not None and config.group_column not in frame.columns:
        raise unknown_name("dataset.group_by column", config.group_column, frame.columns)

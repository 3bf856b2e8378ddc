"""From a dataset's config to its typed tables."""

from dataclasses import replace
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import ONLY_TABLE, Dataset, Source
from synthboard.tabular.exchange import read_like
from synthboard.tabular.kinds.configured import configured_table
from synthboard.tabular.reading.download import fetched
from synthboard.tabular.reading.embedded import embedded_frame
from synthboard.tabular.reading.files import naming, read_file
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.metadata import with_metadata
from synthboard.tabular.reading.openml import read_openml
from synthboard.tabular.reading.sqlite import is_sqlite
from synthboard.tabular.related.loading import load_related
from synthboard.tabular.splitting import at_most


def load(config: DatasetConfig) -> Source:
    """`max_rows` takes a sample that no seed changes; of related tables, a sample of entities."""
    config = _located(with_metadata(config))
    dataset, notes = load_related(config) if _is_related(config) else _load_table(config)
    holdout = None
    if config.published_holdout is not None:
        if dataset.is_related:
            raise InputError("dataset.published_holdout is for single tables. Unset it.")
        holdout = Dataset.of(read_like(config.published_holdout, dataset.main, config))
    if config.max_rows is not None:
        if config.max_rows < 1:
            raise InputError(f"dataset.max_rows={config.max_rows} must be at least 1.")
        if len(dataset) > config.max_rows:
            notes.append(f"Using a fixed sample of {config.max_rows:,} of {len(dataset):,} rows.")
        dataset = at_most(dataset, config.max_rows)
        holdout = None if holdout is None else at_most(holdout, config.max_rows)
    return Source(dataset, holdout, notes, config.published_skip_rows)


def _located(config: DatasetConfig) -> DatasetConfig:
    """With the paths that a download's files have on this machine."""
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
    path, *holdout = map(str, fetched(config.download, names))
    return replace(config, path=path, published_holdout=holdout[0] if holdout else None)


def _is_related(config: DatasetConfig) -> bool:
    database = config.path is not None and is_sqlite(Path(config.path).expanduser())
    return bool(config.tables) or (database and config.sheet is None)


def _load_table(config: DatasetConfig) -> tuple[Dataset, list[str]]:
    if config.path is not None:
        place, raw = config.path, read_file(Path(config.path).expanduser(), config)
    elif config.embedded is not None:
        place, raw = config.embedded, RawTable(embedded_frame(config.embedded, ONLY_TABLE))
    else:
        frame, config = read_openml(config)
        place, raw = f"OpenML dataset {config.openml_id}", RawTable(frame)
    with naming(place):
        table, notes = configured_table(raw, config)
        if not table.schema.modelled().columns:
            raise InputError(
                "Every column is an id, free text or empty, so there is nothing to model. "
                "Check dataset.separator, or declare kinds under dataset.columns."
            )
    return Dataset.of(replace(table, primary_key=None)), notes

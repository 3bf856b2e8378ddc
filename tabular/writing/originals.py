"""The real tables before typing, which show how their values and their files are written."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from synthboard.tabular.config import DatasetConfig, TableConfig
from synthboard.tabular.dataset import ONLY_TABLE, Dataset
from synthboard.tabular.input_files import input_files
from synthboard.tabular.kinds.configured import notation_of
from synthboard.tabular.kinds.names import with_names_like
from synthboard.tabular.loading import with_local_paths
from synthboard.tabular.reading.files import read_file
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.metadata import with_metadata
from synthboard.tabular.reading.notation import Notation
from synthboard.tabular.related.loading import file_in_folder, inherit_settings, read_table


@dataclass(frozen=True, eq=False)
class OriginalTable:
    """Its frame is empty for a dataset that comes from a package or from OpenML."""

    raw: RawTable
    notation: Notation
    path: Path | None = None

    # Every file of its dataset, such as the metadata and the tables that were left out.
    input_files: tuple[Path, ...] = ()

    @property
    def is_delimited(self) -> bool:
        return self.raw.separator is not None


def originals(config: DatasetConfig, dataset: Dataset) -> dict[str, OriginalTable]:
    config = with_local_paths(with_metadata(config))
    files = tuple(input_files(asdict(config)))
    return {
        name: replace(_original(name, config, dataset), input_files=files)
        for name in dataset.tables
    }


def _original(name: str, config: DatasetConfig, dataset: Dataset) -> OriginalTable:
    own: TableConfig = config
    if name != ONLY_TABLE or config.tables:
        own = inherit_settings(config.tables.get(name, TableConfig()), config, name == dataset.root)
    if (place := own.path or config.path) is None:
        return OriginalTable(RawTable(pd.DataFrame()), Notation())
    path = Path(place).expanduser()
    raw = read_file(path, config) if own is config else read_table(name, own, config)
    if path.is_dir():
        path = file_in_folder(path, name)
    raw = replace(raw, frame=with_names_like(raw.frame, dataset.tables[name].schema.columns))
    return OriginalTable(raw, notation_of(raw, own), path)

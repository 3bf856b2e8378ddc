"""The data side of a grid: each dataset loaded once, with the keys of its splits."""

from dataclasses import asdict, dataclass

from synthboard.common.keys import key_of
from synthboard.config.grid import SweepPoint
from synthboard.generators.sdv.table import check_constraints
from synthboard.planning.identity.dataset import dataset_version, split_key
from synthboard.planning.identity.sample import fitted_rows_key
from synthboard.planning.preparation import dataset_info
from synthboard.store.records import DatasetInfo
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.dataset import DatasetSource, Split
from synthboard.tabular.loading import load
from synthboard.tabular.rules.finding import check_declared_rules
from synthboard.tabular.splitting import split


@dataclass(frozen=True)
class SplitSummary:
    key: str
    info: DatasetInfo
    # For each part that a generator may be fitted on: its rows, and its key untuned and tuned.
    sizes: dict[str, int]
    fitted_keys: dict[tuple[str, bool], str]


class LoadedDataset:
    """A dataset in memory. It makes each split when asked, since a sweep may have many seeds."""

    def __init__(self, source: DatasetSource, config: DatasetConfig, how: SplitConfig) -> None:
        self.source, self.config, self._how = source, config, how
        for table in source.dataset.tables.values():
            check_constraints(table.schema)
            check_declared_rules(table)
        self._version = dataset_version(source, how)
        self._summaries: dict[int, SplitSummary] = {}

    def split(self, seed: int) -> Split:
        return split(self.source, self._how, seed)

    def summary(self, seed: int) -> SplitSummary:
        if seed not in self._summaries:
            divided = self.split(seed)
            parts = {n: p for n, p in vars(divided).items() if p is not None and n != "holdout"}
            self._summaries[seed] = SplitSummary(
                split_key(divided),
                dataset_info(divided, self._version, self.config),
                {name: len(part) for name, part in parts.items()},
                {(n, t): fitted_rows_key(p, t) for n, p in parts.items() for t in (False, True)},
            )
        return self._summaries[seed]


class DatasetLoader:
    """Loads each dataset once, and tells once how it was read."""

    def __init__(self, notices: list[str]) -> None:
        self._notices = notices
        self._sources: dict[str, DatasetSource] = {}
        self._loaded: dict[str, LoadedDataset] = {}

    def source(self, point: SweepPoint, from_split: bool = False) -> DatasetSource:
        if (key := key_of(asdict(point.dataset))) not in self._sources:
            source = self._sources[key] = point.source or load(point.dataset, from_split)
            self._notices += [f"{point.dataset_name}: {note}" for note in source.notes]
        return self._sources[key]

    def dataset(self, point: SweepPoint) -> LoadedDataset:
        config, how = point.dataset, point.settings.split
        if (key := key_of(asdict(config), asdict(how))) not in self._loaded:
            self._loaded[key] = LoadedDataset(self.source(point), config, how)
        return self._loaded[key]

    @property
    def largest_bytes(self) -> int:
        datasets = (source.dataset for source in self._sources.values())
        return 8 * max(sum(table.frame.size for table in d.tables.values()) for d in datasets)

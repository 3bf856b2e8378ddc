"""The data side of a grid: each dataset loaded once, with the keys of its splits."""

from dataclasses import asdict, dataclass

from synthboard.common.keys import key_of
from synthboard.generators.sdv.table import check_constraints
from synthboard.store.records import DatasetInfo
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.dataset import Source, Split
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.splitting import size_warnings, split


@dataclass(frozen=True)
class SplitKeys:
    key: str
    info: DatasetInfo
    # By part: its rows, and a key for what a generator sees of it.
    sizes: dict[str, int]
    for_generator: dict[str, str]
    # The training rows with all their roles, which tuning reads.
    for_tuning: str


class LoadedDataset:
    """Splits are made again when needed rather than kept, since a sweep may have many seeds."""

    def __init__(self, source: Source, config: DatasetConfig, how: SplitConfig) -> None:
        self.source, self.config, self._how = source, config, how
        for table in source.dataset.tables.values():
            check_constraints(table.schema)
        published = source.published_holdout if how.fixed else None
        digests = [dataset_digest(d) for d in (source.dataset, published) if d is not None]
        self.version = key_of(digests, asdict(how))
        self._keys: dict[int, SplitKeys] = {}

    def split(self, seed: int) -> Split:
        return split(self.source, self._how, seed)

    def keys(self, seed: int) -> SplitKeys:
        if seed not in self._keys:
            self._keys[seed] = split_keys(self.split(seed), self.version, self.config)
        return self._keys[seed]


def split_keys(divided: Split, version: str, config: DatasetConfig) -> SplitKeys:
    parts = {name: part for name, part in vars(divided).items() if part is not None}
    digests = {name: dataset_digest(part) for name, part in parts.items()}
    info = DatasetInfo(
        version=version,
        train_rows=len(divided.train),
        holdout_rows=len(parts.get("holdout", ())),
        credit=config.credit or "",
        licence=config.licence or "",
        source=config.source or "",
        warnings=size_warnings(divided),
    )
    fitted = {n: dataset_digest(p.for_generator()) for n, p in parts.items() if n != "holdout"}
    sizes = {name: len(part) for name, part in parts.items()}
    return SplitKeys(key_of(digests), info, sizes, fitted, digests["train"])

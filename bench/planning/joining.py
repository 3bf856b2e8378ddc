"""Finds where in a study the real rows given to `score` belong."""

from dataclasses import dataclass, replace

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.planning.datasets import split_keys
from synthboard.store.folder import Store
from synthboard.store.frames import load_split
from synthboard.store.records import DatasetInfo
from synthboard.store.snapshot import take_snapshot
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Split, Table, plain
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.kinds.conform import conform


@dataclass(frozen=True)
class Place:
    dataset: str
    data: DatasetInfo
    split: Split
    split_key: str


def place_of(store: Store, label: str, config: DatasetConfig, split: Split, seed: int) -> Place:
    """Under a dataset that `run` has made of the same table, or else under `label`."""
    version = _version(split)
    keys = split_keys(split, version, config)
    own = Place(label, keys.info, split, keys.key)
    ran = [
        cell
        for cell in take_snapshot(store).cells
        if cell.generator_version and cell.data.train_rows == len(split.train)
    ]
    one_each = {cell.dataset: cell for cell in sorted(ran, key=lambda cell: cell.seed == seed)}
    for cell in sorted(one_each.values(), key=lambda cell: cell.dataset != label):
        stored = load_split(store, cell)
        if stored.train.is_related or _version(stored) != version:
            continue
        like = stored.train.main.modelled()
        if _rows_key(like, stored.train) == _rows_key(like, split.train):
            return Place(cell.dataset, cell.data, stored, cell.split_key)
        if cell.seed == seed:
            raise InputError(
                f"The study has split {cell.dataset} differently for seed {seed}, which makes for "
                "no fair comparison. Give the seed= that `split` was given, or another --out."
            )
        return replace(own, dataset=cell.dataset, data=cell.data)
    return own


def _version(split: Split) -> str:
    """The same for every division of one table, so that its repeats can be ranked together."""
    train = split.train.main.modelled()
    parts = [split.train, *([split.holdout] if split.holdout else [])]
    # No metric reads these two.
    schema = replace(train.schema, public={}, constraints=())
    return key_of(_rows_key(train, *parts), len(train), schema.to_dict())


def _rows_key(like: Table, *parts: Dataset) -> int:
    """A sum, which doesn't depend on the rows' order."""
    whole = pd.concat([plain(part.main.modelled().frame) for part in parts], ignore_index=True)
    return int(row_hashes(conform(whole, like).frame).sum())

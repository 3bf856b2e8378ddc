"""A dataset is its rows, their kinds and roles, and the way they are divided."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from synthboard.common.keys import key_of
from synthboard.tabular.config import SplitConfig
from synthboard.tabular.dataset import Dataset, DatasetSource, Split, TypedTable, plain_frame
from synthboard.tabular.digest import dataset_digest, row_hashes
from synthboard.tabular.kinds.typed import check_typed
from synthboard.tabular.schema import ROLES, Schema


def dataset_version(source: DatasetSource, how: SplitConfig) -> str:
    """A key for the rows and the way they are split, which is the same for every seed."""
    published = source.published_holdout if how.fixed else None
    digests = [dataset_digest(d) for d in (source.dataset, published) if d is not None]
    return key_of(digests, {name: v for name, v in asdict(how).items() if v is not None})


def split_key(split: Split) -> str:
    return key_of({n: dataset_digest(part) for n, part in vars(split).items() if part is not None})


@dataclass(frozen=True)
class UnorderedSplit:
    """Keys for a split as files can show it: in no order, and without ids or fresh rows."""

    # The training and held-out rows together. It is the version of a dataset given as files.
    table: str
    train: int


def unordered_split(split: Split) -> UnorderedSplit:
    train = split.train.main.modelled()
    parts = [split.train, *([split.holdout] if split.holdout else [])]
    # The rest of a schema may be missing from a file's config, or be inferred from fewer rows.
    schema = Schema(train.schema.columns, **{role: getattr(train.schema, role) for role in ROLES})
    people = filter(None, [split.train.main.schema.group_by])
    table = key_of(_unordered_key(train, parts), len(train), schema.to_dict(), *people)
    return UnorderedSplit(table, _unordered_key(train, [split.train]))


def _unordered_key(like: TypedTable, parts: Sequence[Dataset]) -> int:
    frames = [plain_frame(part.main.modelled().frame) for part in parts]
    return int(row_hashes(check_typed(pd.concat(frames, ignore_index=True), like).frame).sum())

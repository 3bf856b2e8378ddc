"""What a metric is given: the tables of one cell, and the work that its metrics share."""

from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import RLock
from typing import Any, Protocol, Self, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.common.seeds import stream
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.encoding import Encoded, Encoding, encode
from synthboard.tabular.schema import Schema

T = TypeVar("T")
NOT_RELATED = "needs related tables"


class Cache(Protocol):
    """Keeps JSON-like results that depend on real rows alone, for other cells to reuse."""

    def __call__(self, key: str, compute: Callable[[], Any]) -> Any: ...


def no_cache(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


@dataclass(frozen=True, eq=False)
class EncodedTables:
    encoding: Encoding
    train: Encoded
    holdout: Encoded | None
    synthetic: Encoded


@dataclass(frozen=True, eq=False)
class Linked:
    train: Dataset
    synthetic: Dataset
    holdout: Dataset | None = None


@dataclass(frozen=True, eq=False)
class Tables:
    """Typed frames with the modelled columns only. Packaged metrics share them."""

    train: pd.DataFrame
    synthetic: pd.DataFrame
    schema: Schema
    holdout: pd.DataFrame | None = None
    # The dataset's remaining real rows. With train and holdout they are the same for every seed.
    spare: pd.DataFrame | None = None
    seed: int = 0
    threads: int = 1
    # The mechanisms that acted: `outliers` and `similarity` ("medium" or "high"),
    # `early_stopping` and `differential_privacy` (True).
    protection: Mapping[str, Any] = field(default_factory=dict)
    cache: Cache = no_cache
    # The entity (from 0, none skipped) of each row of `train`, `holdout`, `spare` and `synthetic`:
    # in a child table its root row, and in a grouped table its person. Rows of one entity are not
    # independent. A grouped table's samples have an entry only where their values show people.
    entities: Mapping[str, NDArray[np.int64]] = field(default_factory=dict)
    # Whether the entities are the people of one table. Its samples imitate rows, not people.
    grouped: bool = False
    # By side, its id and text columns where it has any, without the keys of related tables.
    set_aside: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    # How many tables of the dataset are scored, which tests must allow for.
    tables_scored: int = 1
    # How the holdout differs from the training rows in any of those tables, if it does.
    related_shift: str | None = None
    # Every table with its keys, for the metrics that measure links.
    linked: Linked | None = None
    metric_id: str = ""
    _results: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    _locks: dict[Hashable, RLock] = field(default_factory=dict, repr=False)

    def for_metric(self, metric_id: str) -> Self:
        """The same tables and shared work, with that metric's own random stream."""
        return replace(self, metric_id=metric_id)

    def copied(self) -> Self:
        """With frames and shared work of its own, so that no change to them reaches a score."""
        sides = ("train", "synthetic", "holdout", "spare", "linked", "set_aside")
        own = {side: deepcopy(getattr(self, side)) for side in sides}
        return replace(self, **own, _results={}, _locks={})

    @cached_property
    def rng(self) -> np.random.Generator:
        return stream(self.seed, "metric", self.metric_id)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Computes once per cell. `compute` must not use `rng`, which belongs to one metric."""
        with self._locks.setdefault(key, RLock()):
            if key not in self._results:
                self._results[key] = compute()
        return cast(T, self._results[key])

    @property
    def encoded(self) -> EncodedTables:
        return self.shared("encoded", self._encode)

    def _encode(self) -> EncodedTables:
        real = [self.train] if self.holdout is None else [self.train, self.holdout]
        encoding, (train, *holdout, synthetic) = encode([*real, self.synthetic], self.schema)
        return EncodedTables(encoding, train, holdout[0] if holdout else None, synthetic)

"""The tables that a metric is given, and the results that the metrics of one cell share."""

from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from threading import RLock
from typing import Any, Self, TypeVar, cast

import numpy as np
import pandas as pd

from synthboard.common.seeds import stream
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.encoding import Encoded, Encoding, Ints, encode
from synthboard.tabular.schema import Schema

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])
NOT_RELATED = "needs related tables"


# Stores JSON-like results that depend on real rows alone, so that other cells reuse them.
Cache = Callable[[str, Callable[[], Any]], Any]


def no_cache(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


def once_per_cell(function: Function) -> Function:
    """Makes the metrics of a cell share the result of `function(tables, *arguments)`."""

    @wraps(function)
    def shared(tables: "Tables", *arguments: Hashable) -> Any:
        return tables.shared((function, arguments), lambda: function(tables, *arguments))

    return cast(Function, shared)


@dataclass(frozen=True, eq=False)
class EncodedTables:
    encoding: Encoding
    train: Encoded
    holdout: Encoded | None
    synthetic: Encoded


@dataclass(frozen=True, eq=False)
class RelatedDatasets:
    train: Dataset
    synthetic: Dataset
    holdout: Dataset | None = None


@dataclass(frozen=True, eq=False)
class Tables:
    """The real and synthetic rows of one cell, which a metric gets as its first argument.

    The frames hold the modelled columns only. A metric of your own gets its own copies.

    Args:
        train: The real rows that the generator was fitted on.
        synthetic: The rows that the generator sampled.
        schema: Each column's kind, and the roles.
        holdout: Real rows that the generator never saw, if there are any.
        spare: The remaining real rows. With train and holdout they are the same for every seed.
        seed: The cell's seed, from which `rng` is derived.
        threads: How many threads the metric may use.
        protection: The protections that acted: `outliers` and `similarity` ("medium" or "high"),
            and `early_stopping` and `differential_privacy` (True).
        cache: Called as `cache(key, compute)`, it shares a JSON-like result between cells. The
            result must depend on real rows alone, and `key` must identify those rows.
        entities: For "train", "holdout", "spare" and "synthetic", each row's entity, numbered from
            0: its root row in a child table, or its person in a grouped table. The samples of a
            grouped table have an entry only if their values tell people apart.
        grouped: Whether the entities are the people of one table, whose samples are flat rows.
        set_aside: For each side, its id and text columns, without the keys of related tables.
        tables_scored: How many of the dataset's tables are scored, which tests must correct for.
        related_shift: How the holdout differs from the training rows in any of those, if it does.
        linked: Every table with its keys, for a metric that is declared `related`.
        metric_id: The id of the running metric, which gives it a random stream of its own.

    >>> import pandas as pd
    >>> train, synthetic = pd.DataFrame({"age": [30, 50]}), pd.DataFrame({"age": [35, 55]})
    >>> tables = Tables(train, synthetic, Schema({"age": "numerical"}))
    >>> float(tables.synthetic["age"].mean() - tables.train["age"].mean())
    5.0
    """

    train: pd.DataFrame
    synthetic: pd.DataFrame
    schema: Schema
    holdout: pd.DataFrame | None = None
    spare: pd.DataFrame | None = None
    seed: int = 0
    threads: int = 1
    protection: Mapping[str, Any] = field(default_factory=dict)
    cache: Cache = no_cache
    entities: Mapping[str, Ints] = field(default_factory=dict)
    grouped: bool = False
    set_aside: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    tables_scored: int = 1
    related_shift: str | None = None
    linked: RelatedDatasets | None = None
    metric_id: str = ""
    _results: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    _locks: dict[Hashable, RLock] = field(default_factory=dict, repr=False)

    def for_metric(self, metric_id: str) -> Self:
        """Returns the same tables and shared results, with that metric's own random stream."""
        return replace(self, metric_id=metric_id)

    def copied(self) -> Self:
        """Returns a deep copy, so that a user's metric can't alter what other metrics read."""
        sides = ("train", "synthetic", "holdout", "spare", "linked", "set_aside")
        own = {side: deepcopy(getattr(self, side)) for side in sides}
        return replace(self, **own, _results={}, _locks={})

    @cached_property
    def rng(self) -> np.random.Generator:
        """This metric's own random generator, derived from the cell's seed."""
        return stream(self.seed, "metric", self.metric_id)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Calls `compute` once per cell. It must not use `rng`, which belongs to one metric."""
        with self._locks.setdefault(key, RLock()):
            if key not in self._results:
                self._results[key] = compute()
        return cast(T, self._results[key])

    @property
    @once_per_cell
    def encoded(self) -> EncodedTables:
        """The same tables as arrays, with codes that are fitted on the training rows."""
        real = [self.train] if self.holdout is None else [self.train, self.holdout]
        encoding, (train, *holdout, synthetic) = encode([*real, self.synthetic], self.schema)
        return EncodedTables(encoding, train, holdout[0] if holdout else None, synthetic)

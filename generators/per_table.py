"""Makes any single-table generator a generator of related tables."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.common.seeds import stream, stream_seed
from synthboard.generators.contract import Generator, checked_output, tell_people
from synthboard.generators.fit_progress import as_current_fit, current_fit
from synthboard.generators.references import resample
from synthboard.generators.unique_keys import with_unique_key
from synthboard.tabular.dataset import Dataset, Relationship, TypedTable, plain_frame
from synthboard.tabular.encoding import Ints
from synthboard.tabular.related.entities import owners
from synthboard.tabular.schema import Kind


class PerTableGenerator:
    """Synthesises each table with its rows' child counts, and assigns children to match.

    A child's values don't depend on its parent's: this is the baseline for models that try.
    """

    def __init__(self, make_generator: Callable[[], Generator]) -> None:
        self._make_generator = make_generator

    def fit_related(self, dataset: Dataset, seed: int) -> None:
        self._dataset = dataset
        self._links = [link for link in dataset.relationships if link.parent in dataset.owned()]
        self._fitted: dict[str, tuple[Generator, TypedTable]] = {}
        for name, people in owners(dataset).items():
            table = self._with_child_counts(name)
            if table.schema.columns and len(table):
                generator = self._make_generator()
                tell_people(generator, people)
                frame, schema = plain_frame(table.frame), deepcopy(table.schema)
                with as_current_fit(current_fit().part(name)):
                    generator.fit(frame, schema, stream_seed(seed, name))
                self._fitted[name] = generator, table
        # A privacy budget for one table's rows says nothing about entities, so none is passed on.
        root = self._fitted.get(dataset.root)
        found = getattr(root and root[0], "details", {})
        self.details = {key: found[key] for key in ("device", "loss") if key in found}

    def sample_related(self, rows: int, seed: int) -> dict[str, pd.DataFrame]:
        frames: dict[str, pd.DataFrame] = {}
        for name in self._dataset.owned():
            rng = stream(seed, name, "keys")
            keys = self._foreign_keys(name, frames, rng)
            size = len(next(iter(keys.values()))) if keys else rows
            frame = self._sample_table(name, size, stream_seed(seed, name))
            if primary_key := self._dataset.tables[name].primary_key:
                frame[primary_key] = np.arange(1, size + 1)
            frames[name] = with_lookup_keys(frame.assign(**keys), self._dataset, name, rng)
        return {n: f[list(self._dataset.tables[n].schema.columns)] for n, f in frames.items()}

    def _with_child_counts(self, name: str) -> TypedTable:
        table = self._dataset.tables[name]
        counts = {}
        for link in self._links:
            if link.parent == name:
                sizes = self._dataset.tables[link.child].frame[link.foreign_key].value_counts()
                found = sizes.reindex(table.frame[table.primary_key], fill_value=0)
                counts[_count_column(link)] = found.to_numpy(np.int64)
        modelled = table.modelled()
        added: dict[str, Kind] = dict.fromkeys(counts, "numerical")
        kinds = modelled.schema.columns | added
        return TypedTable(modelled.frame.assign(**counts), replace(modelled.schema, columns=kinds))

    def _sample_table(self, name: str, size: int, seed: int) -> pd.DataFrame:
        if name not in self._fitted or size == 0:
            return self._with_child_counts(name).frame.iloc[:0].reindex(range(size))
        generator, table = self._fitted[name]
        return checked_output(generator.sample(size, seed), table, size).frame

    def _foreign_keys(
        self, name: str, frames: dict[str, pd.DataFrame], rng: np.random.Generator
    ) -> dict[str, pd.Series]:
        """Draws the keys. The first parent's counts set the table's size."""
        keys: dict[str, pd.Series] = {}
        for link in (link for link in self._links if link.child == name):
            parents = frames[link.parent][self._dataset.tables[link.parent].primary_key]
            pool = parents.repeat(_whole_counts(frames[link.parent][_count_column(link)]))
            real = self._dataset.tables[name].frame[link.foreign_key]
            nulls = round(len(pool) * real.isna().sum() / max(real.count(), 1))
            pool = pd.Series([*pool, *[None] * nulls], dtype="Int64" if nulls else parents.dtype)
            size = len(next(iter(keys.values()), pool))
            if pool.empty:
                pool = parents
            order = np.resize(rng.permutation(len(pool)), size)
            keys[link.foreign_key] = pool.take(order).reset_index(drop=True)
        return keys


def with_lookup_keys(
    frame: pd.DataFrame, dataset: Dataset, name: str, rng: np.random.Generator
) -> pd.DataFrame:
    """Adds the keys to shared lookup tables, drawn from the real ones, and repeats no key."""
    real = dataset.tables[name].frame
    keys = {
        link.foreign_key: resample(real[link.foreign_key], len(frame), rng)
        for link in dataset.relationships
        if link.child == name and link.parent not in dataset.owned()
    }
    return with_unique_key(frame.assign(**keys), dataset, name, rng)


def _count_column(link: Relationship) -> str:
    return f"rows of {link.child} by {link.foreign_key}"


def _whole_counts(counts: pd.Series) -> Ints:
    return np.asarray(counts.astype(float).fillna(0).clip(lower=0).round(), np.int64)

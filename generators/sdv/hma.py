"""SDV's hierarchical model for related tables."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from synthboard.generators.outside.worker.common import seed_torch
from synthboard.generators.per_table import with_lookup_keys
from synthboard.generators.sdv.seeds import seed_model, seed_sampling
from synthboard.generators.sdv.table import SdvTable, real_names_in_errors
from synthboard.tabular.dataset import Dataset, plain_frame
from synthboard.tabular.schema import Schema


@dataclass
class Hma:
    """Lookup tables are shared rather than modelled, so SDV sees the root and its descendants."""

    version: ClassVar[int] = 1
    imports: ClassVar[tuple[str, ...]] = ("sdv.multi_table", "rdt", "copulas")

    def fit_related(self, dataset: Dataset, seed: int) -> None:
        from sdv.metadata import Metadata
        from sdv.multi_table import HMASynthesizer

        self._dataset = dataset
        self._names = {name: f"t{number}" for number, name in enumerate(dataset.owned())}
        self._tables, frames = {}, {}
        for name, neutral in self._names.items():
            schema = self._without_lookup_keys(name)
            frame = plain_frame(dataset.tables[name].frame[list(schema.columns)])
            self._tables[name] = SdvTable(frame, schema, neutral)
            frames[neutral] = self._tables[name].encode(frame)
        seed_torch(seed)
        with real_names_in_errors(self._tables.values(), self._names):
            self._model = HMASynthesizer(Metadata.load_from_dict(self._metadata()), verbose=False)
            tables = self._tables.items()
            if constraints := [c for n, t in tables for c in t.constraints(self._names[n])]:
                self._model.add_constraints(constraints)
            self._model.fit(frames)

    def sample_related(self, rows: int, seed: int) -> dict[str, pd.DataFrame]:
        model, rng = self._model, np.random.default_rng(seed)
        model._numpy_seed = seed
        for _, synthesizer in sorted(model._table_synthesizers.items()):
            seed_sampling(synthesizer, rng)

        def seeded_child(*arguments: Any) -> Any:
            # Each parent gets a new model of its children, and all would start from one seed.
            child = type(model)._recreate_child_synthesizer(model, *arguments)
            seed_model(child, rng)
            return child

        model._recreate_child_synthesizer = seeded_child
        sampled = model.sample(rows, main_table_name=self._names[self._dataset.root])
        frames = {name: t.decode(sampled[self._names[name]]) for name, t in self._tables.items()}
        return {name: with_lookup_keys(f, self._dataset, name, rng) for name, f in frames.items()}

    def _without_lookup_keys(self, name: str) -> Schema:
        table, links = self._dataset.tables[name], self._dataset.relationships
        lookups = {k.foreign_key for k in links if k.child == name and k.parent not in self._names}
        return table.schema.select_columns(table.schema.columns.keys() - lookups)

    def _metadata(self) -> dict[str, Any]:
        tables = {self._names[name]: table.metadata for name, table in self._tables.items()}
        for name, table in self._tables.items():
            if (key := self._dataset.tables[name].primary_key) in table.names:
                tables[self._names[name]]["primary_key"] = table.names[str(key)]
        relationships = [
            {
                "parent_table_name": self._names[link.parent],
                "parent_primary_key": tables[self._names[link.parent]]["primary_key"],
                "child_table_name": self._names[link.child],
                "child_foreign_key": self._tables[link.child].names[link.foreign_key],
            }
            for link in self._dataset.relationships
            if link.parent in self._names
        ]
        return {"tables": tables, "relationships": relationships}

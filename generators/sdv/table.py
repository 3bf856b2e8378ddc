"""A table in the form that SDV handles without surprises, and back.

SDV guesses from column names, rejects some dtypes and rounds large numbers. So it gets neutral
names, explicit metadata, text codes for categories, and numbers of ordinary size.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.generators.columns.number_scale import NumberScale
from synthboard.tabular.schema import Schema

CONSTRAINTS = ("FixedCombinations", "FixedIncrements", "Inequality", "OneHotEncoding", "Range")


class SdvTable:
    def __init__(self, data: pd.DataFrame, schema: Schema) -> None:
        self._schema = schema
        self.names = {name: f"c{number}" for number, name in enumerate(schema.columns)}
        # SDV can't fit a column without any value.
        self._empty = {name: data[name].iloc[:0] for name in data if data[name].isna().all()}
        self._empty = {n: c for n, c in self._empty.items() if schema.columns[n] != "id"}
        self._categories = {name: pd.factorize(data[name])[1] for name in schema.categorical}
        self._scales = {name: NumberScale.of(data[name]) for name in schema.numeric}
        self._share_one_time_unit()

    @property
    def metadata(self) -> dict[str, Any]:
        sdtypes = {"datetime": "numerical"}
        return {
            "columns": {
                self.names[name]: {"sdtype": sdtypes.get(kind, kind)}
                for name, kind in self._schema.columns.items()
                if name not in self._empty
            }
        }

    def encode(self, data: pd.DataFrame) -> pd.DataFrame:
        kept = [name for name in self._schema.columns if name not in self._empty]
        return pd.DataFrame({self.names[name]: self._encoded(data[name]) for name in kept})

    def decode(self, sampled: pd.DataFrame) -> pd.DataFrame:
        sampled = sampled.reset_index(drop=True)
        return pd.DataFrame({name: self._decoded(name, sampled) for name in self._schema.columns})

    def constraints(self, table_name: str) -> list[Any]:
        from sdv import cag

        return [
            getattr(cag, spec["type"])(table_name=table_name, **self._arguments(spec))
            for spec in self._schema.constraints
        ]

    def _encoded(self, column: pd.Series) -> Any:
        name = str(column.name)
        if name in self._categories:
            labels = np.array([*map(str, range(len(self._categories[name]))), np.nan], object)
            return labels[self._categories[name].get_indexer(column)]
        if name not in self._scales:
            return column
        values = self._scales[name].encode(column)
        whole = self._scales[name].is_whole and not column.hasnans
        return values.astype(np.int64) if whole else values

    def _decoded(self, name: str, sampled: pd.DataFrame) -> pd.Series:
        if name in self._empty:
            return self._empty[name].reindex(sampled.index)
        column = sampled[self.names[name]]
        if name in self._categories:
            codes = pd.to_numeric(column).fillna(-1).to_numpy(np.intp)
            values = pd.Series(self._categories[name], dtype=object if -1 in codes else None)
            return values.reindex(codes).reset_index(drop=True)
        if name in self._scales:
            return self._scales[name].decode(column.to_numpy(np.float64, na_value=np.nan))
        return column

    def _arguments(self, spec: Mapping[str, Any]) -> dict[str, Any]:
        arguments = {key: value for key, value in spec.items() if key != "type"}
        for key, value in arguments.items():
            if key.endswith("column_name"):
                arguments[key] = self.names[value]
            elif key == "column_names":
                arguments[key] = [self.names[name] for name in value]
        return arguments

    def _share_one_time_unit(self) -> None:
        """A constraint compares encoded values, so the columns it names must be on one scale."""
        named = {name for spec in self._schema.constraints for name in constrained_columns(spec)}
        times = [name for name in self._schema.of_kind("datetime") if name in named]
        unit = min((self._scales[name].unit for name in times), default=1)
        for name in named & self._scales.keys():
            scale = self._scales[name]
            self._scales[name] = replace(scale, origin=0, unit=unit if name in times else 1)


def constrained_columns(spec: Mapping[str, Any]) -> list[str]:
    single = [value for key, value in spec.items() if key.endswith("column_name")]
    return [*single, *spec.get("column_names", [])]


def check_constraints(schema: Schema) -> None:
    """Catches what can be caught without importing SDV."""
    for spec in schema.constraints:
        if "type" not in spec:
            raise InputError(f"Each constraint needs a `type`: one of {', '.join(CONSTRAINTS)}.")
        if spec["type"] not in CONSTRAINTS:
            raise unknown_name("constraint", spec["type"], CONSTRAINTS)
        for name in constrained_columns(spec):
            if name not in schema.modelled().columns:
                raise unknown_name(f"{spec['type']} column", name, schema.modelled().columns)

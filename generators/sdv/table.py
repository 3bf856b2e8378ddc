"""Converts a table to the form that SDV handles without surprises, and back.

SDV guesses from column names, rejects some dtypes and rounds large numbers. So it gets neutral
names, explicit metadata, text codes for categories, and numbers of ordinary size.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError, ShareableError, unknown_name
from synthboard.generators.columns.levels import order_of
from synthboard.generators.columns.number_scale import NumberScale
from synthboard.tabular.kinds.names import listed
from synthboard.tabular.schema import Schema, constrained_columns

CONSTRAINTS = ("FixedCombinations", "FixedIncrements", "Inequality", "OneHotEncoding", "Range")


class SdvTable:
    def __init__(self, data: pd.DataFrame, schema: Schema, prefix: str = "") -> None:
        self._schema = schema
        self.names = {name: f"{prefix}c{number}" for number, name in enumerate(schema.columns)}
        # SDV can't fit a column without any value.
        empty = (name for name in data if data[name].isna().all())
        self._empty = {name: data[name].iloc[:0] for name in empty if schema.columns[name] != "id"}
        self._sdtypes = {name: self._sdtype(data[name]) for name in schema.columns}
        self._categories = {
            name: pd.Index(order_of(data[name], schema) or pd.factorize(data[name])[1])
            for name, sdtype in self._sdtypes.items()
            if sdtype in ("categorical", "ordinal")
        }
        self._scales = {
            name: NumberScale.of(_as_numbers(data[name]))
            for name, sdtype in self._sdtypes.items()
            if sdtype == "numerical"
        }
        self._share_one_time_unit()

    @property
    def metadata(self) -> dict[str, Any]:
        kept = {name: sdtype for name, sdtype in self._sdtypes.items() if name not in self._empty}
        return {"columns": {self.names[name]: {"sdtype": sdtype} for name, sdtype in kept.items()}}

    @property
    def constrained(self) -> list[str]:
        names = (name for spec in self._schema.constraints for name in constrained_columns(spec))
        return list(dict.fromkeys(names))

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

    def _sdtype(self, column: pd.Series) -> str:
        kind = self._schema.columns[str(column.name)]
        if kind != "categorical":
            return "numerical" if kind == "datetime" else kind
        # Every other constraint computes with its columns' values.
        computed = any(
            spec["type"] != "FixedCombinations" and column.name in constrained_columns(spec)
            for spec in self._schema.constraints
        )
        if computed and pd.api.types.infer_dtype(column) != "string":
            return "numerical"
        return "ordinal" if order_of(column, self._schema) else "categorical"

    def _encoded(self, column: pd.Series) -> Any:
        name = str(column.name)
        if name in self._categories:
            count = len(self._categories[name])
            # SDV orders an ordinal column by sorting it, so its codes have one width.
            width = len(str(count)) if self._sdtypes[name] == "ordinal" else 0
            labels = np.array([*(str(code).zfill(width) for code in range(count)), np.nan], object)
            return labels[self._categories[name].get_indexer(column)]
        if name not in self._scales:
            return column
        values = self._scales[name].encode(_as_numbers(column))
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
        """Puts constrained columns on one scale, since a constraint compares encoded values."""
        named = set(self.constrained)
        times = [name for name in self._schema.of_kind("datetime") if name in named]
        unit = min((self._scales[name].unit for name in times), default=1)
        for name in named & self._scales.keys():
            scale = self._scales[name]
            self._scales[name] = replace(scale, origin=0, unit=unit if name in times else 1)


def _as_numbers(column: pd.Series) -> pd.Series:
    """Converts boolean categories, and numeric ones that are objects because some are missing."""
    if column.dtype.kind not in "bO":
        return column
    return column.astype(np.float64).convert_dtypes()


@contextmanager
def real_names_in_errors(
    tables: Collection[SdvTable], table_names: Mapping[str, str] | None = None
) -> Iterator[None]:
    """Makes SDV's errors name the user's columns and tables, and not the neutral names."""
    from sdv.cag._errors import ConstraintNotMetError

    namings = [*(table.names for table in tables), table_names or {}]
    real = {neutral: name for names in namings for name, neutral in names.items()}

    def renamed(text: object) -> str:
        return re.sub(r"(?<![a-z\d])(t\d+)?(c\d+)?\b", lambda m: real.get(m[0], m[0]), str(text))

    try:
        yield
    except ConstraintNotMetError as error:
        named = [name for table in tables for name in table.constrained]
        raise ShareableError(
            f"The training rows don't meet a constraint on {listed(named)}, or SDV can't apply it "
            "to columns of their kinds. Check dataset.constraints.",
            renamed(error),
        ) from error
    except Exception as error:
        error.args = tuple(renamed(part) if isinstance(part, str) else part for part in error.args)
        raise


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

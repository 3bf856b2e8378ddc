"""Scores plain frames, for the tests of metrics."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.metrics.registry import request
from synthboard.metrics.tables import Tables
from synthboard.tabular.schema import Schema


class Kept(dict):
    """A cache that, like the store's, keeps JSON."""

    def __call__(self, key, compute):
        if key not in self:
            self[key] = json.dumps(compute(), sort_keys=True, allow_nan=False)
        return json.loads(self[key])


def tables_of(train, synthetic, holdout=None, spare=None, target=None, kinds=None, **settings):
    """From frames or dicts of columns. Unless `kinds` says so, a column's dtype gives its kind."""
    frames = [None if f is None else pd.DataFrame(f) for f in (train, synthetic, holdout, spare)]
    by_dtype = {"i": "numerical", "f": "numerical", "M": "datetime"}
    found = {
        name: by_dtype.get(dtype.kind, "categorical") for name, dtype in frames[0].dtypes.items()
    }
    schema = Schema(found | (kinds or {}), target)
    train, synthetic, holdout, spare = (None if f is None else typed(f, schema) for f in frames)
    return Tables(train, synthetic, schema, holdout, spare, **settings)


def typed(frame, schema):
    """Unlike reading, this accepts a column with no value at all."""
    frame = frame.reset_index(drop=True)
    columns = {}
    for name, kind in schema.columns.items():
        column = frame[name]
        if kind == "categorical":
            column = column.astype(object).astype("category")
        elif kind == "datetime":
            column = pd.to_datetime(column).dt.as_unit("us")
        elif column.dtype == object:
            column = column.astype(float)
        columns[name] = column
    return pd.DataFrame(columns)


def measured(metric_id, tables, **options):
    """The metric's own result. Whatever it raises reaches the test."""
    asked = request(metric_id, options)
    return asked.metric(tables.for_metric(metric_id), **asked.options)


def with_roles(tables, **roles):
    return replace(tables, schema=replace(tables.schema, **roles))


def shuffled_by_column(frame, seed=0):
    """Every column keeps its values and loses its links to the others."""
    rng = np.random.default_rng(seed)
    columns = {name: frame[name].iloc[rng.permutation(len(frame))] for name in frame}
    return pd.DataFrame({name: column.reset_index(drop=True) for name, column in columns.items()})

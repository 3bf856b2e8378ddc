"""A study reuses a score until its metric's version rises, so results may change only with it.

After raising a version or adding a metric, record its results by running this file:

    PYTHONPATH=tests python tests/metrics/test_versions.py
"""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from measuring import shuffled_by_column, tables_of, with_roles

from synthboard.metrics.registry import packaged_metrics, request
from synthboard.metrics.scoring import measure
from synthboard.metrics.tables import RelatedDatasets
from synthboard.tabular.dataset import Dataset, Relationship, TypedTable
from synthboard.tabular.schema import Schema

pytestmark = pytest.mark.slow

RECORD = Path(__file__).with_name("versions.json")


def rows(count, seed):
    # The legacy generator's streams are frozen, so a new NumPy gives the same rows.
    rng = np.random.RandomState(seed)
    x, noise = rng.normal(50, 10, count), rng.normal(0, 5, (3, count))
    return pd.DataFrame(
        {
            "x": x.round(2),
            "above": (x + abs(noise[0])).round(2),
            "gappy": np.where(rng.rand(count) < 0.15, np.nan, (x / 2 + noise[1]).round()),
            "band": (x // 12).astype(str),
            "colour": rng.choice(["red", "green", "blue"], count),
            "label": np.where(x + noise[2] > 52, "yes", "no"),
        }
    )


def linked(frame):
    """The same rows as children of the first hundred, each under one with a similar `x`."""
    keys = np.arange(len(frame))
    parents = frame[:100][["x"]].sort_values("x", ignore_index=True).assign(id=keys[:100])
    children = frame[["above"]].assign(id=keys, parent=parents["x"].searchsorted(frame["x"]))
    tables = {
        name: TypedTable(f, Schema(dict.fromkeys(f, "id") | {f.columns[0]: "numerical"}), "id")
        for name, f in (("parents", parents), ("children", children))
    }
    return Dataset(tables, (Relationship("parents", "children", "parent"),), "parents")


@cache
def cells():
    """A sample that leaks a little, a poor one, and one with a column of real values."""
    train, fresh, holdout = rows(400, 0), rows(400, 1), rows(200, 2)
    poor = pd.concat([fresh[:200], shuffled_by_column(fresh[200:])])
    samples = [
        (pd.concat([train[:12], fresh[12:]]), "label"),
        (poor.assign(x=poor["x"] * 1.1, colour=poor["colour"].replace("red", "pink")), "label"),
        (pd.concat([train[:150], fresh[150:].assign(x=train["x"][150:])]), "above"),
    ]
    roles = {"keys": ("band",), "sensitive": ("colour",), "key_pairs": (("x", "gappy"),)}
    return [
        replace(
            with_roles(tables_of(train, sample, holdout, target=target), **roles),
            linked=RelatedDatasets(*map(linked, (train, sample.reset_index(drop=True), holdout))),
        )
        for sample, target in samples
    ]


def results(metric_id):
    with np.errstate(all="ignore"):
        scores = [measure(tables, request(metric_id))[0] for tables in cells()]
    assert "ok" in {score.status for score in scores}, "these cells don't exercise the metric"
    numbers = [number for score in scores for number in (score.value, score.score)]
    return [float(f"{number:.6g}") for number in numbers if number is not None]


@pytest.mark.parametrize("metric_id", packaged_metrics())
def test_results_change_only_with_the_version(metric_id):
    version, recorded = json.loads(RECORD.read_text()).get(metric_id, (None, None))
    assert packaged_metrics()[metric_id].version == version, __doc__
    # Loose enough for another processor's rounding in a fitted model.
    expected = pytest.approx(recorded, rel=1e-3, abs=1e-5)
    assert results(metric_id) == expected, "its results have changed: raise its version"


if __name__ == "__main__":
    old = json.loads(RECORD.read_text())
    # Results stay as recorded unless the version has risen, so this can't hide a change.
    new = {
        name: old[name]
        if name in old and old[name][0] >= metric.version
        else [metric.version, results(name)]
        for name, metric in packaged_metrics().items()
    }
    lines = [f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in new.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")

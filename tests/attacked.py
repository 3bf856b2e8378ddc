"""Cells for the tests of whole-row metrics: building them, scoring them, and a plain Gower."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from support import data_file, mixed_table
from synthboard.config.composer import Composer
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset, tables_of
from synthboard.metrics.tools.shift import holdout_shift
from synthboard.metrics.verdict import verdict_of
from synthboard.tabular.dataset import Dataset, Split, plain_frame
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load

RISKS = [
    *("copy_risk", "near_copy_risk", "dcr_share", "membership_inference"),
    *("attribute_inference", "cap_risk"),
]


def table_of(**columns):
    frame = pd.DataFrame(columns)
    kinds = {"O": "categorical", "b": "categorical", "M": "datetime"}
    return typed_table(frame, {c: kinds.get(frame[c].dtype.kind, "numerical") for c in frame})


def with_roles(table, **roles):
    return replace(table, schema=replace(table.schema, **roles))


def scored(train, synthetic, holdout, *ids, **settings):
    """By id, each metric's score and details."""
    split = Split(Dataset.of(train), None if holdout is None else Dataset.of(holdout))
    return score_dataset(split, Dataset.of(synthetic), [request(id) for id in ids], **settings)


def measured(id, train, synthetic, holdout=None, **settings):
    score, details = scored(train, synthetic, holdout, id, **settings)[id]
    assert score.status == "ok", score.note
    return score, details


def value_of(id, train, synthetic, holdout=None):
    return measured(id, train, synthetic, holdout)[0].value


def verdict(train, synthetic, holdout):
    return verdict_of({"exposure": scored(train, synthetic, holdout, "exposure")["exposure"][0]})


def dealt(table, sizes, seed=0):
    """Disjoint random parts of these sizes."""
    order = np.random.default_rng(seed).permutation(len(table))
    return [table.take(rows) for rows in np.split(order, np.cumsum(sizes))[:-1]]


def pasted(base, source, share):
    """`base`, with that share of its rows replaced by rows of `source`."""
    count = round(share * len(base))
    return conform(
        pd.concat([plain_frame(source.frame[:count]), plain_frame(base.frame[count:])]), base
    )


def jittered(table, seed=0):
    """Numbers moved by 1% of their standard deviation."""
    frame, rng = plain_frame(table.frame), np.random.default_rng(seed)
    for name in table.schema.of_kind("numerical"):
        frame[name] = frame[name] + rng.normal(0, 0.01 * frame[name].std(), len(frame))
    return conform(frame, table)


def awkward_pair(seed, rows=80):
    """Training rows, and synthetic ones with copies, near copies, outliers and new categories."""
    train = mixed_table(rows, seed)
    frame = plain_frame(pasted(mixed_table(rows, seed + 100), train, 0.4).frame)
    frame.loc[8:15, "x"] *= 1.005
    frame.loc[16:23, "x"] *= 1.02
    frame.loc[24:26, "constant"] = 8
    frame.loc[40:45, "colour"] = "unseen"
    frame.loc[46:48, "x"] = [1e9, -500, np.nan]
    return train, conform(frame, train)


@cache
def catalogue(name):
    """A packaged dataset's modelled columns. Skips the test where its files are absent."""
    config = Composer().compose([f"dataset={name}"]).settings.dataset
    if config.download:
        data_file(name)
    return load(config).dataset.main.modelled()


def white_wine():
    """A table of which a fifth of the rows repeat another."""
    frame = pd.read_csv(data_file("wine_quality/winequality-white.csv"), sep=";")
    table = typed_table(frame, dict.fromkeys(frame, "numerical"))
    return with_roles(table, keys=("alcohol", "pH"), sensitive=("quality",))


def gower(asking, searched, train):
    """All distances between two tables, straight from the definition."""
    total = np.zeros((len(asking), len(searched)))
    for name, kind in train.schema.columns.items():
        a, b, real = (table.frame[name] for table in (asking, searched, train))
        a_missing, b_missing = a.isna().to_numpy()[:, None], b.isna().to_numpy()
        if kind == "categorical" or real.nunique() < 2:
            gaps = a.astype(object).to_numpy(na_value="")[:, None] != b.astype(object).to_numpy(
                na_value=""
            )
        else:
            a, b = (((c - real.min()) / (real.max() - real.min())).astype(float) for c in (a, b))
            gaps = np.minimum(np.abs(a.to_numpy()[:, None] - b.to_numpy()), 1)
        total += np.where(a_missing | b_missing, a_missing != b_missing, gaps)
    return (total / len(train.schema.columns)).round(12)


def closest_shares(distances):
    """Per asking row, 1 split evenly between the searched rows at its least distance."""
    tied = distances == distances.min(axis=1, keepdims=True)
    return tied / tied.sum(axis=1, keepdims=True)


def for_sdmetrics(table):
    """A frame and metadata as SDMetrics takes them."""
    frame = plain_frame(table.frame)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("Int64"), float))
    frame = frame.astype(dict.fromkeys(table.schema.of_kind("datetime"), "datetime64[ns]"))
    return frame, {"columns": {c: {"sdtype": kind} for c, kind in table.schema.columns.items()}}


def fresh_trials(table, sizes, trials):
    """Scores fresh real samples. Gives the share that leak, and a summary by attack."""
    leaks, risks = [], []
    for seed in range(trials):
        results = scored(*dealt(table, sizes, seed), "leak", *RISKS, seed=seed)
        leaks.append(results.pop("leak")[0].value)
        risks += [details for _, details in results.values()]
    risks = pd.concat(risks)
    risks["covers"] = (risks["low"] <= 0) & (risks["high"] >= 0)
    summary = risks.groupby("attack").agg(
        mean=("risk", "mean"), error=("risk", "sem"), coverage=("covers", "mean")
    )
    return np.mean(leaks), summary


def shift_of(split, seed=0):
    """How a split's holdout differs from its training rows, or None."""
    return holdout_shift(tables_of(split, split.train, seed=seed))

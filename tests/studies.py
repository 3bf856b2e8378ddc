"""Studies made by hand through the store, for the tests of tables and reports."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from hydra import compose, initialize_config_module
from omegaconf import OmegaConf

from synthboard.common.keys import key_of
from synthboard.common.labels import Label
from synthboard.leaderboard.board import Board
from synthboard.metrics.registry import request
from synthboard.metrics.score import NO_HOLDOUT, Score
from synthboard.metrics.verdict import LEVEL_BY_VALUE
from synthboard.store.files import write_record
from synthboard.store.folder import Store
from synthboard.store.frames import save_dataset, save_split
from synthboard.store.records import Cell, CellConfig, DatasetInfo, Generation, ScoreOrigin
from synthboard.store.snapshot import Snapshot
from synthboard.tabular.dataset import Dataset, Split
from synthboard.weighting.scheme import Weighting

REFERENCES = ("copy", "independent")
ODD_NAMES = [
    *("a_b 50% & #1", "<b>x</b> | *y* _z_", "Café Łódź ñ ß", "[x](y) --y `z`", "表 ε=1"),
    *("\\input{z} $x^2$ ~", "</script><img src=x>", '_"it\'s" &amp;'),
]


@cache
def scheme(name="balanced", *overrides):
    with initialize_config_module("synthboard.conf", version_base=None):
        config = compose(overrides=[f"+weighting={name}", *overrides])
    return Weighting.from_config(Label.parse(name), OmegaConf.to_container(config.weighting))


def scores_of(fidelity=0.9, utility=0.8, privacy=1.0, leak=0, verdict=None, **others):
    """Every metric of a pillar gets the pillar's score. `others` replace or add metrics.

    The `verdict` on exposure is "none" or, with a leak, "serious", unless it is given.
    """
    levels = {"fidelity": fidelity, "utility": utility, "privacy": privacy}
    scores = {
        name: Score(pillar, "ok", level, level)
        for pillar, level in levels.items()
        for name in scheme().metrics[pillar]
    }
    verdict = verdict or ("serious" if leak else "none")
    value = LEVEL_BY_VALUE.index(verdict) if verdict in LEVEL_BY_VALUE else None
    status = "not_applicable" if value is None else "ok"
    scores["leak"] = Score("privacy", "ok", leak, 1 - leak, "", False)
    scores["exposure"] = Score("privacy", status, value, None, f"Why it is {verdict}.", False)
    return scores | others


def without(scores, *metric_ids):
    return {name: score for name, score in scores.items() if name not in metric_ids}


def config_of(settings):
    """From the keys as conf/config.yaml has them."""
    others = {key: value for key, value in settings.items() if key != "tune"}
    return CellConfig(**others, tune_trials=settings.get("tune", {}).get("trials", 0))


def cell(generator="a", dataset="d", seed=0, scores=None, **fields):
    made = fields.get("status", "ok") == "ok"
    defaults = {
        "reference": generator in REFERENCES,
        "data": DatasetInfo("1", train_rows=800, holdout_rows=200),
        "generator_version": "1",
        "split_key": f"split {seed}",
        "sample_key": "samples",
        "generation": Generation(800, 1.0 + len(generator), 0.1, 200.0) if made else None,
        "scores": (scores or scores_of()) if made else {},
    }
    fields["config"] = config_of(fields.get("config", {}))
    return Cell(Label.parse(dataset), Label.parse(generator), seed, **(defaults | fields))


def board_of(cells, weighting="balanced", folder="unwritten", overrides=()):
    return Board(Snapshot(Store(Path(folder)), list(cells), []), scheme(weighting, *overrides))


def grid(generators, datasets=("d",), seeds=3):
    """Each generator has its own level in each pillar, with a little noise from cell to cell."""
    rng = np.random.default_rng(0)
    cells = []
    for generator in generators:
        level = rng.uniform(0.55, 0.95, 3)
        for dataset in datasets:
            for seed in range(seeds):
                pillars = np.clip(level + rng.normal(0, 0.015, 3), 0, 1).tolist()
                copies = generator == "copy"
                scores = scores_of(1, 1, 0, leak=1) if copies else scores_of(*pillars)
                cells.append(cell(generator, dataset, seed, scores))
    return cells


UNMEASURED = dict.fromkeys(
    ["prediction", "leak", "exposure", *scheme().metrics["privacy"]],
    Score("privacy", "not_applicable", note=NO_HOLDOUT),
)
SMALL_STUDIES = {
    "empty": [],
    "only references": grid(REFERENCES),
    "only failures": [cell("a", status="timeout"), cell("b", status="failed", error="no")],
    "one cell": [cell()],
    "nothing in common": [cell("a", "x"), cell("b", "y")],
    "unequal": grid("ab", "xy") + grid("a", "z", seeds=1),
    "all equal": [cell(name, dataset) for name in "abc" for dataset in "xy"],
    "made elsewhere, with no holdout": [
        cell(
            name,
            "d",
            0,
            scores_of() | UNMEASURED,
            data=DatasetInfo("1", 9, 0),
            generation=Generation(9),
        )
        for name in "ab"
    ],
}


def stored_cells(folder, dataset, split, samples, metric_ids, seed=0, **generation):
    """Really scores each entrant's samples, a dataset by name, and stores all as a run would."""
    from synthboard.metrics.scoring import score_dataset

    store = Store.at(folder)
    store.create()
    split_key = key_of(dataset, seed)
    save_split(store, split_key, split)
    data = DatasetInfo("1", len(split.train), len(split.holdout or ()))
    cells = []
    for name, synthetic in samples.items():
        sample_key = key_of(split_key, name)
        save_dataset(store.samples_folder(sample_key), synthetic)
        scored = score_dataset(split, synthetic, [request(each) for each in metric_ids], seed)
        origins = {each: ScoreOrigin(key_of(sample_key, each), {}, "1", 0) for each in scored}
        for each, (_, details) in scored.items():
            saved = {"details": None if details is None else details.to_dict("list")}
            write_record(store.score_path(origins[each].key), saved)
        fields = {
            "data": data,
            "split_key": split_key,
            "sample_key": sample_key,
            "origins": origins,
        }
        made = Generation(len(synthetic), 0.1 * len(name), **generation)
        scores = scores_of() | {each: score for each, (score, _) in scored.items()}
        cells.append(cell(name, dataset, seed, scores, generation=made, **fields))
    return cells


def split_of(table, seed=0):
    rows = np.random.default_rng(seed).permutation(len(table))
    train, holdout = np.split(rows, [int(0.8 * len(table))])
    return Split(Dataset.of(table.take(train)), Dataset.of(table.take(holdout)))


def with_key_pairs(table, pairs):
    return replace(table, schema=replace(table.schema, key_pairs=pairs))


def shuffled_columns(dataset, seed=0):
    """Every column has its real values, and no association is left."""
    rng, table = np.random.default_rng(seed), dataset.main
    columns = {n: column.array[rng.permutation(len(table))] for n, column in table.frame.items()}
    return dataset.with_tables({dataset.root: replace(table, frame=pd.DataFrame(columns))})

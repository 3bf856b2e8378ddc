"""Finds the columns that the others predict. It uses all real rows, so no seed changes that."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.keys import key_of
from synthboard.metrics.parallel import map_reproducibly
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.learners import LearnerConfig, make_learner
from synthboard.metrics.tools.matrices import association_matrix
from synthboard.metrics.tools.rows import shuffled
from synthboard.metrics.tools.task import QUICK_CLASSES, QUICK_INPUTS, TargetTask
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.encoding import Encoded, Encoding, encode

# Part of every cache key here. Raise it, and the utility metrics' own, when a model changes.
VERSION = 3
MIN_SKILL = 0.05
MAX_ROWS = 5000
FOLDS = 3
# Standard errors by which skill must exceed chance. Folds share rows, which widens its spread.
CHANCE_MARGIN = 3.5
# A rarer class can't be both learnt and judged in every fold.
MIN_CLASS_ROWS = 2 * FOLDS
SEED = 0


@dataclass(frozen=True, eq=False)
class _RealSample:
    """A sample of the real rows that is the same however they were split."""

    key: str
    encoding: Encoding
    table: Encoded


def predictable_skill(tables: Tables, learner: LearnerConfig, name: str) -> float:
    """Returns a column's cross-validated skill, or 0 if it is not predictable."""
    real = _real_sample(tables)
    column = matrix_names(tables).index(name)
    key = key_of("predictable", VERSION, real.key, learner, column)
    return float(_cached(tables, key, lambda: _cross_validated_skill(real, learner, column)))


def predictable_columns(tables: Tables, learner: LearnerConfig, max_tried: int) -> list[str]:
    """Lists them, the most predictable first. A wide table tries its most associated columns."""
    names = matrix_names(tables)
    if len(names) > max_tried:
        real = _real_sample(tables)
        key = key_of("candidates", VERSION, real.key)
        order = _cached(tables, key, lambda: _columns_by_association(real))
        names = [names[column] for column in order[:max_tried]]
    found = map_reproducibly(partial(predictable_skill, tables, learner), names, tables.threads)
    skills = dict(zip(names, found, strict=True))
    return sorted((name for name in names if skills[name]), key=lambda name: -skills[name])


def _cached(tables: Tables, key: str, compute: Callable[[], Any]) -> Any:
    return tables.shared(key, lambda: tables.cache(key, compute))


@once_per_cell
def _real_sample(tables: Tables) -> _RealSample:
    sides = {"train": tables.train, "holdout": tables.holdout, "spare": tables.spare}
    frames = [_independent_rows(tables, s, f) for s, f in sides.items() if f is not None]
    hashes = np.concatenate([row_hashes(frame) for frame in frames])
    chosen = shuffled(hashes, SEED)[:MAX_ROWS]
    frame = _rows_at(frames, np.sort(chosen)).iloc[np.argsort(np.argsort(chosen))]
    for name in tables.schema.categorical:
        # Each part has its own categories, and codes must not depend on the parts.
        frame[name] = frame[name].astype(object).astype("category")
    encoding, (table,) = encode([frame], tables.schema)
    rows = sha256(hashes[chosen].tobytes()).hexdigest()
    return _RealSample(key_of(rows, list(tables.schema.columns.values())), encoding, table)


def _independent_rows(tables: Tables, side: str, frame: pd.DataFrame) -> pd.DataFrame:
    """Keeps one row per entity, or a model could seem to predict by recognising an entity."""
    if side not in tables.entities:
        return frame
    order = np.argsort(row_hashes(frame))
    return frame.iloc[order[np.unique(tables.entities[side][order], return_index=True)[1]]]


def _rows_at(frames: list[pd.DataFrame], positions: np.ndarray) -> pd.DataFrame:
    """Takes rows from the frames as if they were concatenated, without copying the rest."""
    ends = np.cumsum([len(frame) for frame in frames])
    parts = np.split(positions, positions.searchsorted(ends[:-1]))
    taken = [
        frame.iloc[part - (end - len(frame))]
        for frame, part, end in zip(frames, parts, ends, strict=True)
    ]
    categorical = dict.fromkeys(frames[0].select_dtypes("category"), object)
    return pd.concat([part.astype(categorical) for part in taken if len(part)], ignore_index=True)


def _columns_by_association(real: _RealSample) -> list[int]:
    strengths = np.abs(np.nan_to_num(association_matrix(real.table, real.encoding.sizes)))
    np.fill_diagonal(strengths, 0)
    return [int(column) for column in np.argsort(-strengths.max(axis=1), kind="stable")]


def _cross_validated_skill(real: _RealSample, config: LearnerConfig, column: int) -> float:
    learner = make_learner(config, real.table, real.encoding.sizes, SEED, quick=True)
    task = TargetTask(real.table, real.encoding, column, QUICK_CLASSES, QUICK_INPUTS)
    examples = task.examples(real.table)
    table, labels = examples.table, examples.labels
    # Dealing the rows out in order of their label stratifies the folds.
    folds = np.argsort(np.argsort(labels, kind="stable")) % FOLDS
    if not all(task.can_judge(labels[folds == fold], MIN_CLASS_ROWS) for fold in range(FOLDS)):
        return 0.0
    skills = []
    for fold in range(FOLDS):
        test, training = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        predicted = task.fit(learner, table.take(training))(table.take(test))
        skills.append(task.skill(labels[test], predicted, MIN_CLASS_ROWS))
    skill = float(np.mean(skills))
    chance = task.chance_skill(labels, CHANCE_MARGIN, MIN_CLASS_ROWS)
    return skill if skill >= max(MIN_SKILL, chance) else 0.0

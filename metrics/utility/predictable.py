"""Which columns the others predict. Decided on all the real rows, so no seed can change it."""

from dataclasses import dataclass
from functools import partial
from hashlib import sha256

import numpy as np
import pandas as pd

from synthboard.common.keys import key_of
from synthboard.metrics.parallel import map_reproducibly
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.learners import LearnerConfig, make_learner
from synthboard.metrics.tools.matrices import association_matrix
from synthboard.metrics.tools.rows import shuffled
from synthboard.metrics.tools.task import OTHER_CLASSES, OTHER_INPUTS, Task
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.encoding import Encoded, Encoding, encode

# Part of every cache key here. Raise it, and the utility metrics' own, when a model changes.
VERSION = 3
LEAST_SKILL = 0.05
MOST_ROWS = 5000
FOLDS = 3
# Standard errors by which skill must exceed chance. Folds share rows, which widens its spread.
CHANCE_MARGIN = 3.5
# A rarer class can't be both learnt and judged in every fold.
LEAST_CLASS_ROWS = 2 * FOLDS
SEED = 0


@dataclass(frozen=True, eq=False)
class _Pool:
    """A sample of the real rows that is the same however they were split."""

    key: str
    encoding: Encoding
    table: Encoded


def predictable_skill(tables: Tables, learner: LearnerConfig, name: str) -> float:
    """A column's cross-validated skill, or 0 if it is not predictable."""
    pool = _pool(tables)
    column = matrix_names(tables).index(name)
    key = key_of("predictable", VERSION, pool.key, learner, column)
    skill = tables.shared(key, lambda: tables.cache(key, lambda: _screen(pool, learner, column)))
    return float(skill)


def predictable_columns(tables: Tables, learner: LearnerConfig, most_tried: int) -> list[str]:
    """The most predictable first. A wide table tries those most associated with another column."""
    names = matrix_names(tables)
    if len(names) > most_tried:
        pool = _pool(tables)
        key = key_of("candidates", VERSION, pool.key)
        order = tables.shared(key, lambda: tables.cache(key, lambda: _by_association(pool)))
        names = [names[column] for column in order[:most_tried]]
    found = map_reproducibly(partial(predictable_skill, tables, learner), names, tables.threads)
    skills = dict(zip(names, found, strict=True))
    return sorted((name for name in names if skills[name]), key=lambda name: -skills[name])


def _pool(tables: Tables) -> _Pool:
    def build() -> _Pool:
        sides = {"train": tables.train, "holdout": tables.holdout, "spare": tables.spare}
        frames = [_independent_rows(tables, s, f) for s, f in sides.items() if f is not None]
        hashes = np.concatenate([row_hashes(frame) for frame in frames])
        chosen = shuffled(hashes, SEED)[:MOST_ROWS]
        frame = _rows_at(frames, np.sort(chosen)).iloc[np.argsort(np.argsort(chosen))]
        for name in tables.schema.categorical:
            # Each part has its own categories, and codes must not depend on the parts.
            frame[name] = frame[name].astype(object).astype("category")
        encoding, (table,) = encode([frame], tables.schema)
        rows = sha256(hashes[chosen].tobytes()).hexdigest()
        return _Pool(key_of(rows, list(tables.schema.columns.values())), encoding, table)

    return tables.shared("real rows pooled", build)


def _independent_rows(tables: Tables, side: str, frame: pd.DataFrame) -> pd.DataFrame:
    """One row per entity, or a model would seem to predict by recognising an entity's others."""
    if side not in tables.entities:
        return frame
    order = np.argsort(row_hashes(frame))
    return frame.iloc[order[np.unique(tables.entities[side][order], return_index=True)[1]]]


def _rows_at(frames: list[pd.DataFrame], positions: np.ndarray) -> pd.DataFrame:
    """Rows of the frames laid end to end, without copying the rest."""
    ends = np.cumsum([len(frame) for frame in frames])
    parts = np.split(positions, positions.searchsorted(ends[:-1]))
    taken = [
        frame.iloc[part - (end - len(frame))]
        for frame, part, end in zip(frames, parts, ends, strict=True)
    ]
    categorical = dict.fromkeys(frames[0].select_dtypes("category"), object)
    return pd.concat([part.astype(categorical) for part in taken if len(part)], ignore_index=True)


def _by_association(pool: _Pool) -> list[int]:
    strengths = np.abs(np.nan_to_num(association_matrix(pool.table, pool.encoding.sizes)))
    np.fill_diagonal(strengths, 0)
    return [int(column) for column in np.argsort(-strengths.max(axis=1), kind="stable")]


def _screen(pool: _Pool, config: LearnerConfig, column: int) -> float:
    learner = make_learner(config, pool.table, pool.encoding.sizes, SEED, quick=True)
    task = Task(pool.table, pool.encoding, column, OTHER_CLASSES, OTHER_INPUTS)
    examples = task.examples(pool.table)
    table, labels = examples.table, examples.labels
    # Dealing the rows out in order of their label stratifies the folds.
    folds = np.argsort(np.argsort(labels, kind="stable")) % FOLDS
    if not all(task.can_judge(labels[folds == fold], LEAST_CLASS_ROWS) for fold in range(FOLDS)):
        return 0.0
    skills = []
    for fold in range(FOLDS):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        predicted = task.fit(learner, table.take(rest))(table.take(held))
        skills.append(task.skill(labels[held], predicted, LEAST_CLASS_ROWS))
    skill = float(np.mean(skills))
    luck = task.luck(labels, CHANCE_MARGIN, LEAST_CLASS_ROWS)
    return skill if skill >= max(LEAST_SKILL, luck) else 0.0
